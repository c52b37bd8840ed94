"""What the picture of the weeks needs once the signals have expired. It is numbers only, and one row a day.

A day is counted in UTC, and a time in minutes from its start, so a change of time zone moves nothing.
"""

import sqlite3
from dataclasses import dataclass, field
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from duckwalk.storage.database import Migrations, Shapes, transaction
from duckwalk_agent.signals.kinds import Run
from duckwalk_agent.signals.store import newest_number
from duckwalk_agent.storage.memory import recall, remember
from duckwalk_agent.stuck.sitting import failing_spell, runs_like

MIGRATIONS: Migrations = [
    ["CREATE TABLE days (day INTEGER PRIMARY KEY, scores BLOB NOT NULL, nudges BLOB NOT NULL, greens BLOB NOT NULL)"]
]
_Minute = Annotated[int, Meta(ge=0, lt=24 * 60)]
_Day = Annotated[int, Meta(ge=0, le=10**6)]
_Scores = dict[_Minute, Annotated[int, Meta(ge=0, le=100)]]
SHAPES: Shapes = {"days": {"day": _Day, "scores": _Scores, "nudges": set[_Minute], "greens": set[_Minute]}}
SLOT_MIN = 5
"""The highest score of each is kept. It is about the width of a pixel or two in the chart."""
_KEPT_DAYS = 2 * 366
"""Every row is checked whenever the agent starts."""
_DAY_S = 86400
_EARLIER_RUNS = 50


@dataclass
class History:
    """A time is in Unix seconds."""

    scores: dict[int, float] = field(default_factory=dict)
    nudges: list[int] = field(default_factory=list)
    greens: list[int] = field(default_factory=list)
    """When something that had been failing passed."""


class GreensNoted(Struct, frozen=True):
    up_to_signal: int = 0


def note_moment(store: sqlite3.Connection, now: float, score: float, nudged: bool) -> None:
    """For each judgement of the agent's. Most change nothing, and write nothing."""
    _note(store, now, round(100 * score), nudged=nudged)
    note_greens(store)


def note_greens(store: sqlite3.Connection) -> None:
    """It reads the signals, so a pass under `duckwalk run` counts although the agent was down."""
    noted = recall(store, GreensNoted).up_to_signal
    query = "SELECT id, folder, body FROM signals WHERE id > ? AND kind = 'run' ORDER BY id"
    # Salvage can put the signals' counter back.
    if not (rows := store.execute(query, (noted if noted <= newest_number(store) else 0,)).fetchall()):
        return
    with transaction(store):
        for _, folder, body in rows:
            run = msgspec.json.decode(body, type=Run)
            if run.ok and runs_like(failing_spell(_runs_before(store, folder, run)), [run]):
                _note(store, run.t, green=True)
        remember(store, GreensNoted(rows[-1][0]))


def history_between(store: sqlite3.Connection, start: float, end: float) -> History:
    history = History()
    for day in range(int(start // _DAY_S), int(end // _DAY_S) + 1):
        scores, nudges, greens = _day(store, day)
        at = {minute: t for minute in {*scores, *nudges, *greens} if start <= (t := day * _DAY_S + minute * 60) < end}
        history.scores |= {at[minute]: scores[minute] / 100 for minute in sorted(scores.keys() & at)}
        history.nudges += [at[minute] for minute in sorted(nudges & at.keys())]
        history.greens += [at[minute] for minute in sorted(greens & at.keys())]
    return history


def earliest_day(store: sqlite3.Connection) -> float | None:
    (start,) = store.execute("SELECT min(day) * ? FROM days", (_DAY_S,)).fetchone()
    return None if start is None else float(start)


def forget_history(store: sqlite3.Connection) -> None:
    store.execute("DELETE FROM days")


def _runs_before(store: sqlite3.Connection, folder: bytes, run: Run) -> list[Run]:
    query = "SELECT body FROM signals WHERE t < ? AND folder = ? AND kind = 'run' ORDER BY t DESC LIMIT ?"
    rows = store.execute(query, (run.t, folder, _EARLIER_RUNS)).fetchall()
    return [msgspec.json.decode(body, type=Run) for (body,) in reversed(rows)]


def _day(store: sqlite3.Connection, day: int) -> tuple[dict[int, int], set[int], set[int]]:
    row = store.execute("SELECT scores, nudges, greens FROM days WHERE day = ?", (day,)).fetchone()
    scores, *times = row or (b"{}", b"[]", b"[]")
    nudges, greens = (msgspec.json.decode(column, type=set[_Minute]) for column in times)
    return msgspec.json.decode(scores, type=_Scores), nudges, greens


def _note(store: sqlite3.Connection, t: float, percent: int = 0, nudged: bool = False, green: bool = False) -> None:
    day, minute = divmod(int(t // 60), 24 * 60)
    slot = minute - minute % SLOT_MIN
    scores, nudges, greens = _day(store, day)
    if is_higher := percent > scores.get(slot, 0):
        scores[slot] = percent
    if is_higher or nudged or green:
        columns = scores, nudges | {minute} if nudged else nudges, greens | {minute} if green else greens
        with transaction(store):
            store.execute("INSERT OR REPLACE INTO days VALUES (?, ?, ?, ?)", (day, *map(msgspec.json.encode, columns)))
            # By count and not by age, so that a clock which leaps ahead wipes nothing.
            oldest = "SELECT day FROM days ORDER BY day DESC LIMIT -1 OFFSET ?"
            store.execute(f"DELETE FROM days WHERE day IN ({oldest})", (_KEPT_DAYS,))
