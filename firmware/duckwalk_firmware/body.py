"""The duck's body as the appliance sees it, whether it is real or simulated."""

import subprocess
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import BodyConfig
from duckwalk.sound import Samples
from duckwalk_firmware.chips.bus import find_chip
from duckwalk_firmware.chips.drv2605 import Drv2605
from duckwalk_firmware.chips.gauges import Gauge, Max17048, PiSugar3
from duckwalk_firmware.chips.lis3dh import Lis3dh
from duckwalk_firmware.pins import Pins
from duckwalk_firmware.sound.speaker import Speaker

_THERMOMETER = Path("/sys/class/thermal/thermal_zone0/temp")


class Microphone(Protocol):
    is_lost: bool
    """It has been pulled out. If it is open, it will be heard from again when it is back."""

    def open(self, hear: Callable[[Samples], None]) -> None:
        """Calls `hear`, from another thread, with sound at `HEARING_HZ`."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Body:
    pins: Pins
    accelerometer: Lis3dh | None
    microphone: Microphone
    speaker: Speaker
    gauge: Gauge | None = None
    power_off: Callable[[], None] = lambda: None
    temperature_c: Callable[[], float | None] = lambda: None
    prefer_sound_device: Callable[[str], None] = lambda _name: None
    """From now on, a mic and a speaker with this in their names are used whenever they are there."""

    def close(self) -> None:
        self.microphone.close()
        self.speaker.close()
        self.pins.close()


def real_body(config: BodyConfig) -> Body:
    from duckwalk_firmware.sound.card import open_sound_card

    try:
        with warnings.catch_warnings(action="ignore"):  # gpiozero warns of each pin library that it does not find
            pins = Pins(config, None, find_chip(config.i2c_bus, Drv2605))
    except Exception as error:  # noqa: BLE001 - lgpio's errors, such as for a busy pin, have no narrower base
        raise DuckWalkError(
            f"Cannot use the GPIO pins: {str(error).rstrip('!.')}. On a Raspberry Pi, stop any other duck, install "
            "lgpio and join the gpio group; on any other computer, use `duckwalk talk` or `duckwalk duck --simulate`."
        ) from None
    gauge: Gauge | None = find_chip(config.i2c_bus, PiSugar3) or find_chip(config.i2c_bus, Max17048)
    microphone, speaker = open_sound_card(config, patient=True)
    accelerometer = find_chip(config.i2c_bus, Lis3dh)
    return Body(pins, accelerometer, microphone, speaker, gauge, _power_off, _temperature_c, speaker.prefer)


def _temperature_c() -> float | None:
    try:
        return int(_THERMOMETER.read_text()) / 1000
    except (OSError, ValueError):
        return None


def _power_off() -> None:
    try:
        subprocess.run(["systemctl", "--no-ask-password", "poweroff"], check=True, capture_output=True, timeout=20)
    except (OSError, subprocess.SubprocessError):
        raise DuckWalkError("The duck cannot power off. Allow its user to run: systemctl poweroff") from None
