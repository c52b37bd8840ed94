"""The index's tables, and how they are brought up to date with the files."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from duckwalk.storage.database import Migrations, transaction
from duckwalk_agent.desk.index.listing import list_files
from duckwalk_agent.desk.index.source.reading import Passage, Source, lines_of, read_sources
from duckwalk_agent.desk.index.source.redacting import load_rules
from duckwalk_agent.desk.index.words import spaced, symbol_key
from duckwalk_agent.projects.privacy import Privacy
from duckwalk_agent.projects.repository import MAX_FILE_BYTES, read_text

STORE = "index.db"
# The two full-text tables keep no text. To drop a row they must be told its words again, so any change to
# `_index_words` or to `spaced` needs a migration that empties every table.
MIGRATIONS: Migrations = [
    [
        "CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, digest TEXT, lines INTEGER)",
        "CREATE TABLE texts (file INTEGER PRIMARY KEY, text TEXT)",
        "CREATE TABLE symbols (file INT, key TEXT, name TEXT, owner TEXT, kind TEXT, line INT, end_line INT)",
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
_BATCH_BYTES = 2_000_000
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
    loading_seconds: float
    """Before that, for loading the libraries that redact. It does not grow with the project."""


def refresh(store: sqlite3.Connection, root: Path, privacy: Privacy, progress: Progress | None) -> Refresh:
    began = time.perf_counter()
    stale, gone = _differences(store, root, privacy)
    listed = time.perf_counter()
    if stale:
        load_rules()
    loading_s, done, indexed = time.perf_counter() - listed, 0, 0
    if gone:
        with transaction(store):
            for name in gone:
                _drop(store, name)
    for batch in _batches(stale):
        with transaction(store):
            indexed += _update(store, root, batch)
        done += len(batch)
        if progress:
            progress(done, len(stale))
    files, skipped = store.execute("SELECT count(lines), count(*) - count(lines) FROM files").fetchone()
    seconds = time.perf_counter() - began - loading_s
    return Refresh(files, skipped, indexed, len(gone), round(seconds, 4), round(loading_s, 4))


def changed_files(store: sqlite3.Connection, root: Path, privacy: Privacy) -> list[str]:
    """Those that were added, removed or given other contents since the last refresh. Writes nothing."""
    stale, gone = _differences(store, root, privacy)
    digests = dict(store.execute("SELECT path, digest FROM files"))
    return sorted([*gone, *(name for name in stale if digests.get(name) != digest_of(read_text(root / name)))])


def _differences(
    store: sqlite3.Connection, root: Path, privacy: Privacy
) -> tuple[dict[str, os.stat_result], list[str]]:
    """The files that are new or may have changed, and those that have gone."""
    stamps = dict(store.execute("SELECT path, stamp FROM files"))
    files = list_files(root, privacy)
    stale = {name: details for name, details in files.items() if stamps.get(name) != _stamp(details)}
    return stale, [name for name in stamps if name not in files]


def text_of(store: sqlite3.Connection, file: str) -> str | None:
    row = store.execute("SELECT text FROM texts JOIN files ON file = id WHERE path = ?", (file,)).fetchone()
    return row[0] if row else None


def digest_of(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()[:32]


def _stamp(details: os.stat_result) -> str:
    return f"{details.st_size} {details.st_mtime_ns} {details.st_ctime_ns} {details.st_ino}"


def _is_settled(details: os.stat_result) -> bool:
    tick_ns = _TICK_NS if details.st_ctime_ns % 10**9 else _COARSE_TICK_NS
    return abs(time.time_ns() - details.st_ctime_ns) > tick_ns


def _batches(files: Mapping[str, os.stat_result]) -> Iterator[dict[str, os.stat_result]]:
    batch, size = {}, 0
    for name, details in files.items():
        batch[name] = details
        if (size := size + details.st_size * (details.st_size <= MAX_FILE_BYTES)) >= _BATCH_BYTES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _update(store: sqlite3.Connection, root: Path, files: Mapping[str, os.stat_result]) -> int:
    """How many of them were indexed anew. One that was only touched is not."""
    contents, marks, indexed = {}, {}, 0
    for name, details in files.items():
        stamp = _stamp(details) if _is_settled(details) else ""
        digest = digest_of(content := read_text(root / name))
        if not store.execute(
            "UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", (stamp, name, digest)
        ).rowcount:
            _drop(store, name)
            contents[name], marks[name] = content, (stamp, digest)
    for source, name in zip(read_sources(contents), contents, strict=True):
        row = (name, *marks[name], source and source.lines)
        file = store.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        if source and file:
            _add(store, file, name, source)
            indexed += 1
    return indexed


def _add(store: sqlite3.Connection, file: int, name: str, source: Source) -> None:
    store.execute("INSERT INTO texts VALUES (?, ?)", (file, source.text))
    symbols = [(file, symbol_key(symbol.name), *symbol) for symbol in source.symbols]
    store.executemany("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?)", symbols)
    passages = [(file << PASSAGE_BITS | passage.line, *passage) for passage in source.passages]
    store.executemany("INSERT INTO passages VALUES (?, ?, ?, ?)", passages)
    store.executemany("INSERT INTO todos VALUES (?, ?, ?)", [(file, *todo) for todo in source.todos])
    _index_words(store, None, file, name, source.text, (symbol.name for symbol in source.symbols), source.passages)


def _drop(store: sqlite3.Connection, name: str) -> None:
    if not (known := store.execute("SELECT id FROM files WHERE path = ?", (name,)).fetchone()):
        return
    (file,) = known
    span = (file << PASSAGE_BITS, (file + 1 << PASSAGE_BITS) - 1)
    if (text := text_of(store, name)) is not None:
        names = [name for (name,) in store.execute("SELECT name FROM symbols WHERE file = ? ORDER BY rowid", (file,))]
        rows = store.execute("SELECT line, end_line, symbol FROM passages WHERE id BETWEEN ? AND ?", span)
        _index_words(store, "delete", file, name, text, names, [Passage(*row) for row in rows])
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
    titles = spaced("\n".join(passage.symbol for passage in passages)).split("\n")
    store.executemany(
        "INSERT INTO passage_words (passage_words, rowid, symbol, body) VALUES (?, ?, ?, ?)",
        (
            (command, file << PASSAGE_BITS | line, title, "\n".join(lines[line - 1 : end_line]))
            for (line, end_line, _), title in zip(passages, titles, strict=False)
        ),
    )
