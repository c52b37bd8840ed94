"""Replies that have been given, in the laptop's store, so that the same question on the same code costs nothing."""

import hashlib
import sqlite3

from duckwalk.storage.database import Migrations, transaction

MIGRATIONS: Migrations = [["CREATE TABLE desk_replies (key TEXT PRIMARY KEY, t REAL NOT NULL, body BLOB NOT NULL)"]]
_KEPT_S = 7 * 86400


def cache_key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


def cached(store: sqlite3.Connection, key: str, now: float) -> bytes | None:
    row = store.execute("SELECT body FROM desk_replies WHERE key = ? AND t >= ?", (key, now - _KEPT_S)).fetchone()
    return row[0] if row else None


def keep(store: sqlite3.Connection, key: str, body: bytes, now: float) -> None:
    with transaction(store):
        store.execute("DELETE FROM desk_replies WHERE t < ?", (now - _KEPT_S,))
        store.execute("INSERT OR REPLACE INTO desk_replies VALUES (?, ?, ?)", (key, now, body))


def forget_replies(store: sqlite3.Connection) -> None:
    store.execute("DELETE FROM desk_replies")
