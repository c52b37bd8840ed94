"""Driver for ST's LIS3DH accelerometer on I2C. The chip queues 32 samples, so it needs reading only once a second."""

import struct

from duckwalk_firmware.chips.bus import Bus, expect

ADDRESS = 0x18
RATE_HZ = 25
FIFO_SAMPLES = 32
MS2_PER_COUNT = 0.002 * 9.80665 / 16
"""At ±4 g in high resolution a digit is 2 mg, and its 12 bits are the top of 16."""

WHO_AM_I, IDENTITY = 0x0F, 0x33
CTRL_REG1, CTRL_REG4, CTRL_REG5, OUT_X_L, FIFO_CTRL_REG, FIFO_SRC_REG = 0x20, 0x23, 0x24, 0x28, 0x2E, 0x2F
_25_HZ_ALL_AXES = 0x37
_POWER_DOWN = 0x00
_BLOCK_UPDATE_4_G_HIGH_RESOLUTION = 0x98
_FIFO_ENABLE = 0x40
_BYPASS, _STREAM = 0x00, 0x80
_OVERRUN, _UNREAD = 0x40, 0x1F
_AUTO_INCREMENT = 0x80

Acceleration = tuple[float, float, float]
"""x, y and z in m/s², gravity included."""


class Lis3dh:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        expect("LIS3DH", ADDRESS, bus.read_byte_data(ADDRESS, WHO_AM_I), IDENTITY)

    def start(self) -> None:
        for register, value in (
            (CTRL_REG4, _BLOCK_UPDATE_4_G_HIGH_RESOLUTION),
            (CTRL_REG5, _FIFO_ENABLE),
            (FIFO_CTRL_REG, _BYPASS),  # empties the queue
            (FIFO_CTRL_REG, _STREAM),
            (CTRL_REG1, _25_HZ_ALL_AXES),
        ):
            self._bus.write_byte_data(ADDRESS, register, value)

    def stop(self) -> None:
        self._bus.write_byte_data(ADDRESS, CTRL_REG1, _POWER_DOWN)

    def read(self) -> list[Acceleration]:
        """The samples taken since the last call."""
        status = self._bus.read_byte_data(ADDRESS, FIFO_SRC_REG)
        return [self._sample() for _ in range(FIFO_SAMPLES if status & _OVERRUN else status & _UNREAD)]

    def _sample(self) -> Acceleration:
        x, y, z = struct.unpack("<3h", bytes(self._bus.read_i2c_block_data(ADDRESS, OUT_X_L | _AUTO_INCREMENT, 6)))
        return x * MS2_PER_COUNT, y * MS2_PER_COUNT, z * MS2_PER_COUNT
