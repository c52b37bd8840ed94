"""The figures of the weeks, in local time: minutes outside, and which walks a green run followed."""

import sqlite3
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

import msgspec
from msgspec import Struct

from duckwalk_agent.journal.history import History, earliest_day, history_between
from duckwalk_agent.journal.records import GREEN_WITHIN_S, green_after_min

SHOWN_WEEKS = 8


class Outing(Struct, frozen=True):
    walk: int
    ended_at: float
    duration_s: float
    is_notice: bool
    green_after_min: int | None


@dataclass(frozen=True)
class Stretch:
    """A day, or a week from its Monday."""

    start: date
    outings: list[Outing]
    days: tuple["Stretch", ...] = ()

    @property
    def minutes(self) -> int:
        return round(sum(outing.duration_s for outing in self.outings) / 60)

    @property
    def talked(self) -> int:
        return sum(not outing.is_notice for outing in self.outings)

    @property
    def green(self) -> int:
        return sum(outing.green_after_min is not None for outing in self.outings)


class _Outline(Struct):
    """The little that is needed of a walk. The rest of it is skipped unread."""

    duration_s: float
    notice: str = ""


def midnight(day: date) -> float:
    return datetime.combine(day, time()).timestamp()


def first_day(store: sqlite3.Connection, today: date) -> date:
    """Of which anything is known."""
    (walked_at,) = store.execute("SELECT min(ended_at) FROM walks").fetchone()
    return min([today, *(date.fromtimestamp(t) for t in (walked_at, earliest_day(store)) if t is not None)])


def weeks_until(store: sqlite3.Connection, day: date) -> list[Stretch]:
    """That day's week and those before it, the latest first."""
    mondays = [day - timedelta(day.weekday(), weeks=back) for back in range(SHOWN_WEEKS)]
    earliest = first_day(store, day)
    mondays = [monday for monday in mondays if monday + timedelta(6) >= earliest]
    outings: dict[date, list[Outing]] = {monday + timedelta(index): [] for monday in mondays for index in range(7)}
    for outing in _outings(store, midnight(mondays[-1]), midnight(mondays[0] + timedelta(7))):
        outings.setdefault(date.fromtimestamp(outing.ended_at), []).append(outing)
    weeks = []
    for monday in mondays:
        days = tuple(Stretch(one := monday + timedelta(index), outings[one]) for index in range(7))
        weeks.append(Stretch(monday, [outing for one in days for outing in one.outings], days))
    return weeks


def history_of(store: sqlite3.Connection, day: date) -> History:
    return history_between(store, midnight(day), midnight(day + timedelta(1)))


def _outings(store: sqlite3.Connection, start: float, end: float) -> list[Outing]:
    history, decoder = history_between(store, start - 60, end + GREEN_WITHIN_S), msgspec.json.Decoder(_Outline)
    query = "SELECT number, ended_at, walk FROM walks WHERE ended_at >= ? AND ended_at < ? ORDER BY ended_at"
    outings = []
    for number, ended_at, body in store.execute(query, (start, end)):
        outline = decoder.decode(body)
        green = None if outline.notice else green_after_min(history, ended_at)
        outings.append(Outing(number, ended_at, outline.duration_s, bool(outline.notice), green))
    return outings
