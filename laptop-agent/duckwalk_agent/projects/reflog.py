"""Commits, checkouts and rebases, from the log that git keeps of them. It needs no hook."""

import re
from pathlib import Path

from duckwalk_agent.projects.git import git_line
from duckwalk_agent.signals.kinds import Checkout, Commit
from duckwalk_agent.signals.recorder import safe

_TAIL_BYTES = 16_000
_JUST_S = 2
_ENTRY = re.compile(r"(?m)^(?P<old>[\da-f]+) (?P<new>[\da-f]+) [^\t\n]*\t(?P<how>[^:\n]*): (?P<what>.*)$")


class Reflog:
    def __init__(self, root: Path) -> None:
        self._path = root / (git_line(root, "rev-parse", "--git-path", "logs/HEAD") or ".git/logs/HEAD")
        self._size = self._state()[0]

    def news(self, now: float) -> list[Commit | Checkout]:
        size, before = self._state()[0], self._size
        self._size = size
        entries = self._entries(max(before, size - _TAIL_BYTES)) if size > before else []
        return [signal for entry in entries if (signal := _signal(entry, now))]

    def has_just_moved(self, now: float) -> bool:
        """Whether files that have just changed were changed by git."""
        size, written_at = self._state()
        entries = self._entries(max(0, size - _TAIL_BYTES)) if abs(now - written_at) < _JUST_S else []
        return any(entry["old"] != entry["new"] and not entry["how"].startswith("commit") for entry in entries[-2:])

    def _state(self) -> tuple[int, float]:
        try:
            details = self._path.stat()
        except OSError:
            return 0, 0
        return details.st_size, details.st_mtime

    def _entries(self, start: int) -> list[re.Match[str]]:
        try:
            with self._path.open("rb") as file:
                file.seek(start)
                return list(_ENTRY.finditer(file.read(_TAIL_BYTES).decode(errors="replace")))
        except OSError:
            return []


def _signal(entry: re.Match[str], now: float) -> Commit | Checkout | None:
    how, what = entry["how"], safe(entry["what"])[:200]
    if how.startswith("commit"):
        return Commit(now, what)
    if how.endswith("(finish)"):
        return Checkout(now, "rebased")
    if entry["old"] == entry["new"] or "rebase" in how:
        return None
    if how == "checkout":
        return Checkout(now, f"switched to {what.rpartition(' to ')[2]}", switched=True)
    return Checkout(now, f"git {how.partition(' ')[0]}")
