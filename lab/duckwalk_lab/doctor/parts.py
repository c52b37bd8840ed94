"""The body, a part at a time. The duck opens its parts together; here a broken one must leave the others usable."""

import subprocess
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import BodyConfig

if TYPE_CHECKING:  # a laptop may lack the `duck` extra
    from duckwalk_firmware.body import Microphone
    from duckwalk_firmware.chips.bus import Bus, Chip
    from duckwalk_firmware.sound.speaker import Speaker

_PORT_AUDIO_LIMIT_S = 30


class Parts(ExitStack):
    """Each is opened when it is first asked for, or raises DuckWalkError."""

    pin_factory: Any = None

    def __init__(self, config: BodyConfig) -> None:
        super().__init__()
        self.config = config
        self._pins: dict[str, Any] = {}

    @cached_property
    def speaker(self) -> "Speaker":
        from duckwalk_firmware.sound.card import find_speaker

        _try_port_audio()
        if (speaker := find_speaker(self.config.speaker)) is None:
            which = f"No speaker named {self.config.speaker!r}" if self.config.speaker else "No speaker"
            raise DuckWalkError(f"{which} will open. Plug it in, free it, or set `speaker` under [body] to its name.")
        self.callback(speaker.close)
        return speaker

    @cached_property
    def microphone(self) -> "Microphone":
        from duckwalk_firmware.sound.card import find_microphone

        _try_port_audio()
        microphone = find_microphone(self.config.microphone)
        self.callback(microphone.close)
        return microphone

    def chip(self, driver: "Callable[[Bus], Chip]") -> "Chip | None":
        from duckwalk_firmware.chips.bus import find_chip

        return find_chip(self.config.i2c_bus, driver)

    def pin(self, setting: str) -> Any:
        """The gpiozero device that a setting of [body] names."""
        from gpiozero import LED, Button, Buzzer

        if setting not in self._pins:
            kind = {"button_pin": Button, "light_pin": LED, "buzzer_pin": Buzzer}[setting]
            number = getattr(self.config, setting)
            try:
                with warnings.catch_warnings(action="ignore"):  # of each pin library that gpiozero does not find
                    self._pins[setting] = self.enter_context(kind(number, pin_factory=self.pin_factory))
            except Exception as error:  # noqa: BLE001 (lgpio's errors have no better base)
                raise DuckWalkError(
                    f"GPIO{number} will not open: {str(error).rstrip('!.')}. Install python3-lgpio and join the gpio "
                    f"group, or set `{setting}` under [body] to a pin that nothing else has."
                ) from None
        return self._pins[setting]


def _try_port_audio() -> None:
    """In another process first, since it aborts on a broken ALSA configuration."""
    command = [sys.executable, "-P", "-c", "import pyaudio; pyaudio.PyAudio()"]
    with suppress(subprocess.SubprocessError):
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PORT_AUDIO_LIMIT_S, check=True)
        return
    raise DuckWalkError(
        "The sound system crashes or hangs as it starts. Mend or remove ~/.asoundrc and /etc/asound.conf, until "
        "`aplay -L` lists the devices."
    )


def place(gpio: int) -> str:
    """As a builder counts it."""
    from duckwalk_firmware.wiring import HEADER

    return f"pin {HEADER.index(f'GPIO{gpio}') + 1} (GPIO{gpio})"
