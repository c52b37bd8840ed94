"""The file that the hooks append their commands to.

A file, because appending never blocks, even if the agent hangs; a pipe or a socket would fill. It exists only while
the agent runs, and each record is wiped as it is read, since a command line is not redacted until then. If the
agent is killed, the next hook to run empties it.

A record's fields: statuses, milliseconds, $TMUX, $TMUX_PANE, the folder, the command, and bash's last history entry.
"""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_START, _END = b"\x1e1\0", b"\0\x1d"
_READ_BYTES = 1 << 20
_TRUNCATE_BYTES = 1 << 16
_MOST_AT_ONCE = 200
"""Nobody types more between two looks. Each costs a commit, so of a flood only the last are taken."""
_LONGEST_MS = 86_400_000
_HISTORY_NUMBER = re.compile(r"\A *\d+[* ] ")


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
            if os.fstat(self._file).st_size < self._offset:  # or somebody else has emptied it
                self._offset = 0
            return []
        os.pwrite(self._file, bytes(len(data)), self._offset)
        self._offset += len(data)
        *records, self._unfinished = (self._unfinished[-_READ_BYTES:] + data).split(_END)
        return [typed for record in records[-_MOST_AT_ONCE:] if (typed := parse(record))]

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        self._pid.unlink(missing_ok=True)
        os.close(self._file)


def parse(record: bytes) -> Typed | None:
    """None for anything but a whole record: two shells may have written at the same instant."""
    with suppress(ValueError):
        statuses, duration_ms, tmux, pane, folder, ran, history = record.rpartition(_START)[2].split(b"\0")
        codes = tuple(map(int, re.findall(rb"\d+", statuses)))
        line = _line(ran.decode(errors="replace"), history.decode(errors="replace"), is_pipeline=len(codes) > 1)
        if line and folder.startswith(b"/"):
            where, duration_s = Path(os.fsdecode(folder)), min(max(0, int(duration_ms)), _LONGEST_MS) / 1000
            return Typed(line, codes, duration_s, where, os.fsdecode(tmux), os.fsdecode(pane))
    return None


def _line(ran: str, history: str, is_pipeline: bool) -> str:
    """Bash knows the whole line only from its history, which may be another shell's and has no alias expanded."""
    entry = _HISTORY_NUMBER.sub("", history)
    is_the_same = "".join(ran.split()) in "".join(entry.split())
    return (entry if entry and (is_the_same or is_pipeline) else ran).strip()


def agent_is_running(state_folder: Path) -> bool:
    try:
        os.kill(int((state_folder / "agent.pid").read_text()), 0)
    except (OSError, ValueError, OverflowError):
        return False
    return True
