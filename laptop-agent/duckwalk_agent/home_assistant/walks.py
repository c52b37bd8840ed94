"""What Home Assistant is told of the walks that have come home."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from duckwalk.errors import DuckWalkError
from duckwalk.link.home_assistant import JUST_NOW_S, SharedBrief
from duckwalk.messages import Brief
from duckwalk.text import one_line, printable
from duckwalk_agent.storage.memory import recall
from duckwalk_agent.walks.dating import DuckBoots
from duckwalk_agent.walks.store import StoredWalk, find_walk

MAX_STATE_CHARACTERS = 255
MAX_TEXT_CHARACTERS = 4000
"""Home Assistant records 16 KiB of attributes, and a character is up to four bytes."""


@dataclass(frozen=True)
class Day:
    began: str
    walks: int
    minutes: int


def walked_on(store: sqlite3.Connection, day: date) -> Day:
    """From one local midnight to the next, however many hours that is."""
    began, ends = (datetime.combine(day + timedelta(days), time()).astimezone() for days in (0, 1))
    walks, seconds = store.execute(
        "SELECT count(*), total(json_extract(CAST(walk AS TEXT), '$.duration_s')) FROM walks"
        " WHERE ended_at >= ? AND ended_at < ?",
        (began.timestamp(), ends.timestamp()),
    ).fetchone()
    return Day(began.isoformat(), walks, round(seconds / 60))


def fingerprint(store: sqlite3.Connection) -> tuple[int, int | None]:
    """It changes when a walk comes or is forgotten, and reads no walk."""
    count, newest = store.execute("SELECT (SELECT count(*) FROM walks), (SELECT max(number) FROM walks)").fetchone()
    return count, newest


def latest_walk(store: sqlite3.Connection) -> StoredWalk | None:
    with suppress(DuckWalkError):
        return find_walk(store, None)
    return None


def has_just_ended(store: sqlite3.Connection, stored: StoredWalk, now: float) -> bool:
    """A walk that could not be dated goes by its arrival, and may be of any age."""
    ended = stored.walk.ended
    return bool(ended and ended.boot in recall(store, DuckBoots).began_at) and now - stored.ended_at < JUST_NOW_S


def shared(brief: Brief) -> SharedBrief:
    text = printable(brief.text).strip()
    headline = one_line(brief.next_step or text.partition("\n")[0])
    return SharedBrief(_cut(headline, MAX_STATE_CHARACTERS) or None, _cut(text, MAX_TEXT_CHARACTERS))


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
