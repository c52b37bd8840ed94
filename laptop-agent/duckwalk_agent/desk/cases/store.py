"""The cases' table, in the laptop's store."""

import sqlite3

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from duckwalk.messages import Turn
from duckwalk.storage.database import Migrations, transaction

MIGRATIONS: Migrations = [
    ["CREATE TABLE cases (number INTEGER PRIMARY KEY AUTOINCREMENT, walk TEXT UNIQUE, body BLOB NOT NULL)"]
]


class Card(Struct, frozen=True):
    front: str
    back: str


class Case(Struct, frozen=True):
    t: float
    repository: str
    problem: str
    error: str
    place: str
    cause: str
    quote: str
    """The user's exact words, which the cause rests on."""
    next_step: str
    card: Card
    turns: tuple[Turn, ...]
    walk: str | None = None
    """Its id, if the case was made from one."""
    number: int = 0


def keep_case(store: sqlite3.Connection, case: Case) -> Case:
    """With its number. A walk has one case, so a second takes the place of the first."""
    statement = "INSERT INTO cases VALUES (NULL, ?, ?) ON CONFLICT (walk) DO UPDATE SET body = excluded.body"
    with transaction(store):
        [(number,)] = store.execute(f"{statement} RETURNING number", (case.walk, msgspec.json.encode(case)))
    return replace(case, number=number)


def all_cases(store: sqlite3.Connection) -> list[Case]:
    rows = store.execute("SELECT number, body FROM cases ORDER BY number")
    return [replace(msgspec.json.decode(body, type=Case), number=number) for number, body in rows]


def forget_cases(store: sqlite3.Connection, walk_id: str | None = None) -> None:
    """That walk's case, or else all of them."""
    store.execute("DELETE FROM cases WHERE ?1 IS NULL OR walk = ?1", (walk_id,))
