"""The tables that hold the walk in progress, and the breadcrumb for the next one."""

import sqlite3
from typing import Annotated

import msgspec
from msgspec import Meta

from duckwalk.messages import Breadcrumb, Entry, Notice, Turn
from duckwalk.storage.database import Migrations, Shapes, transaction
from duckwalk_appliance.storage.open_walk import OpenWalk, Stage

MIGRATIONS: Migrations = [
    [
        "CREATE TABLE breadcrumb (id INTEGER PRIMARY KEY CHECK (id = 1), body BLOB NOT NULL)",
        "CREATE TABLE walk (id TEXT PRIMARY KEY, stage TEXT NOT NULL, breadcrumb BLOB, elapsed_s REAL NOT NULL)",
        "CREATE TABLE turns (number INTEGER PRIMARY KEY, body BLOB NOT NULL)",
    ],
    [
        "ALTER TABLE breadcrumb ADD laptop TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE walk ADD laptop TEXT NOT NULL DEFAULT ''",
    ],
    [
        "ALTER TABLE walk ADD notice TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE walk ADD mission TEXT NOT NULL DEFAULT ''",
        "CREATE TABLE entries (number INTEGER PRIMARY KEY, body BLOB NOT NULL)",
    ],
]
SHAPES: Shapes = {
    "breadcrumb": {"body": Breadcrumb, "laptop": str},
    "walk": {
        "id": str,
        "stage": Stage,
        "breadcrumb": Breadcrumb | None,
        "elapsed_s": Annotated[float, Meta(ge=0, le=1e6)],
        "notice": Notice,
    },
    "turns": {"body": Turn},
    "entries": {"body": Entry},
}


def read_breadcrumb(store: sqlite3.Connection) -> tuple[Breadcrumb | None, str]:
    """With the laptop that sent it."""
    body, laptop = store.execute("SELECT body, laptop FROM breadcrumb").fetchone() or (None, "")
    return _breadcrumb(body), laptop


def save_breadcrumb(store: sqlite3.Connection, breadcrumb: Breadcrumb, laptop: str) -> None:
    store.execute("INSERT OR REPLACE INTO breadcrumb VALUES (1, ?, ?)", (msgspec.json.encode(breadcrumb), laptop))


def delete_breadcrumb(store: sqlite3.Connection) -> None:
    store.execute("DELETE FROM breadcrumb")


def read_walk(store: sqlite3.Connection) -> tuple[OpenWalk | None, bool]:
    """And whether a salvage has left gaps in it, which saving it whole closes."""
    bodies = dict(store.execute("SELECT number, body FROM turns ORDER BY number"))
    turns = [msgspec.json.decode(body, type=Turn) for body in bodies.values()]
    written = store.execute("SELECT body FROM entries ORDER BY number")
    entries = [msgspec.json.decode(body, type=Entry) for (body,) in written]
    if row := store.execute("SELECT id, stage, breadcrumb, elapsed_s, laptop, notice, mission FROM walk").fetchone():
        walk_id, stage, breadcrumb, elapsed_s, laptop, notice, mission = row
        walk = OpenWalk(stage, _breadcrumb(breadcrumb), laptop, turns, entries, notice, mission, elapsed_s, walk_id)
        return walk, list(bodies) != list(range(len(turns)))
    if entries:
        return OpenWalk("noticing", None, "", turns, entries, "walk", entries[-1].mission), True
    return (OpenWalk("talking", *read_breadcrumb(store), turns), True) if turns else (None, False)


def save_heading(store: sqlite3.Connection, walk: OpenWalk) -> None:
    """All but its turns and entries."""
    row = (walk.id, walk.stage, msgspec.json.encode(walk.breadcrumb), walk.elapsed_s, walk.laptop)
    store.execute("INSERT OR REPLACE INTO walk VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, walk.notice, walk.mission))


def save_last_turn(store: sqlite3.Connection, walk: OpenWalk) -> None:
    row = (len(walk.turns) - 1, msgspec.json.encode(walk.turns[-1]))
    store.execute("INSERT OR REPLACE INTO turns VALUES (?, ?)", row)
    store.execute("UPDATE walk SET stage = ?, elapsed_s = ?", (walk.stage, walk.elapsed_s))


def save_walk(store: sqlite3.Connection, walk: OpenWalk | None) -> None:
    """Whole, in place of whatever was there."""
    with transaction(store):
        store.execute("DELETE FROM turns")
        store.execute("DELETE FROM entries")
        store.execute("DELETE FROM walk")
        if walk:
            save_heading(store, walk)
            store.executemany("INSERT INTO turns VALUES (?, ?)", enumerate(map(msgspec.json.encode, walk.turns)))
            store.executemany("INSERT INTO entries VALUES (?, ?)", enumerate(map(msgspec.json.encode, walk.entries)))


def _breadcrumb(body: bytes | None) -> Breadcrumb | None:
    breadcrumb: Breadcrumb | None = msgspec.json.decode(body or b"null", type=Breadcrumb | None)
    return breadcrumb
