"""One program's clocks, which a drill can move from outside. The machine's own are never touched."""

import mmap
import struct
import time
from pathlib import Path

_FILE = "clock"
_OFFSETS = struct.Struct("dd")
"""Of the wall clock and of the monotonic one, in seconds."""


class Clock:
    def __init__(self, home: Path) -> None:
        self._path = home / _FILE
        self._wall_s = self._monotonic_s = 0.0
        self._path.write_bytes(_OFFSETS.pack(0, 0))

    @property
    def now(self) -> float:
        return time.time() + self._wall_s

    def set_to(self, now: float) -> None:
        """As NTP or a person would: only the date changes."""
        self._move(now - self.now, 0)

    def let_pass(self, seconds: float) -> None:
        self._move(seconds, seconds)

    def _move(self, wall_s: float, monotonic_s: float) -> None:
        self._wall_s, self._monotonic_s = self._wall_s + wall_s, self._monotonic_s + monotonic_s
        with self._path.open("r+b") as file:
            file.write(_OFFSETS.pack(self._wall_s, self._monotonic_s))


def obey_clock(home: Path) -> None:
    """In the program, before it imports anything that keeps hold of a clock."""
    with (home / _FILE).open("rb") as file:
        offsets = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    wall, monotonic = time.time, time.monotonic
    time.time = lambda: wall() + _OFFSETS.unpack(offsets)[0]
    time.time_ns = lambda: int(time.time() * 1e9)
    time.monotonic = lambda: monotonic() + _OFFSETS.unpack(offsets)[1]
