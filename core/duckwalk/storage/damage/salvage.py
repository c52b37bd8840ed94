"""Checks a store, and rebuilds a damaged one."""

import itertools
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from duckwalk.storage.damage.leaves import leaf_rows
from duckwalk.storage.damage.tables import Table, tables_of
from duckwalk.storage.database import UNREADABLE, Migrations, Shapes, in_memory, is_damage
from duckwalk.storage.files import write_whole

_ASIDE = ".damaged-"
_VERSIONS = "schema_versions"


def is_sound(store: sqlite3.Connection, tables: Sequence[Table]) -> bool:
    try:
        return store.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)] and all(
            table.kept(row) == row for table in tables for row in store.execute(table.query)
        )
    except UNREADABLE as error:
        if is_damage(error):
            return False
        raise


def salvaged(path: Path, parts: Mapping[str, Migrations], shapes: Shapes) -> bytes:
    """A sound store with each row of the file that can still be read. Nothing may have the file open."""
    with closing(in_memory(parts, path)) as fresh:
        tables = [table for table in tables_of(fresh, shapes) if table.name != _VERSIONS]
        for table in tables:
            if rows := [kept for row in _reachable(path, table) if (kept := table.kept(row))]:
                fresh.execute(f"DELETE FROM [{table.name}]")  # what a migration put there
                _insert(fresh, table, rows)
        (page_bytes,) = fresh.execute("PRAGMA page_size").fetchone()
        for rowid, values in leaf_rows(path.read_bytes(), page_bytes):
            for table in (table for table in tables if table.has_shape and len(table.columns) == len(values)):
                row = [rowid if one.is_rowid else value for one, value in zip(table.columns, values, strict=True)]
                if kept := table.kept(row):
                    _insert(fresh, table, [kept])
        return fresh.serialize()


def replace_damaged(path: Path, content: bytes) -> Path:
    """Gives the damaged file's new name. A power cut at any point leaves one store or the other under the old."""
    names = (path.with_name(f"{path.name}{_ASIDE}{number}") for number in itertools.count(1))
    os.link(path, aside := next(name for name in names if not name.exists()))
    try:
        with suppress(FileNotFoundError):
            Path(f"{path}-wal").replace(f"{aside}-wal")
        Path(f"{path}-shm").unlink(missing_ok=True)
        write_whole(path, content)
    except OSError:
        with suppress(FileNotFoundError):
            Path(f"{aside}-wal").replace(f"{path}-wal")
        aside.unlink()
        raise
    return aside


def set_aside(state_folder: Path) -> list[Path]:
    """The damaged stores that are kept there. They hold content."""
    return sorted(state_folder.glob(f"*.db{_ASIDE}*"))


def remove_set_aside(state_folder: Path) -> None:
    for path in set_aside(state_folder):
        path.unlink(missing_ok=True)


def _reachable(path: Path, table: Table) -> Iterator[tuple[Any, ...]]:
    """Through SQLite, which also reads the WAL, and moves it into the file as it closes."""
    with closing(sqlite3.connect(path, isolation_level=None)) as damaged, suppress(*UNREADABLE):
        damaged.execute("PRAGMA writable_schema=ON")  # then it bears with a bad schema, and a file that is cut short
        yield from damaged.execute(table.query)


def _insert(fresh: sqlite3.Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    fresh.executemany(f"INSERT OR IGNORE INTO [{table.name}] VALUES ({', '.join('?' * len(table.columns))})", rows)
