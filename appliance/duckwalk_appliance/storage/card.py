"""The duck's store, on a card that may fill up, turn read-only or spoil what it holds.

When a write fails, the store moves into memory with all that it holds, so the walk goes on and can still be delivered.
It is copied back whenever the card takes it again. Nothing is deleted to make room.
"""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from duckwalk.storage.damage import salvage
from duckwalk.storage.damage.store import SYMPTOMS, MendingStore
from duckwalk.storage.database import Damaged, Migrations, Shapes, Unwritable, in_memory, open_store, wipe_deleted

_RETRY_S = 5

Result = TypeVar("Result")


class Card:
    def __init__(self, path: Path, parts: Mapping[str, Migrations], shapes: Shapes | None = None) -> None:
        self.is_failing = False
        self.damage = ""
        """A line for the log, from when the store is mended until the duck has said so."""
        self.when_mended: Callable[[], None] = lambda: None
        self._path = path
        self._owes_wipe = False
        self._retry_at_s = 0.0
        self.store: sqlite3.Connection
        try:
            self.store = MendingStore(path, parts, shapes or {}, self._note_damage)
        except Unwritable:
            # What is on the card may hold walks that were never sent, so this one is never copied over it.
            self.store, self.is_failing = in_memory(parts, path), True

    def write(self, writing: Callable[[], Result]) -> Result:
        """Or reads."""
        for _ in range(2):  # a mending may be followed by a full card
            try:
                return writing()
            except SYMPTOMS:
                self.recover()
        return writing()

    def recover(self) -> None:
        """After any of `SYMPTOMS`."""
        if self.is_failing or not isinstance(store := self.store, MendingStore):
            return self.store.rollback()
        with suppress(Unwritable):
            if store.mend():
                return self.when_mended()
        store.move_to_memory(store.contents())
        self.is_failing = True
        return self.when_mended()

    def wipe_soon(self) -> None:
        """Has the next tick wipe what has been deleted, since that cannot be done inside a transaction."""
        self._owes_wipe = True

    def remove_set_aside(self) -> None:
        with suppress(OSError):  # the card is read-only, which the duck says in its own time
            salvage.remove_set_aside(self._path.parent)

    def tick(self, now_s: float) -> None:
        if self._owes_wipe:
            with suppress(*SYMPTOMS):  # the next write will meet it too, and recover
                self._owes_wipe = not wipe_deleted(self.store)
        if self.is_failing and isinstance(self.store, MendingStore) and now_s >= self._retry_at_s:
            self._retry_at_s = now_s + _RETRY_S
            with suppress(*SYMPTOMS, OSError):
                self._copy_back(self.store)

    def close(self) -> None:
        self.tick(self._retry_at_s)
        self.store.close()

    def _copy_back(self, store: MendingStore) -> None:
        contents = store.serialize()
        try:
            with closing(open_store(self._path, {})) as disk:
                store.backup(disk)
        except Damaged:
            salvage.replace_damaged(self._path, contents)
        try:
            store.reopen()
        except Unwritable:
            store.move_to_memory(contents)
        else:
            self.is_failing, self._owes_wipe = False, True

    def _note_damage(self, line: str) -> None:
        self.damage = line
