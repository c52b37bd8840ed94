"""The button, the buzzer and the light."""

from collections.abc import Callable
from dataclasses import dataclass

from gpiozero import LED, Button, Buzzer, Factory

from duckwalk.settings.config import BodyConfig

HOLD_S = 0.8
_BOUNCE_S = 0.02


@dataclass(frozen=True)
class Buzz:
    on_s: float
    off_s: float
    times: int


TICK = Buzz(0.04, 0, 1)
NUDGE = Buzz(0.25, 0.15, 2)
GENTLE_NUDGE = Buzz(0.15, 0, 1)
TROUBLE = Buzz(0.08, 0.08, 5)


class Pins:
    def __init__(self, config: BodyConfig, factory: Factory | None) -> None:
        self.button = Button(config.button_pin, bounce_time=_BOUNCE_S, hold_time=HOLD_S, pin_factory=factory)
        self.buzzer = Buzzer(config.buzzer_pin, pin_factory=factory)
        self.light = LED(config.light_pin, pin_factory=factory)
        self._was_held = False

    def watch_button(self, pressed: Callable[[], None], held: Callable[[], None]) -> None:
        """One call for each gesture: letting go after a hold is not a press. Going down ticks at once."""

        def down() -> None:
            self._was_held = False
            self.buzz(TICK)

        def hold() -> None:
            self._was_held = True
            held()

        def up() -> None:
            if not self._was_held:
                pressed()

        self.button.when_pressed, self.button.when_held, self.button.when_released = down, hold, up

    def buzz(self, pattern: Buzz) -> None:
        self.buzzer.beep(pattern.on_s, pattern.off_s, pattern.times)

    def close(self) -> None:
        for device in (self.button, self.buzzer, self.light):
            device.close()
