"""The file that the hooks append their commands to.

A file, because appending never blocks, even if the agent hangs; a pipe or a socket would fill. It exists only while
the agent runs, and each record is wiped as it is read, since a command line is not redacted until then.
"""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_START, _END = b"\x1e1\0", b"\0\x1d"
_READ_BYTES = 1 << 20
_TRUNCATE_BYTES = 1 << 16
_HISTORY_NUMBER = re.compile(r" *\d+[* ] ")


@dataclass(frozen=True)
class Typed:
    command: str
    statuses: tuple[int, ...]
    duration_s: float
    folder: Path
    tmux: str
    pane: str


class Spool:
    def __init__(self, state_folder: Path) -> None:
        self._path, self._pid = state_folder / "spool", state_folder / "agent.pid"
        self._file = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_CLOEXEC, 0o600)
        self._pid.write_text(f"{os.getpid()}\n")
        self._offset = 0
        self._unfinished = b""

    def take(self) -> list[Typed]:
        if not (data := os.pread(self._file, _READ_BYTES, self._offset)):
            if self._offset > _TRUNCATE_BYTES:
                os.ftruncate(self._file, 0)
                self._offset = 0
            return []
        os.pwrite(self._file, bytes(len(data)), self._offset)
        self._offset += len(data)
        *records, self._unfinished = (self._unfinished[-_READ_BYTES:] + data).split(_END)
        return [typed for record in records if (typed := parse(record))]

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        self._pid.unlink(missing_ok=True)
        os.close(self._file)


def parse(record: bytes) -> Typed | None:
    """None for anything but a whole record: two shells may have written at the same instant."""
    with suppress(ValueError, OverflowError):
        form, statuses, duration_ms, tmux, pane, folder, command = record.rpartition(_START)[2].split(b"\0")
        line = command.decode(errors="replace")
        if form == b"history":
            line = line[number.end() :] if (number := _HISTORY_NUMBER.match(line)) else ""
        if line.strip() and not line.startswith(" ") and folder.startswith(b"/"):
            codes = tuple(map(int, re.findall(rb"\d+", statuses)))
            where = Path(os.fsdecode(folder))
            return Typed(line.strip(), codes, max(0, int(duration_ms)) / 1000, where, *map(os.fsdecode, (tmux, pane)))
    return None


def agent_is_running(state_folder: Path) -> bool:
    try:
        os.kill(int((state_folder / "agent.pid").read_text()), 0)
    except (OSError, ValueError, OverflowError):
        return False
    return True
