"""Writes the breadcrumb. Its note is put together by code, from facts that are in the breadcrumb's other fields."""

import os
import sqlite3
from pathlib import Path

from msgspec.structs import replace

from duckwalk.messages import Breadcrumb
from duckwalk.redaction import redact
from duckwalk.text import counted, printable
from duckwalk_agent.desk.repository import read_changes
from duckwalk_agent.desk.runs import failing_spell
from duckwalk_mind.language.clues import read_clues

NOTE_WORDS = 60
STALE_S = 12 * 3600
"""Yesterday's failure is not where you are."""
_MAX_FILES = 30
_DIFF_CHARACTERS = 12_000
_COMMAND_WORDS = 8


def make_breadcrumb(store: sqlite3.Connection, root: Path, now: float) -> Breadcrumb:
    changes = read_changes(root)
    spell = [run for run in failing_spell(store, os.fsencode(root)) if now - run.t < STALE_S]
    diff = _safe(changes.diff)
    breadcrumb = Breadcrumb(
        repository=_safe(os.fsencode(root.name).decode(errors="replace")),
        branch=_safe(changes.branch),
        files=tuple(map(_safe, changes.files[:_MAX_FILES])),
        diff=diff if len(diff) <= _DIFF_CHARACTERS else diff[:_DIFF_CHARACTERS].rpartition("\n")[0],
        command=spell[-1].command if spell else "",
        error=spell[-1].output if spell else "",
    )
    failures = sum(run.command == breadcrumb.command for run in spell)
    return replace(breadcrumb, note=_note(breadcrumb, len(changes.files), failures))


def _safe(text: str) -> str:
    return redact(printable(text))


def _note(breadcrumb: Breadcrumb, file_count: int, failures: int) -> str:
    clues = read_clues(breadcrumb)
    place = f"In {breadcrumb.repository or 'this folder'}" + (f" on {breadcrumb.branch}" if breadcrumb.branch else "")
    if files := breadcrumb.files[:2]:
        listed = [*files, *([counted(file_count - 2, "more file")] if file_count > 2 else [])]
        functions = f"{_and(clues.functions[:2])} in " if clues.functions else ""
        sentences = [f"{place}, you were changing {functions}{_and(listed)}."]
    else:
        sentences = [
            f"{place}, with nothing uncommitted." if breadcrumb.branch else f"{place}, which is not under git."
        ]
    if failures:
        command = _clipped(breadcrumb.command, _COMMAND_WORDS)
        where = f" in {clues.test}" if clues.test and clues.test not in clues.headline else ""
        count = "once" if failures == 1 else f"{failures} times"
        sentences.append(
            f"`{command}` failed {count}" + (f", last{where} with: {clues.headline}" if clues.headline else ".")
        )
    return _clipped(" ".join(sentences), NOTE_WORDS)


def _and(names: list[str] | tuple[str, ...]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _clipped(text: str, limit: int) -> str:
    parts = text.split()
    return " ".join(parts[:limit]) + "…" * (len(parts) > limit)
