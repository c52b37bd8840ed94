"""The index's tables, and how they are brought up to date with the files."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from duckwalk.storage import Migrations, transaction
from duckwalk_agent.desk.index.listing import list_files
from duckwalk_agent.desk.index.reading import Passage, lines_of, read_source
from duckwalk_agent.desk.index.words import spaced, symbol_key
from duckwalk_agent.projects.privacy import Privacy
from duckwalk_agent.projects.repository import read_text

STORE = "index.db"
# The two full-text tables keep no text. To drop a row they must be told its words again, so any change to
# `_index_words` or to `spaced` needs a migration that empties every table.
MIGRATIONS: Migrations = [
    [
        "CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, digest TEXT, lines INTEGER)",
        "CREATE TABLE texts (file INTEGER PRIMARY KEY, text TEXT)",
        "CREATE TABLE symbols (file INTEGER, key TEXT, name TEXT, owner TEXT, kind TEXT, line INTEGER, end_line INTEGER)",
        "CREATE INDEX symbols_by_file ON symbols (file)",
        "CREATE INDEX symbols_by_key ON symbols (key)",
        "CREATE TABLE passages (id INTEGER PRIMARY KEY, line INTEGER, end_line INTEGER, symbol TEXT)",
        "CREATE TABLE todos (file INTEGER, line INTEGER, text TEXT, PRIMARY KEY (file, line)) WITHOUT ROWID",
        "CREATE VIRTUAL TABLE file_words USING fts5 (path, symbols, body, content='', tokenize='porter unicode61')",
        "CREATE VIRTUAL TABLE passage_words USING fts5 (symbol, body, content='', tokenize='porter unicode61')",
    ]
]
PASSAGE_BITS = 20
"""A passage's id is its file's id and then its first line, in this many bits."""
_BATCH_FILES = 200
"""For each transaction, so that an interrupted run keeps its work and a reader gets a turn."""
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000
"""A file saved again within one tick of its file system's clock keeps its dates."""

Progress = Callable[[int, int], object]
"""Takes how many files are done, and of how many."""


@dataclass(frozen=True)
class Refresh:
    files: int
    """In the index now."""
    skipped: int
    """Binary, too large or minified."""
    indexed: int
    removed: int
    seconds: float


def refresh(store: sqlite3.Connection, root: Path, privacy: Privacy, progress: Progress | None) -> Refresh:
    began = time.perf_counter()
    stale, gone = differences(store, root, privacy)
    work, indexed = [*dict.fromkeys(gone).items(), *stale.items()], 0
    for start in range(0, len(work), _BATCH_FILES):
        with transaction(store):
            indexed += sum(_update(store, root, name, details) for name, details in work[start : start + _BATCH_FILES])
        if progress:
            progress(min(start + _BATCH_FILES, len(work)), len(work))
    files, skipped = store.execute("SELECT count(lines), count(*) - count(lines) FROM files").fetchone()
    return Refresh(files, skipped, indexed, len(gone), time.perf_counter() - began)


def differences(store: sqlite3.Connection, root: Path, privacy: Privacy) -> tuple[dict[str, os.stat_result], list[str]]:
    """The files that are new or may have changed, and those that have gone."""
    stamps = dict(store.execute("SELECT path, stamp FROM files"))
    files = list_files(root, privacy)
    stale = {name: details for name, details in files.items() if stamps.get(name) != _stamp(details)}
    return stale, [name for name in stamps if name not in files]


def digest_of(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()[:32]


def _stamp(details: os.stat_result) -> str:
    return f"{details.st_size} {details.st_mtime_ns} {details.st_ctime_ns} {details.st_ino}"


def _is_settled(details: os.stat_result) -> bool:
    tick_ns = _TICK_NS if details.st_ctime_ns % 10**9 else _COARSE_TICK_NS
    return abs(time.time_ns() - details.st_ctime_ns) > tick_ns


def _update(store: sqlite3.Connection, root: Path, name: str, details: os.stat_result | None) -> bool:
    """Whether it was indexed anew. Without details, it has gone."""
    known = store.execute("SELECT id, digest FROM files WHERE path = ?", (name,)).fetchone()
    stamp = _stamp(details) if details and _is_settled(details) else ""
    content = read_text(root / name) if details else None
    digest = digest_of(content)
    if known and details and known[1] == digest:
        store.execute("UPDATE files SET stamp = ? WHERE id = ?", (stamp, known[0]))
        return False
    if known:
        _drop(store, known[0], name)
    if not details:
        return False
    source = None if content is None else read_source(name, content)
    row = (name, stamp, digest, len(lines_of(source.text)) if source else None)
    file = store.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0
    if source:
        store.execute("INSERT INTO texts VALUES (?, ?)", (file, source.text))
        symbols = ((file, symbol_key(symbol.name), *symbol) for symbol in source.symbols)
        store.executemany("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?)", symbols)
        passages = ((file << PASSAGE_BITS | passage.line, *passage) for passage in source.passages)
        store.executemany("INSERT INTO passages VALUES (?, ?, ?, ?)", passages)
        store.executemany("INSERT INTO todos VALUES (?, ?, ?)", ((file, *todo) for todo in source.todos))
        _index_words(store, None, file, name, source.text, (symbol.name for symbol in source.symbols), source.passages)
    return source is not None


def _drop(store: sqlite3.Connection, file: int, name: str) -> None:
    span = (file << PASSAGE_BITS, (file + 1 << PASSAGE_BITS) - 1)
    if kept := store.execute("SELECT text FROM texts WHERE file = ?", (file,)).fetchone():
        names = [name for (name,) in store.execute("SELECT name FROM symbols WHERE file = ? ORDER BY rowid", (file,))]
        rows = store.execute("SELECT line, end_line, symbol FROM passages WHERE id BETWEEN ? AND ?", span)
        _index_words(store, "delete", file, name, kept[0], names, [Passage(*row) for row in rows])
    store.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", span)
    for table in ("texts", "symbols", "todos"):
        store.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
    store.execute("DELETE FROM files WHERE id = ?", (file,))


def _index_words(
    store: sqlite3.Connection,
    command: str | None,
    file: int,
    name: str,
    text: str,
    symbols: Iterable[str],
    passages: Sequence[Passage],
) -> None:
    body = spaced(text)
    lines = lines_of(body)
    store.execute(
        "INSERT INTO file_words (file_words, rowid, path, symbols, body) VALUES (?, ?, ?, ?, ?)",
        (command, file, spaced(name), spaced(" ".join(symbols)), body),
    )
    store.executemany(
        "INSERT INTO passage_words (passage_words, rowid, symbol, body) VALUES (?, ?, ?, ?)",
        (
            (command, file << PASSAGE_BITS | line, spaced(symbol), "\n".join(lines[line - 1 : end_line]))
            for line, end_line, symbol in passages
        ),
    )
