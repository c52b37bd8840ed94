"""A store that mends itself, as it is opened and whenever damage is met.

Mending replaces the file, so nothing else may have it open. Every process that has it open holds a shared lock.
One that finds damage leaves a marker, which asks the others to let go, and waits until it has the lock to itself.
"""

import fcntl
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from io import FileIO
from pathlib import Path

import msgspec

from duckwalk.storage.damage.salvage import is_sound, replace_damaged, salvaged
from duckwalk.storage.damage.tables import tables_of
from duckwalk.storage.database import (
    CONNECTION,
    UNREADABLE,
    Damaged,
    Migrations,
    Shapes,
    Unwritable,
    create,
    explained,
    in_memory,
    prepare,
)

SYMPTOMS = (*UNREADABLE, msgspec.DecodeError, Unwritable)
"""What a damaged store may raise at whoever uses it. So may a sound one on a full disk."""
_PATIENCE_S, _GLANCE_S = 10, 0.05
_QUICKLY_CHECKED_BYTES = 2_000_000
"""About 30 ms of checking."""
_JOURNAL_MODE = slice(18, 20)
"""In the file's header. A database in memory cannot be in WAL mode."""


class MendingStore(sqlite3.Connection):
    """It stays the same object when it is connected anew, so whoever holds it need not know."""

    def __init__(
        self,
        path: Path,
        parts: Mapping[str, Migrations],
        shapes: Shapes,
        say: Callable[[str], object],
        quickly: bool = False,
    ) -> None:
        """`say` is given a line for the log after each mending. `quickly` opens a large store unchecked."""
        super().__init__(":memory:")
        self.say = say
        self._path, self._parts, self._shapes = path, parts, shapes
        self._marker = path.with_suffix(".mending")
        self._lock: FileIO | None = None
        with closing(in_memory(parts, path)) as model:
            self._tables = tables_of(model, shapes)
        self._takes_on_trust = quickly and path.exists() and path.stat().st_size > _QUICKLY_CHECKED_BYTES
        self.reopen()
        self._takes_on_trust = False

    @contextmanager
    def mending(self) -> Iterator[None]:
        """For each step of a program that keeps running. A step that meets damage is cut short, and raises nothing."""
        if self._lock is None or self._marker.exists():
            self.reopen()
        try:
            yield
        except SYMPTOMS:
            if not self.mend():
                raise

    def mend(self) -> bool:
        """False if there was no damage."""
        with explained(self._path):
            self.rollback()
            if is_sound(self, self._tables):
                return False
        self.reopen()
        return True

    def reopen(self) -> None:
        """If it raises, the store is closed."""
        self.close()
        try:
            with explained(self._path):
                create(self._path)
                self._lock = FileIO(os.open(self._path.with_suffix(".using"), os.O_RDONLY | os.O_CREAT, 0o600))
                self._connect_once_sound(self._lock)
        except BaseException:
            self.close()
            raise

    def contents(self) -> bytes:
        """What it holds, or if it could not be reopened, what can be read of its file."""
        return self.serialize() if self._lock else salvaged(self._path, self._parts, self._shapes)

    def move_to_memory(self, contents: bytes) -> None:
        self.close()
        self._attach(":memory:")
        image = bytearray(contents)
        image[_JOURNAL_MODE] = b"\1\1"
        self.deserialize(image)
        self.execute("PRAGMA secure_delete=ON")

    def close(self) -> None:
        super().close()
        if self._lock:
            self._lock.close()
        self._lock = None

    def _connect_once_sound(self, lock: FileIO) -> None:
        deadline_s, aside = time.monotonic() + _PATIENCE_S, None
        while True:
            fcntl.flock(lock, fcntl.LOCK_SH)
            if not self._marker.exists() and self._connect():
                break
            if aside or time.monotonic() > deadline_s:
                self._marker.unlink(missing_ok=True)
                raise Unwritable(f"Cannot mend {self._path}. End other duckwalk commands, and check the disk.")
            self._marker.touch(mode=0o600)
            fcntl.flock(lock, fcntl.LOCK_UN)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(_GLANCE_S)
            else:
                aside = self._rebuild()
        if aside:
            self.say(f"{self._path} was damaged. All that could be read is in a new one; the old is {aside.name}.")

    def _rebuild(self) -> Path | None:
        """None if another process got there first."""
        try:
            if self._connect():
                super().close()
                return None
            return replace_damaged(self._path, salvaged(self._path, self._parts, self._shapes))
        finally:
            self._marker.unlink(missing_ok=True)

    def _connect(self) -> bool:
        """False, and closed again, if the store is damaged."""
        self._attach(self._path)
        with suppress(Damaged):
            prepare(self, self._path, self._parts)
            if self._takes_on_trust or is_sound(self, self._tables):
                return True
        super().close()
        return False

    def _attach(self, database: Path | str) -> None:
        """sqlite3 lets a connection be initialised again, and clears its attributes as it does."""
        attributes = dict(vars(self))
        try:
            super().__init__(database, **CONNECTION)
        except sqlite3.Error:
            super().__init__(":memory:")  # or it could not even be closed
            raise
        finally:
            vars(self).update(attributes)
