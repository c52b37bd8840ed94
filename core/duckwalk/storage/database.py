"""Each end's one SQLite file, and the lock that keeps a program from running twice."""

import errno
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from duckwalk.errors import DuckWalkError

Migrations = Sequence[Sequence[str]]
"""For each schema version in turn, the statements that reach it. A released step is never edited."""
Shapes = Mapping[str, Mapping[str, Any]]
"""For some tables, the types of some columns: of the JSON in it, if it is a BLOB. A row that fits none is damaged.

A table needs a shape for its rows to be found again once the pages that lead to them are lost.
"""
CONNECTION: dict[str, Any] = {"isolation_level": None, "timeout": 10}
UNREADABLE = (sqlite3.DatabaseError, UnicodeError)
"""SQLite's own complaint may quote bytes that are not text."""
_NOT_THE_FILES_FAULT = {
    getattr(sqlite3, f"SQLITE_{name}")
    for name in ("BUSY", "CANTOPEN", "FULL", "IOERR", "LOCKED", "PERM", "PROTOCOL", "READONLY")
}


class Unwritable(DuckWalkError):
    """The disk is full or read-only, or the store is not this user's."""


class Damaged(DuckWalkError):
    """`duckwalk.storage.damage` can mend it."""


def open_store(path: Path, parts: Mapping[str, Migrations]) -> sqlite3.Connection:
    """Opens the file, readable by its owner alone, and brings each part's tables up to date."""
    with explained(path):
        create(path)
        store: sqlite3.Connection = sqlite3.connect(path, **CONNECTION)
    try:
        prepare(store, path, parts)
    except DuckWalkError:
        store.close()
        raise
    return store


def in_memory(parts: Mapping[str, Migrations], path: Path) -> sqlite3.Connection:
    """An empty store, like a new one at `path`."""
    store: sqlite3.Connection = sqlite3.connect(":memory:", **CONNECTION)
    store.execute("PRAGMA secure_delete=ON")
    migrate(store, parts, path)
    return store


def create(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)


def prepare(store: sqlite3.Connection, path: Path, parts: Mapping[str, Migrations]) -> None:
    with explained(path):
        # Switching to WAL does not wait for a busy file, so processes that start together take turns.
        with FileLock(path.with_suffix(".opening"), mode=0o600):
            store.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;")
        migrate(store, parts, path)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (*UNREADABLE, OSError) as error:
        if is_damage(error):
            raise Damaged(f"{path} is damaged. Move it aside to start a new one.") from None
        cause = error.strerror if isinstance(error, OSError) else error
        raise Unwritable(f"Cannot open {path}: {cause}. Check its rights and the free space.") from None


def is_damage(error: Exception) -> bool:
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return isinstance(error, UNREADABLE) and primary_code not in _NOT_THE_FILES_FAULT


def migrate(store: sqlite3.Connection, parts: Mapping[str, Migrations], path: Path) -> None:
    with transaction(store):
        store.execute("CREATE TABLE IF NOT EXISTS schema_versions (part TEXT PRIMARY KEY, version INTEGER)")
        for part, migrations in parts.items():
            _migrate(store, part, migrations, path)


def _migrate(store: sqlite3.Connection, part: str, migrations: Migrations, path: Path) -> None:
    (version,) = store.execute("SELECT version FROM schema_versions WHERE part = ?", (part,)).fetchone() or (0,)
    if not isinstance(version, int) or version < 0:
        raise sqlite3.DataError("a version is not a number")
    if version > len(migrations):
        raise DuckWalkError(f"{path} was written by a newer DuckWalk. Upgrade to open it.")
    for reached, statements in enumerate(migrations[version:], start=version + 1):
        for statement in statements:
            store.execute(statement)
        store.execute("INSERT OR REPLACE INTO schema_versions VALUES (?, ?)", (part, reached))


@contextmanager
def transaction(store: sqlite3.Connection) -> Iterator[None]:
    """All or nothing. One inside another is part of it."""
    if store.in_transaction:
        yield
        return
    try:
        store.execute("BEGIN IMMEDIATE")
        with store:
            yield
    except sqlite3.OperationalError as error:
        if is_damage(error):
            raise
        raise Unwritable(f"Cannot write to the store: {error}. Check the disk's free space and rights.") from None


def wipe_deleted(store: sqlite3.Connection) -> bool:
    """Deleting zeroes a row, but older copies stay in the WAL until this. False if a reader was in the way."""
    return not store.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


@contextmanager
def only_one(program: str, state_folder: Path) -> Iterator[None]:
    state_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(state_folder / f"{program}.lock", mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise DuckWalkError(f"`duckwalk {program}` is already running on {state_folder}. Stop it first.") from None
    except OSError as error:
        if error.errno not in (errno.EROFS, errno.ENOSPC):  # then there is no store for two to spoil
            raise
    try:
        yield
    finally:
        lock.release()
