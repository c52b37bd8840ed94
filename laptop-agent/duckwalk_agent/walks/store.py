"""The walks that have come home. The laptop dates them, since the duck has no clock."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Brief, Walk
from duckwalk.storage.database import Migrations, Shapes

MIGRATIONS: Migrations = [
    [
        "CREATE TABLE walks (number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE,"
        " received_at REAL, walk BLOB, final BLOB)"
    ],
    ["ALTER TABLE walks ADD shown INTEGER NOT NULL DEFAULT 1"],
    ["ALTER TABLE walks ADD ended_at REAL", "UPDATE walks SET ended_at = received_at"],
    ["CREATE INDEX walks_by_date ON walks (ended_at)"],
]
NO_WALKS = "There are no walks yet. Take one with: duckwalk walk"
_LATEST_DATE = 2**37
"""The year 6325. Not long after it, a date cannot be shown."""
SHAPES: Shapes = {
    "walks": {"walk": Walk, "final": Brief | None, "ended_at": Annotated[float, Meta(ge=0, le=_LATEST_DATE)] | None}
}


@dataclass(frozen=True)
class StoredWalk:
    number: int
    received_at: float
    walk: Walk
    final: Brief | None
    ended_at: float

    @property
    def brief(self) -> Brief:
        return self.final or self.walk.draft


def keep_walk(store: sqlite3.Connection, walk: Walk, now: float, ended_at: float | None = None) -> None:
    row = (walk.id, now, msgspec.json.encode(replace(walk, spans=())), now if ended_at is None else ended_at, walk.id)
    store.execute(
        "INSERT INTO walks SELECT NULL, ?, ?, ?, NULL, 0, ? WHERE NOT EXISTS (SELECT * FROM walks WHERE id = ?)", row
    )


def keep_final_brief(store: sqlite3.Connection, walk_id: str, brief: Brief) -> StoredWalk | None:
    """None if the walk has been forgotten meanwhile."""
    store.execute("UPDATE walks SET final = ? WHERE id = ?", (msgspec.json.encode(brief), walk_id))
    return _one(store, "WHERE id = ?", walk_id)


def rewrite_walk(store: sqlite3.Connection, walk: Walk) -> None:
    """A notice walk, whose draft is also its final brief."""
    row = (msgspec.json.encode(walk), msgspec.json.encode(walk.draft), walk.id)
    store.execute("UPDATE walks SET walk = ?, final = ? WHERE id = ?", row)


def oldest_without_final_brief(store: sqlite3.Connection) -> StoredWalk | None:
    return _one(store, "WHERE final IS NULL ORDER BY number")


def latest_unshown(store: sqlite3.Connection) -> StoredWalk | None:
    return _one(store, "WHERE final IS NOT NULL AND NOT shown ORDER BY number DESC")


def mark_shown(store: sqlite3.Connection, number: int) -> None:
    """And those before it, which it has overtaken."""
    store.execute("UPDATE walks SET shown = 1 WHERE number <= ? AND final IS NOT NULL AND NOT shown", (number,))


def find_walk(store: sqlite3.Connection, name: str | None) -> StoredWalk:
    """By its number or its id; with no name, or as `last`, the latest."""
    if (latest := _one(store, "ORDER BY number DESC")) is None:
        raise DuckWalkError(NO_WALKS)
    if (wanted := (name or "").strip().lower().encode(errors="replace").decode()) in ("", "last"):
        return latest
    if found := _one(store, "WHERE id = ?1 OR CAST(number AS TEXT) = ?1", wanted):
        return found
    raise DuckWalkError(
        f"There is no walk {name!r}. The last is {latest.number}; see all with: duckwalk journal --text"
    )


def numbered(store: sqlite3.Connection, number: int) -> StoredWalk | None:
    return _one(store, "WHERE number = ?", number)


def latest_notice_walks(store: sqlite3.Connection, count: int) -> list[Walk]:
    """Oldest first."""
    clause = "WHERE json_extract(CAST(walk AS TEXT), '$.notice') != '' ORDER BY number DESC LIMIT ?"
    return [stored.walk for stored in walks_where(store, clause, count)][::-1]


def walks_where(store: sqlite3.Connection, clause: str, *values: object) -> Iterator[StoredWalk]:
    """The clause is ours, never a user's."""
    for row in store.execute(f"SELECT number, received_at, walk, final, ended_at FROM walks {clause}", values):
        final = msgspec.json.decode(row[3], type=Brief) if row[3] else None
        yield StoredWalk(row[0], row[1], msgspec.json.decode(row[2], type=Walk), final, row[4] or row[1] or 0)


def _one(store: sqlite3.Connection, clause: str, *values: object) -> StoredWalk | None:
    return next(iter(list(walks_where(store, f"{clause} LIMIT 1", *values))), None)
