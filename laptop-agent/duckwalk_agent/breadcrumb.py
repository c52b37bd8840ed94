"""Writes the breadcrumb. Its note is put together by code, from facts that are in the breadcrumb's other fields."""

import re
import sqlite3
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from duckwalk.messages import Breadcrumb
from duckwalk.text import counted
from duckwalk_agent.desk.index.surroundings import code_around
from duckwalk_agent.projects.privacy import Privacy
from duckwalk_agent.projects.repository import read_changes
from duckwalk_agent.signals.kinds import Activity, Checkout, Commit, Diagnostics, Edit, Run, Signal
from duckwalk_agent.signals.recorder import safe
from duckwalk_agent.signals.store import recent
from duckwalk_agent.stuck.sitting import Work, failing_spell
from duckwalk_mind.language.clues import read_clues

NOTE_WORDS = 60
_MAX_FILES = 30
_MAX_FUNCTIONS = 10
_MAX_IDENTIFIERS = 30
_CODE_IDENTIFIERS = 10
"""Of those, how many are kept for the code around the failure."""
_TRAIL_STEPS = 12
_DIFF_CHARACTERS = 12_000
_COMMAND_WORDS = 8
_FIRST_CHANGE = re.compile(r"^\+\+\+ b/(.+?)\t?\n@@ \S+ \+(\d+).*\n((?: .*\n)*)", re.MULTILINE)


def make_breadcrumb(store: sqlite3.Connection, root: Path, now: float, privacy: Privacy) -> Breadcrumb:
    if privacy.excludes(root):
        return Breadcrumb(note="This folder is excluded, so nothing in it was read.")
    changes = read_changes(root, privacy)
    seen = [signal for project, signal in recent(store, now) if project == root]
    signals = [one for one in seen if not (file := getattr(one, "file", "")) or privacy.may_read(root, file)]
    work = Work()
    for signal in signals:
        work.add(signal)
    spell = failing_spell(work.runs)
    diff = safe(changes.diff[: 4 * _DIFF_CHARACTERS].rpartition("\n")[0] + "\n").lstrip()
    saved = [edit.file for edit in reversed(work.edits)] if not changes.branch else []
    files = list(dict.fromkeys([*map(shown_name, changes.files[:_MAX_FILES]), *saved]))
    unfinished = [f"in the middle of a {changes.unfinished}"] * bool(changes.unfinished)
    file, line = _place(signals, diff)
    breadcrumb = Breadcrumb(
        repository=shown_name(root.name),
        branch=shown_name(changes.branch),
        files=tuple(files[:_MAX_FILES]),
        diff=diff if len(diff) <= _DIFF_CHARACTERS else diff[:_DIFF_CHARACTERS].rpartition("\n")[0],
        command=spell[-1].command if spell else "",
        error=(spell[-1].output if spell else "") or _editor_errors(signals),
        tried=(*_trail(signals)[-_TRAIL_STEPS:], *unfinished),
        file=file,
        line=line,
    )
    code = code_around(root, privacy, breadcrumb.error, (file, line))
    in_code = read_clues(Breadcrumb(diff=code)).identifiers[:_CODE_IDENTIFIERS]
    clues, first = read_clues(breadcrumb), _MAX_IDENTIFIERS - len(in_code)
    identifiers = dict.fromkeys([*clues.identifiers[:first], *in_code, *clues.identifiers[first:]])
    return replace(
        breadcrumb,
        note=_note(breadcrumb, max(len(changes.files), len(files)), spell, unfinished),
        functions=clues.functions[:_MAX_FUNCTIONS],
        identifiers=tuple(identifiers)[:_MAX_IDENTIFIERS],
        code=code,
    )


def shown_name(name: str) -> str:
    return " ".join(safe(name.encode(errors="replace").decode()).split())


def _place(signals: Sequence[Signal], diff: str) -> tuple[str, int]:
    """Where you last typed or saved; failing that, the first change in the latest saved file."""
    for signal in reversed(signals):
        if isinstance(signal, Edit | Activity) and signal.file and signal.line:
            return signal.file, signal.line
    change = _FIRST_CHANGE.search(diff)
    return (change[1], max(1, int(change[2]) + change[3].count("\n"))) if change else ("", 0)


def _editor_errors(signals: Sequence[Signal]) -> str:
    """The latest that are still showing, unless something has passed since."""
    showing: dict[str, str] = {}
    for signal in signals:
        if isinstance(signal, Diagnostics):
            showing.pop(signal.file, None)
            showing[signal.file] = signal.output
        elif isinstance(signal, Run) and signal.ok:
            showing.clear()
    return next(filter(None, reversed(showing.values())), "")


def _trail(signals: Sequence[Signal]) -> list[str]:
    """What was tried, oldest first, with repeats run together."""
    steps = [step for signal in signals if (step := _step(signal))]
    repeats = ((step, len(list(group))) for step, group in groupby(steps))
    return [step + f" ({count} times)" * (count > 1) for step, count in repeats]


def _step(signal: Signal) -> str:
    match signal:
        case Run():
            return f"`{_clipped(signal.command, _COMMAND_WORDS)}` {'passed' if signal.ok else 'failed'}"
        case Edit():
            return f"{'undid an edit in' if signal.undone else 'edited'} {signal.file}"
        case Commit():
            return f"committed: {signal.subject}"
        case Checkout():
            return signal.what
    return ""


def _note(breadcrumb: Breadcrumb, file_count: int, spell: Sequence[Run], unfinished: list[str]) -> str:
    clues = read_clues(breadcrumb)
    place = f"In {breadcrumb.repository or 'this folder'}" + (f" on {breadcrumb.branch}" if breadcrumb.branch else "")
    place = ", ".join([place, *unfinished])
    if files := breadcrumb.files[:2]:
        listed = [*files, *([counted(file_count - 2, "more file")] if file_count > 2 else [])]
        functions = f"{_and(clues.functions[:2])} in " if clues.functions else ""
        sentences = [f"{place}, you were changing {functions}{_and(listed)}."]
    else:
        sentences = [
            f"{place}, with nothing uncommitted." if breadcrumb.branch else f"{place}, which is not under git."
        ]
    if spell:
        command = _clipped(breadcrumb.command, _COMMAND_WORDS)
        failures = sum(run.job == spell[-1].job for run in spell)
        where = f" in {clues.test}" if clues.test and clues.test not in clues.headline else ""
        count = "once" if failures == 1 else f"{failures} times"
        sentences.append(
            f"`{command}` failed {count}" + (f", last{where} with: {clues.headline}" if spell[-1].output else ".")
        )
    if clues.headline and not (spell and spell[-1].output):
        sentences.append(f"The editor shows: {clues.headline}")
    return _clipped(" ".join(sentences), NOTE_WORDS)


def _and(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _clipped(text: str, limit: int) -> str:
    parts = text.split()
    return " ".join(parts[:limit]) + "…" * (len(parts) > limit)
