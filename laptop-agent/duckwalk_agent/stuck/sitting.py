"""The work since the last break, built up a signal at a time. No I/O and no clock."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from msgspec.structs import replace

from duckwalk_agent.signals.kinds import Activity, Break, Checkout, Commit, Edit, Run, Signal, Undo

BREAK_S = 20 * 60
"""So long without any signal was a break, and the count starts again."""
BULK_FILES = 10
"""More saves than this at once are a formatter, a generator or a checkout, and not a person."""
_AT_ONCE_S = 1
_LOOK_BACK = 200

Scope = tuple[str, tuple[str, ...]]
"""A job and its targets."""


@dataclass
class Work:
    """In one project."""

    runs: deque[Run] = field(default_factory=lambda: deque(maxlen=_LOOK_BACK))
    record: deque[Run] = field(default_factory=lambda: deque(maxlen=_LOOK_BACK))
    """The runs, with those from before the break: how often this work goes green does not change over lunch."""
    edits: deque[Edit | Undo] = field(default_factory=lambda: deque(maxlen=_LOOK_BACK))
    commits: deque[float] = field(default_factory=lambda: deque(maxlen=_LOOK_BACK))
    burst: tuple[float, int] = (-math.inf, 0)
    """When the last save was, and how many came at once with it."""

    def add(self, signal: Signal) -> None:
        match signal:
            case Run():
                self.runs.append(signal)
                self.record.append(signal)
            case Edit():
                self._add_edit(signal)
            case Undo():
                self.edits.append(signal)
            case Commit():
                self.commits.append(signal.t)
            case Checkout(switched=True):
                self.start_again()
                self.record.clear()

    def start_again(self) -> None:
        self.runs.clear()
        self.edits.clear()

    def _add_edit(self, edit: Edit) -> None:
        at, count = self.burst
        self.burst = edit.t, (count := count + 1 if edit.t - at <= _AT_ONCE_S else 1)
        if count == BULK_FILES + 1:
            self.edits = deque(list(self.edits)[:-BULK_FILES], _LOOK_BACK)
        if count > BULK_FILES or not (edit.added or edit.removed or edit.line):
            return
        if edit.undone is None:  # with only sizes to go on, an edit that mirrors the last is taken for its undoing
            last = next((one for one in reversed(self.edits) if one.file == edit.file and isinstance(one, Edit)), None)
            mirrors = last is not None and (last.added, last.removed) == (edit.removed, edit.added)
            edit = replace(edit, undone=mirrors and edit.added != edit.removed)
        self.edits.append(edit)


class Sitting:
    def __init__(self, seen: Iterable[tuple[Path | None, Signal]] = ()) -> None:
        self.projects: dict[Path, Work] = {}
        self.began = self.seen_at = self.typed_at = self.boundary_at = self.person_at = -math.inf
        for project, signal in seen:
            self.add(project, signal)

    def add(self, project: Path | None, signal: Signal) -> None:
        started = signal.t - signal.duration_s if isinstance(signal, Run) else signal.t
        if isinstance(signal, Break) or started - self.seen_at >= BREAK_S:
            self.began = signal.t
            for work in self.projects.values():
                work.start_again()
        self.seen_at = signal.t
        if isinstance(signal, Run | Commit):
            self.boundary_at = signal.t
        if isinstance(signal, Edit | Undo) or (isinstance(signal, Activity) and signal.file):
            self.typed_at = signal.t
        # Saves and test reports are made by programs too.
        if isinstance(signal, Activity | Undo) or (isinstance(signal, Run) and signal.source != "report"):
            self.person_at = signal.t
        if project:
            self.projects.setdefault(project, Work()).add(signal)

    def minutes(self, now: float) -> float:
        return max(0, now - self.began) / 60 if now - self.seen_at < BREAK_S else 0


def failing_spell(runs: Sequence[Run]) -> list[Run]:
    """The failures that no pass has ended, oldest first. Neither a linter's nor another file's pass ends one."""
    spell: list[Run] = []
    passed: set[Scope] = set()
    failing: set[Scope] = set()
    for run in reversed(runs):
        scope = run.job, run.targets
        if run.ok and _is_among(scope, failing):
            break
        if run.ok:
            passed.add(scope)
        elif not (passed and _is_among(scope, passed)):
            spell.append(run)
            failing.add(scope)
        elif not spell:
            break  # the latest failure has been mended, and any before it was left behind
    return spell[::-1]


def runs_like(spell: Sequence[Run], runs: Sequence[Run]) -> list[Run]:
    failing = {(run.job, run.targets) for run in spell}
    alike = {scope for scope in {(run.job, run.targets) for run in runs} if _is_among(scope, failing)}
    return [run for run in runs if (run.job, run.targets) in alike]


def _is_among(scope: Scope, scopes: set[Scope]) -> bool:
    """Whether it is the same job as one of them, and not plainly on other files."""
    job, ours = scope
    return scope in scopes or any(other == job and _overlap(ours, theirs) for other, theirs in scopes)


def _overlap(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    return not (ours and theirs) or any(a.startswith(b) or b.startswith(a) for a, b in product(ours, theirs))
