"""The duck's store, on a card that may fill up or turn read-only.

When a write fails, the store moves into memory with all that it holds, so the walk goes on and can still be delivered.
It is copied back whenever the card takes it again. Nothing is deleted to make room.
"""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path

from duckwalk.storage import Migrations, Unwritable, migrate, open_store, wipe_deleted

WRITE_FAILURES = (Unwritable, sqlite3.OperationalError)
_RETRY_S = 5
_JOURNAL_MODE = slice(18, 20)
"""In the file's header. A database in memory cannot be in WAL mode."""


class Card:
    def __init__(self, path: Path, parts: Mapping[str, Migrations]) -> None:
        self.is_failing = False
        self._path = path
        self._is_a_copy = self._was_opened = self._owes_wipe = False
        self._retry_at_s = 0.0
        self._saved_changes = 0
        try:
            self.store, self._was_opened = open_store(path, parts), True
        except Unwritable:
            # What is on the card may hold walks that were never sent, so this one is never copied over it.
            self.store, self.is_failing = sqlite3.connect(":memory:", isolation_level=None), True
            migrate(self.store, parts, path)

    def write(self, writing: Callable[[], object]) -> None:
        try:
            writing()
        except WRITE_FAILURES:
            self.fall_back()
            writing()

    def fall_back(self) -> None:
        self.store.rollback()
        content = bytearray(self.store.serialize())
        content[_JOURNAL_MODE] = b"\1\1"
        self.store.deserialize(content)
        self.store.execute("PRAGMA secure_delete=ON")
        self.is_failing, self._is_a_copy = True, self._was_opened

    def wipe_soon(self) -> None:
        """Has the next tick wipe what has been deleted, since that cannot be done inside a transaction."""
        self._owes_wipe = True

    def tick(self, now_s: float) -> None:
        if self._owes_wipe:
            with suppress(*WRITE_FAILURES):  # the next write will meet it too, and fall back
                self._owes_wipe = not wipe_deleted(self.store)
        if self._is_a_copy and self.store.total_changes != self._saved_changes and now_s >= self._retry_at_s:
            try:
                with closing(open_store(self._path, {})) as disk:
                    self.store.backup(disk)
            except WRITE_FAILURES:
                self.is_failing, self._retry_at_s = True, now_s + _RETRY_S
            else:
                self.is_failing, self._saved_changes = False, self.store.total_changes

    def close(self) -> None:
        self.tick(self._retry_at_s)
        self.store.close()
