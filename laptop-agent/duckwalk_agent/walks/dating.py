"""Dates a walk. The duck knows only how long it has been on, so the laptop remembers when each of its boots began."""

import sqlite3

from msgspec import Struct

from duckwalk.messages import Instant
from duckwalk_agent.storage.memory import recall, remember

_KEPT_BOOTS = 50


class DuckBoots(Struct, frozen=True):
    began_at: dict[str, float] = {}


def set_duck_clock(store: sqlite3.Connection, instant: Instant, now: float) -> None:
    others = [boot for boot in recall(store, DuckBoots).began_at.items() if boot[0] != instant.boot]
    remember(store, DuckBoots(dict([*others, (instant.boot, now - instant.uptime_s)][-_KEPT_BOOTS:])))


def date_of(store: sqlite3.Connection, instant: Instant | None, now: float) -> float:
    """In a boot that never met this laptop, all that is known is that it was no later than now."""
    began_at = recall(store, DuckBoots).began_at.get(instant.boot) if instant else None
    return min(now, began_at + instant.uptime_s) if instant and began_at is not None else now


class Forgotten(Struct, frozen=True):
    """A walk that ended before this, and was still on the duck, is dropped when it comes home."""

    everything_at: float = 0


def is_forgotten(store: sqlite3.Connection, ended_at: float, now: float) -> bool:
    """A clock that has been put back must not make new walks look old."""
    return ended_at < recall(store, Forgotten).everything_at <= now
