"""All that the duck keeps of a notice walk once it is delivered: its checked facts, and for a while its mission."""

import sqlite3
from collections.abc import Iterable

import msgspec

from duckwalk.messages import Entry, Fact, Walk
from duckwalk.storage.database import Migrations, Shapes, transaction

MIGRATIONS: Migrations = [
    [
        "CREATE TABLE remembered (number INTEGER PRIMARY KEY, walk TEXT NOT NULL UNIQUE, laptop TEXT NOT NULL,"
        " mission TEXT NOT NULL, facts BLOB NOT NULL)",
        "CREATE TABLE delivered (ever INTEGER PRIMARY KEY CHECK (ever = 1))",
    ]
]
SHAPES: Shapes = {"remembered": {"walk": str, "laptop": str, "mission": str, "facts": list[Fact]}}
MISSIONS = 5
WALKS, FACTS_A_WALK = 30, 20
"""A mission draws on the last thirty facts, so more would only be more to lose with the duck."""


class Memory:
    """A walk that began with no laptop's breadcrumb belongs to none, until one takes delivery of it."""

    def __init__(self, store: sqlite3.Connection) -> None:
        self._store = store

    def facts(self) -> list[Fact]:
        """Oldest first, as are the missions."""
        rows = self._store.execute("SELECT facts FROM remembered ORDER BY number").fetchall()
        return [fact for (facts,) in rows for fact in msgspec.json.decode(facts, type=list[Fact])]

    def missions(self) -> list[str]:
        query = "SELECT mission FROM remembered WHERE mission != '' ORDER BY number"
        return [mission for (mission,) in self._store.execute(query)]

    def has_ever_delivered(self) -> bool:
        return bool(self._store.execute("SELECT * FROM delivered").fetchone())

    def keep(self, walk: Walk, laptop: str) -> None:
        row = (walk.id, laptop, walk.mission, _encoded_facts(walk.entries))
        latest = "SELECT number FROM remembered {} ORDER BY number DESC LIMIT ?"
        latest_missions, latest_walks = latest.format("WHERE mission != ''"), latest.format("")
        with transaction(self._store):
            run = self._store.execute
            run("UPDATE remembered SET mission = '' WHERE mission = ?", (walk.mission,))  # so that it counts once
            run("INSERT OR REPLACE INTO remembered VALUES (NULL, ?, ?, ?, ?)", row)
            run(f"UPDATE remembered SET mission = '' WHERE number NOT IN ({latest_missions})", (MISSIONS,))
            run("DELETE FROM remembered WHERE mission = '' AND CAST(facts AS TEXT) = '[]'")
            run(f"DELETE FROM remembered WHERE number NOT IN ({latest_walks})", (WALKS,))

    def delivered(self, walk_id: str, laptop: str) -> None:
        with transaction(self._store):
            self._store.execute("INSERT OR IGNORE INTO delivered VALUES (1)")
            self._store.execute("UPDATE remembered SET laptop = ? WHERE walk = ?", (laptop, walk_id))

    def amend(self, laptop: str, walk_id: str, entries: Iterable[Entry]) -> None:
        change = "UPDATE remembered SET facts = ? WHERE walk = ? AND laptop IN (?, '')"
        self._change(change, _encoded_facts(entries), walk_id, laptop)

    def forget_walk(self, laptop: str, walk_id: str) -> None:
        self._change("DELETE FROM remembered WHERE walk = ? AND laptop IN (?, '')", walk_id, laptop)

    def forget_laptop(self, laptop: str) -> None:
        self._change("DELETE FROM remembered WHERE laptop = ?", laptop)

    def _change(self, statement: str, *values: object) -> None:
        """A mission that names a thing which has gone would keep it, so that goes too."""
        with transaction(self._store):
            before = self.facts()
            self._store.execute(statement, values)
            gone = set(before) - set(self.facts())
            # A mission drops a thing's article, but never its last word.
            names = {(word.strip(".,!?").lower(),) for fact in gone for word in fact.thing.split()[-1:]}
            self._store.executemany("UPDATE remembered SET mission = '' WHERE instr(lower(mission), ?)", names)


def _encoded_facts(entries: Iterable[Entry]) -> bytes:
    return msgspec.json.encode([fact for entry in entries for fact in entry.facts][-FACTS_A_WALK:])
