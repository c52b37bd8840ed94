"""A walk with all that the journal adds to it, a page at a time."""

import sqlite3
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass

from duckwalk_agent.journal.history import History, history_between
from duckwalk_agent.journal.photos.store import Photo, photos_of
from duckwalk_agent.walks.store import StoredWalk, walks_where

GREEN_WITHIN_S = 3600
"""A pass that comes later is not put down to the walk."""


@dataclass(frozen=True)
class Record:
    stored: StoredWalk
    photos: tuple[Photo, ...]
    green_after_min: int | None


def record_of(store: sqlite3.Connection, stored: StoredWalk) -> Record:
    back = stored.ended_at
    green = green_after_min(history_between(store, back - 60, back + GREEN_WITHIN_S), back)
    return Record(stored, photos_of(store, stored.walk.id), None if stored.walk.notice else green)


def latest_records(store: sqlite3.Connection, count: int = -1, before: int = 2**63 - 1) -> Iterator[Record]:
    for stored in walks_where(store, "WHERE number < ? ORDER BY number DESC LIMIT ?", before, count):
        yield record_of(store, stored)


def green_after_min(history: History, ended_at: float) -> int | None:
    """Until something that had been failing passed. That is known to the minute."""
    first = bisect(history.greens, ended_at - 60)
    waits_s = [t - ended_at for t in history.greens[first : first + 1] if t - ended_at < GREEN_WITHIN_S]
    return max(1, round(waits_s[0] / 60)) if waits_s else None
