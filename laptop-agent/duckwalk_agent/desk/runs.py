"""The agent's signal: a command ran, and passed or failed. `duckwalk run` writes it to disk, and the agent reads it."""

import sqlite3
from dataclasses import astuple, dataclass

from duckwalk.storage import Migrations, transaction

MIGRATIONS: Migrations = [
    [
        "CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, t REAL NOT NULL, folder BLOB NOT NULL,"
        " command TEXT NOT NULL, ok INTEGER NOT NULL, output TEXT NOT NULL)",
        "CREATE INDEX runs_by_folder ON runs (folder, id)",
        "CREATE TABLE nudges (t REAL NOT NULL)",
    ]
]
KEPT_S = 7 * 86400
_LOOK_BACK_RUNS = 200


@dataclass(frozen=True)
class Run:
    t: float
    folder: bytes
    """The root of its repository, or its own folder if it is in none."""
    command: str
    ok: bool
    output: str


def record_run(store: sqlite3.Connection, run: Run) -> None:
    """The command and the output must be redacted already."""
    with transaction(store):
        store.execute("DELETE FROM runs WHERE t < ?", (run.t - KEPT_S,))
        store.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)", astuple(run))


def newest_run(store: sqlite3.Connection) -> tuple[int, bytes]:
    """Its number and folder, or 0."""
    number, folder = store.execute("SELECT id, folder FROM runs ORDER BY id DESC LIMIT 1").fetchone() or (0, b"")
    return number, folder


def failing_spell(store: sqlite3.Connection, folder: bytes) -> list[Run]:
    """The failures in a folder that no later pass of the same command has ended, oldest first."""
    query = "SELECT t, folder, command, ok, output FROM runs WHERE folder = ? ORDER BY id DESC LIMIT ?"
    passed: set[str] = set()
    spell: list[Run] = []
    for run in (Run(*row) for row in store.execute(query, (folder, _LOOK_BACK_RUNS)).fetchall()):
        if run.ok:
            passed.add(run.command)
        elif run.command in passed or (passed and not spell and _same_program(run.command, passed)):
            break
        else:
            spell.append(run)
    return spell[::-1]


def _same_program(command: str, passed: set[str]) -> bool:
    """A green `pytest` ends the trouble of a red `pytest -k cart`. A green `ls` does not."""
    return any(command.startswith(f"{other} ") for other in passed)


def last_nudge(store: sqlite3.Connection) -> float | None:
    time: float | None = store.execute("SELECT max(t) FROM nudges").fetchone()[0]
    return time


def record_nudge(store: sqlite3.Connection, t: float) -> None:
    store.execute("DELETE FROM nudges WHERE t < ? OR t > ?", (t - KEPT_S, t))
    store.execute("INSERT INTO nudges VALUES (?)", (t,))
