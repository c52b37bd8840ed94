"""The photos' table. The pictures are files beside the store, which is read whole when the agent starts."""

import sqlite3
from pathlib import Path

import msgspec
from msgspec import Struct

from duckwalk.errors import DuckWalkError
from duckwalk.storage.database import Migrations, Shapes, transaction
from duckwalk.storage.files import write_whole

MIGRATIONS: Migrations = [
    [
        "CREATE TABLE photos (number INTEGER PRIMARY KEY AUTOINCREMENT, walk TEXT NOT NULL,"
        " width INTEGER NOT NULL, height INTEGER NOT NULL, guesses BLOB)",
        "CREATE INDEX photos_by_walk ON photos (walk)",
    ]
]
Guesses = tuple[str, ...] | None
"""Empty if the model was unsure, and None if it has not looked."""
SHAPES: Shapes = {"photos": {"walk": str, "width": int, "height": int, "guesses": Guesses}}
MAX_PHOTO_BYTES = 40_000_000
MAX_PHOTOS = 50
"""Of one walk, since its page shows them all."""


class Picture(Struct, frozen=True):
    jpeg: bytes
    width: int
    height: int


class Photo(Struct, frozen=True):
    number: int
    width: int
    height: int
    guesses: Guesses = None


def photo_path(state_folder: Path, number: int) -> Path:
    return state_folder / "photos" / f"{number}.jpg"


def keep_photo(store: sqlite3.Connection, state_folder: Path, walk_id: str, picture: Picture) -> Photo:
    statement = "INSERT INTO photos SELECT NULL, id, ?, ?, NULL FROM walks WHERE id = ? RETURNING number"
    with transaction(store):
        if len(photos_of(store, walk_id)) >= MAX_PHOTOS:
            raise DuckWalkError(f"A walk holds {MAX_PHOTOS} photos at most. Delete one first.")
        if not (rows := store.execute(statement, (picture.width, picture.height, walk_id)).fetchall()):
            raise DuckWalkError("That walk has just been forgotten. Add the photo to another.")
        write_whole(photo_path(state_folder, rows[0][0]), picture.jpeg)
    return Photo(rows[0][0], picture.width, picture.height)


def keep_guesses(store: sqlite3.Connection, number: int, guesses: tuple[str, ...]) -> None:
    with transaction(store):
        store.execute("UPDATE photos SET guesses = ? WHERE number = ?", (msgspec.json.encode(guesses), number))


def photos_of(store: sqlite3.Connection, walk_id: str) -> tuple[Photo, ...]:
    rows = store.execute("SELECT number, width, height, guesses FROM photos WHERE walk = ? ORDER BY 1", (walk_id,))
    return tuple(
        Photo(number, width, height, guesses and msgspec.json.decode(guesses, type=tuple[str, ...]))
        for number, width, height, guesses in rows
    )


def forget_photos(
    store: sqlite3.Connection, state_folder: Path, walk_id: str | None = None, number: int | None = None
) -> None:
    """That one, that walk's, or else all. A file with no row goes too: a power cut or a damaged store left it."""
    with transaction(store):
        store.execute(
            "DELETE FROM photos WHERE (?1 IS NULL OR walk = ?1) AND (?2 IS NULL OR number = ?2)", (walk_id, number)
        )
        kept = {photo_path(state_folder, one) for (one,) in store.execute("SELECT number FROM photos")}
        for path in set(photo_path(state_folder, 0).parent.glob("*")) - kept:
            path.unlink(missing_ok=True)
