"""What each table of a sound store looks like, and which rows fit it."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import msgspec

from duckwalk.storage.database import Shapes

_DECLARED = {"INTEGER": int, "REAL": float, "TEXT": str}
_UNFIT = (msgspec.DecodeError, UnicodeError, RecursionError, TypeError)


@dataclass(frozen=True)
class Column:
    name: str
    shape: Any
    is_json: bool
    is_rowid: bool
    may_be_cleared: bool

    def kept(self, value: Any) -> Any:
        try:
            if self.is_json and value is not None:
                msgspec.json.decode(value, type=self.shape)
            else:
                msgspec.convert(value, self.shape)
        except _UNFIT:
            if self.may_be_cleared:
                return None
            raise ValueError(self.name) from None
        return value


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    has_shape: bool
    """Without one, any row fits."""

    @property
    def query(self) -> str:
        return f"SELECT {', '.join(f'[{column.name}]' for column in self.columns)} FROM [{self.name}]"

    def kept(self, row: Sequence[Any]) -> tuple[Any, ...] | None:
        """The row, less any spoilt value that it can do without. None if it does not fit."""
        try:
            return tuple(column.kept(value) for column, value in zip(self.columns, row, strict=True))
        except ValueError:
            return None


def tables_of(sound: sqlite3.Connection, shapes: Shapes) -> list[Table]:
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    return [_table(sound, name, shapes.get(name)) for (name,) in sound.execute(query).fetchall()]


def _table(sound: sqlite3.Connection, name: str, shapes: Mapping[str, Any] | None) -> Table:
    columns = []
    for column, declared, key in sound.execute("SELECT name, type, pk FROM pragma_table_info(?)", (name,)):
        is_rowid = declared == "INTEGER" and bool(key)
        if shapes and (shape := shapes.get(column)):
            columns.append(Column(column, shape, declared == "BLOB", is_rowid, type(None) in get_args(shape)))
        else:
            plain = _DECLARED.get(declared) if shapes else None
            columns.append(Column(column, plain | None if plain else Any, False, is_rowid, False))
    return Table(name, tuple(columns), bool(shapes))
