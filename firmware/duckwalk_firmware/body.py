"""The duck's body as the appliance sees it, whether it is real or simulated."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from gpiozero import GPIOZeroError

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import BodyConfig
from duckwalk.sound import Samples, Sound
from duckwalk_firmware.lis3dh import Lis3dh, find_lis3dh
from duckwalk_firmware.pins import Pins


class Microphone(Protocol):
    def open(self, hear: Callable[[Samples], None]) -> None:
        """Calls `hear`, from another thread, with sound at `HEARING_HZ`."""

    def close(self) -> None: ...


class Speaker(Protocol):
    def play(self, sound: Sound, done: Callable[[], None]) -> None:
        """Replaces whatever is playing. Calls `done`, from any thread, once the last of it has been heard."""

    def hush(self) -> None: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Body:
    pins: Pins
    accelerometer: Lis3dh | None
    microphone: Microphone
    speaker: Speaker

    def close(self) -> None:
        self.microphone.close()
        self.speaker.close()
        self.pins.close()


def real_body(config: BodyConfig) -> Body:
    from duckwalk_firmware.sound_card import open_sound_card

    try:
        with warnings.catch_warnings(action="ignore"):  # gpiozero warns of each pin library that it does not find
            pins = Pins(config, None)
    except (GPIOZeroError, OSError) as error:
        raise DuckWalkError(
            f"Cannot use the GPIO pins: {str(error).rstrip('!.')}. On a Raspberry Pi, install lgpio and join the gpio "
            "group; on any other computer, use `duckwalk talk` or `duckwalk duck --simulate`."
        ) from None
    return Body(pins, find_lis3dh(config.i2c_bus), *open_sound_card(config))
