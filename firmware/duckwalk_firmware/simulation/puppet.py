"""A whole simulated body, and the strings that move it: a line of text for each thing that a walker does."""

import time
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path

from gpiozero.pins.mock import MockFactory

from duckwalk.errors import DuckWalkError
from duckwalk.reports import Report, Reporter
from duckwalk.settings.config import BodyConfig
from duckwalk.sound import Samples, Sound
from duckwalk_firmware.body import Body
from duckwalk_firmware.chips.gauges import PiSugar3
from duckwalk_firmware.chips.lis3dh import Lis3dh
from duckwalk_firmware.gestures import GAP_S, HOLD_S
from duckwalk_firmware.pins import Pins
from duckwalk_firmware.simulation.air import Air
from duckwalk_firmware.simulation.chip_models import PiSugar3Model
from duckwalk_firmware.simulation.lis3dh_model import Lis3dhModel, sitting, walking
from duckwalk_firmware.sound.files import stream_file, write_file

_PRESS_S = 0.06
_VERBS = "press [TIMES], hold, down, up, walk, sit, say FILE, unplug, plug, battery PERCENT, heat CELSIUS, feel"


def push(pins: Pins, duration_s: float = _PRESS_S) -> None:
    """Pushes a button that is on a mock pin."""
    pins.button.pin.drive_low()
    time.sleep(duration_s)
    pins.button.pin.drive_high()


class Puppet:
    def __init__(self, config: BodyConfig, report: Reporter, hurried: bool, sound_folder: Path | None) -> None:
        self._report = report
        self._sound_folder = sound_folder
        self._numbers = count(1)
        self._chip = Lis3dhModel(time.monotonic)
        self._air = air = Air(hurried, self._played, self._noticed)
        self._temperature_c = 45
        self._battery = PiSugar3Model()
        self._battery.set(100)
        pins = Pins(config, MockFactory())
        parts = Lis3dh(self._chip), air.microphone, air.speaker, PiSugar3(self._battery)
        self.body = Body(pins, *parts, temperature_c=lambda: self._temperature_c)

    def obey(self, lines: Iterable[str]) -> None:
        for line in lines:
            try:
                self._do(line.strip())
            except DuckWalkError as error:
                self._report(Report("trouble", str(error)))

    def _do(self, line: str) -> None:
        verb, _, argument = line.partition(" ")
        match verb.lower():
            case "press" if argument in ("", *"123456789"):
                for _ in range(int(argument or 1)):
                    push(self.body.pins)
                    time.sleep(_PRESS_S)
                time.sleep(GAP_S)
            case "battery" if argument in map(str, range(101)):
                self._battery.set(int(argument))
            case "hold":
                push(self.body.pins, HOLD_S + 0.3)
                time.sleep(GAP_S)  # or the next press would be a bounce of this release
            case "down":
                self.body.pins.button.pin.drive_low()
            case "up":
                self.body.pins.button.pin.drive_high()
            case "walk" | "sit" as motion:
                self._chip.motion = walking if motion == "walk" else sitting
            case "say":
                seconds = stream_file(Path(argument))
                first = next(seconds)  # a bad file is found here, and not on the air's thread
                self._air.say_in_parts(chain([first], self._until_damaged(seconds)), lambda: self._noticed("said"))
            case "unplug" | "plug" as change:
                self._air.microphone.is_lost = change == "unplug"
            case "heat" if argument in map(str, range(121)):
                self._temperature_c = int(argument)
            case "feel":
                pulses = sum(state.state for state in self.body.pins.buzzer.pin.states)
                felt = {"pulses": pulses, "light": self.body.pins.light.is_lit, "mic": bool(self._air.microphone.hear)}
                self._report(Report("felt", f"The buzzer's pin has pulsed {pulses} times.", felt))
            case "":
                pass
            case _:
                raise DuckWalkError(f"The body cannot {line[:40]!r}. It can: {_VERBS}.")

    def _until_damaged(self, seconds: Iterator[Samples]) -> Iterator[Samples]:
        try:
            yield from seconds
        except DuckWalkError as error:
            self._report(Report("trouble", str(error)))

    def _noticed(self, event: str) -> None:
        self._report(Report(event, "", {"at_s": time.monotonic()}))

    def _played(self, sound: Sound) -> None:
        if self._sound_folder:
            self._sound_folder.mkdir(parents=True, exist_ok=True)
            write_file(path := self._sound_folder / f"duck-{next(self._numbers):03}.wav", sound)
            self._report(Report("played", "", {"file": str(path)}))
