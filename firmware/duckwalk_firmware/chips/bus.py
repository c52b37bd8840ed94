"""The I2C bus, and looking for a chip on it."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from smbus2 import SMBus

Chip = TypeVar("Chip")


class Bus(Protocol):
    def read_byte_data(self, address: int, register: int, /) -> int: ...

    def write_byte_data(self, address: int, register: int, value: int, /) -> None: ...

    def read_i2c_block_data(self, address: int, register: int, length: int, /) -> list[int]: ...


def find_chip(bus_number: int, driver: Callable[[Bus], Chip]) -> Chip | None:
    """Each gets a handle of its own, since a handle holds the address that it last used."""
    bus = SMBus()
    try:
        bus.open(bus_number)
        return driver(bus)
    except OSError:
        bus.close()
        return None


def expect(name: str, address: int, identity: int, *wanted: int) -> None:
    if identity not in wanted:
        raise OSError(f"the chip at {address:#x} calls itself {identity:#x}, and is not a {name}")
