"""The signals' table. Whoever sees a signal writes it here, so `duckwalk run` works with the agent down."""

import os
import sqlite3
from pathlib import Path
from typing import get_args

import msgspec
from msgspec.structs import replace

from duckwalk.storage.database import Migrations, transaction
from duckwalk_agent.signals.kinds import Activity, Run, Signal, Source

MIGRATIONS: Migrations = [
    [
        "CREATE TABLE signals (id INTEGER PRIMARY KEY AUTOINCREMENT, t REAL NOT NULL, folder BLOB NOT NULL,"
        " kind TEXT NOT NULL, body BLOB NOT NULL)",
        "CREATE INDEX signals_by_time ON signals (t)",
        "DROP TABLE IF EXISTS runs",
        "DROP TABLE IF EXISTS nudges",
    ]
]
KEPT_S = 7 * 86400
RECENT_S = 12 * 3600
"""Yesterday's failure is not where you are."""
_RECENT_ROWS = 5000
_SAME_RUN_S = 3
"""Two witnesses of one run end within this of each other, or one within the other."""
_DECODER = msgspec.json.Decoder(Signal)

Seen = tuple[Path | None, Signal]
"""A signal and its project, if it has one."""


def record(store: sqlite3.Connection, project: Path | None, signal: Signal) -> None:
    folder, kind = os.fsencode(project or ""), type(signal).__name__.lower()
    with transaction(store):
        if isinstance(signal, Run):
            signal = _merged(store, folder, signal)
        elif isinstance(signal, Activity):  # one a minute is enough, of typing and of the rest
            query = "SELECT id, body FROM signals WHERE t >= ? AND folder = ? AND kind = 'activity'"
            for number, body in store.execute(query, (signal.t // 60 * 60, folder)).fetchall():
                if bool(msgspec.json.decode(body, type=Activity).file) == bool(signal.file):
                    store.execute("DELETE FROM signals WHERE id = ?", (number,))
        row = (signal.t, folder, kind, msgspec.json.encode(signal))
        store.execute("INSERT INTO signals VALUES (NULL, ?, ?, ?, ?)", row)
        expire(store, signal.t)


def _merged(store: sqlite3.Connection, folder: bytes, new: Run) -> Run:
    """The shell, the editor and a test report may each tell of the same run. It is one run, with the best of each."""
    query = "SELECT id, body FROM signals WHERE t >= ? AND folder = ? AND kind = 'run' ORDER BY t DESC"
    rows = store.execute(query, (new.t - new.duration_s - _SAME_RUN_S, folder)).fetchall()
    for index, (number, body) in enumerate(rows):
        old = msgspec.json.decode(body, type=Run)
        lesser, better = sorted([old, new], key=lambda run: get_args(Source).index(run.source))
        is_report = lesser.source == "report"
        agree = is_report or (index == 0 and old.ok == new.ok and old.job == new.job and better.source != "run")
        if old.source != new.source and agree and old.t - old.duration_s - _SAME_RUN_S <= new.t:
            store.execute("DELETE FROM signals WHERE id = ?", (number,))
            told = better if better.output or better.ok else lesser
            new = replace(better, output=told.output, signature=told.signature)
    return new


def expire(store: sqlite3.Connection, now: float) -> None:
    store.execute("DELETE FROM signals WHERE t < ?", (now - KEPT_S,))


def newest_number(store: sqlite3.Connection) -> int:
    return int(store.execute("SELECT coalesce(max(id), 0) FROM signals").fetchone()[0])


def newest_work_number(store: sqlite3.Connection) -> tuple[int, Path | None]:
    """Of the last run or save, with its project."""
    query = "SELECT id, folder FROM signals WHERE kind IN ('run', 'edit') ORDER BY id DESC LIMIT 1"
    number, folder = store.execute(query).fetchone() or (0, b"")
    return number, Path(os.fsdecode(folder)) if folder else None


def recent(store: sqlite3.Connection, now: float) -> list[Seen]:
    """Oldest first. What a clock that was since put back has left in the future is passed over."""
    query = "SELECT folder, body FROM signals WHERE t BETWEEN ? AND ? ORDER BY t DESC, id DESC LIMIT ?"
    rows = store.execute(query, (now - RECENT_S, now + 60, _RECENT_ROWS)).fetchall()
    paths = {folder: Path(os.fsdecode(folder)) if folder else None for folder in {folder for folder, _ in rows}}
    return [(paths[folder], _DECODER.decode(body)) for folder, body in reversed(rows)]


def latest_projects(store: sqlite3.Connection, count: int) -> list[Path]:
    """The one worked in last comes first."""
    query = (
        "SELECT folder FROM signals WHERE length(folder) AND kind != 'diagnostics'"
        " GROUP BY folder ORDER BY max(t) DESC LIMIT ?"
    )
    return [Path(os.fsdecode(folder)) for (folder,) in store.execute(query, (count,))]
