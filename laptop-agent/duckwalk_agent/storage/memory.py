"""Small states that outlive the agent, and that its commands read: one row for each type."""

import sqlite3
from contextlib import suppress
from typing import TypeVar

import msgspec
from msgspec import Struct

from duckwalk.storage.database import Migrations

MIGRATIONS: Migrations = [["CREATE TABLE memory (name TEXT PRIMARY KEY, body BLOB NOT NULL)"]]

State = TypeVar("State", bound=Struct)


def recall(store: sqlite3.Connection, shape: type[State]) -> State:
    """The type's name is its key, so renaming it takes a migration. Each field must have a default."""
    row = store.execute("SELECT body FROM memory WHERE name = ?", (shape.__name__,)).fetchone()
    with suppress(msgspec.ValidationError):  # or one bad row would stop the agent for ever
        return msgspec.json.decode(row[0], type=shape) if row else shape()
    return shape()


def remember(store: sqlite3.Connection, state: Struct) -> None:
    if state != recall(store, type(state)):
        store.execute("INSERT OR REPLACE INTO memory VALUES (?, ?)", (type(state).__name__, msgspec.json.encode(state)))
