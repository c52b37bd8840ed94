"""Reads the two stores with none of the programs' own code, and holds them against the walker's diary."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from duckwalk_lab.drills.staging.walker import Outing

_RECOGNISED_SHARE = 0.6
"""Of a line's words. The recogniser may miss a few, but no other line of the walker's shares this many."""


@dataclass(frozen=True)
class Arrival:
    """A walk on the laptop."""

    id: str
    turns: list[dict[str, Any]]
    final: dict[str, Any] | None
    ended_at: float
    duration_s: float


def rows(store: Path, query: str) -> list[Any]:
    with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True, timeout=10)) as reader:
        return reader.execute(query).fetchall()


def count(store: Path, rows_meant: str) -> int:
    return int(rows(store, f"SELECT count(*) FROM {rows_meant}")[0][0])


def arrivals(laptop_store: Path) -> list[Arrival]:
    kept = rows(laptop_store, "SELECT walk, final, ended_at FROM walks ORDER BY number")
    walks = [(json.loads(walk), json.loads(final or "null"), ended_at) for walk, final, ended_at in kept]
    return [Arrival(walk["id"], walk["turns"], final, at, walk["duration_s"]) for walk, final, at in walks]


def audit(diary: Sequence[Outing], arrived: Sequence[Arrival], briefed: Iterable[str]) -> dict[str, int]:
    """How often each thing that must never happen did. `briefed` has a walk's id for each brief that was announced."""
    pairs = list(zip(diary, arrived, strict=False))
    return {
        "walks lost or doubled": abs(len(arrived) - len(diary)),
        "committed turns lost, doubled or out of order": sum(_misplaced(*pair) for pair in pairs),
        "turns that are not what the walker said": sum(_misheard(*pair) for pair in pairs),
        "briefs missing": sum(walk.final is None for walk in arrived),
        "briefs doubled": sum(times - 1 for times in Counter(briefed).values()),
    }


def _misplaced(outing: Outing, walk: Arrival) -> int:
    heard, replies = (" ".join(turn[side] for turn in walk.turns) for side in ("heard", "reply"))
    doubled = sum(heard.count(phrase) > max(1, outing.heard.count(phrase)) for phrase in outing.heard)
    return doubled + _not_in_order(outing.heard, heard) + _not_in_order(outing.replies, replies)


def _not_in_order(phrases: Sequence[str], text: str) -> int:
    missing = 0
    for phrase in phrases:
        _, found, rest = text.partition(phrase)
        missing, text = missing + (not found), rest if found else text
    return missing


def _misheard(outing: Outing, walk: Arrival) -> int:
    said = _words(" ".join(outing.said))
    heard = [_words(turn["heard"]) for turn in walk.turns]
    return sum(len(words & said) < _RECOGNISED_SHARE * len(words) for words in heard)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
