"""The button, the vibration motor and the light."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from gpiozero import LED, Button, Buzzer, Factory

from duckwalk.settings.config import BodyConfig
from duckwalk_firmware.chips.drv2605 import Drv2605
from duckwalk_firmware.cues import TOUCH, Cue
from duckwalk_firmware.gestures import Gesture, Gestures

_BLINK_S = 0.12


class Pins:
    def __init__(self, config: BodyConfig, factory: Factory | None, haptics: Drv2605 | None = None) -> None:
        # gpiozero's own debouncing can swallow the last edge, which leaves the button stuck down.
        self.button = Button(config.button_pin, pin_factory=factory)
        self.buzzer = Buzzer(config.buzzer_pin, pin_factory=factory)
        self.light = LED(config.light_pin, pin_factory=factory)
        self._haptics = haptics
        self._mic_is_open = False
        self._buzzing = threading.Lock()
        self._edges: queue.SimpleQueue[tuple[bool, float] | None] = queue.SimpleQueue()

    def watch_button(self, seen: Callable[[Gesture], None]) -> None:
        """`seen` is called on a thread that does nothing else, which also ticks the motor at each touch."""
        self.button.when_pressed = lambda: self._edges.put((True, time.monotonic()))
        self.button.when_released = lambda: self._edges.put((False, time.monotonic()))
        threading.Thread(target=self._watch, args=[seen], daemon=True).start()

    def _watch(self, seen: Callable[[Gesture], None]) -> None:
        gestures = Gestures()
        while True:
            try:
                wait_s = None if gestures.due_s is None else max(0, gestures.due_s - time.monotonic())
                if (edge := self._edges.get(timeout=wait_s)) is None:
                    return
                found = gestures.edge(*edge)
            except queue.Empty:
                found = gestures.settle(time.monotonic())
            for gesture in found:
                if gesture in (Gesture.TOUCHED, Gesture.HELD):
                    self.show(TOUCH)
                seen(gesture)

    def show(self, cue: Cue) -> None:
        """Its buzz and its light."""
        if cue.blinks and not self._mic_is_open:
            self.light.blink(_BLINK_S, _BLINK_S, cue.blinks)
        if cue.buzz and self._haptics:
            with suppress(OSError):  # a loose wire; the sound and the light still tell
                self._haptics.play(cue.buzz)
        elif cue.buzz:
            with self._buzzing:
                if not self.buzzer.closed:
                    self.buzzer.beep(cue.buzz.on_s, cue.buzz.off_s, cue.buzz.times)

    def show_mic(self, is_open: bool) -> None:
        self._mic_is_open = is_open
        self.light.value = is_open

    def close(self) -> None:
        self._edges.put(None)
        with self._buzzing:
            for device in (self.button, self.buzzer, self.light):
                device.close()
