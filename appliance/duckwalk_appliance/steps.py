"""Watches the accelerometer while the duck waits for you to set off. The chip sleeps the rest of the time."""

from contextlib import suppress

from duckwalk_firmware.chips.lis3dh import Lis3dh
from duckwalk_firmware.gait import Gait


class StepWatch:
    def __init__(self, accelerometer: Lis3dh | None) -> None:
        self._accelerometer = accelerometer
        self._gait = Gait()

    def start(self) -> None:
        self._gait = Gait()
        if self._accelerometer:
            with suppress(OSError):  # the first reading reports it
                self._accelerometer.start()

    def has_set_off(self) -> bool:
        """With no accelerometer there is nothing to wait for. Raises OSError if the chip has stopped answering."""
        return self._accelerometer is None or self._gait.is_walking(self._accelerometer.read())

    def stop(self) -> None:
        if self._accelerometer:
            with suppress(OSError):
                self._accelerometer.stop()
