"""Finds words in walks and cases. The index is FTS5 in memory, so no file holds a word that was since deleted."""

import re
import sqlite3
from dataclasses import dataclass
from typing import Literal

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Breadcrumb
from duckwalk.text import one_line
from duckwalk_agent.desk.cases.store import Case, all_cases
from duckwalk_agent.journal.photos.store import photos_of
from duckwalk_agent.walks.store import StoredWalk, numbered

MAX_QUERY_CHARACTERS = 200
_CASES = 2**40
"""Added to a case's number for its key, so that cases come first."""
_PREFIX_LETTERS = 3
"""A shorter word must be whole, since almost anything begins with it."""
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
"""Thai, Lao, Japanese and Chinese. Each character is made a word, by a space of no width around it."""
_GAP, _MARK = "\u200b", "\x01"


@dataclass(frozen=True)
class Hit:
    kind: Literal["walk", "case"]
    number: int
    pieces: list[str]
    """Of the text around the match. Every second one matched."""


class Search:
    def __init__(self, store: sqlite3.Connection) -> None:
        self._store = store
        self._index = sqlite3.connect(":memory:", isolation_level=None)
        self._index.execute(
            "CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='porter unicode61 remove_diacritics 2')"
        )
        self._version: object = None
        self._prints: dict[int, int] = {}
        self._cases: dict[int, Case] = {}
        self._unread: set[int] = set()

    def find(self, query: str, count: int = -1, skip: int = 0) -> list[Hit]:
        """Those that have every word, the latest first."""
        if len(query) > MAX_QUERY_CHARACTERS:
            raise DuckWalkError(f"That is over {MAX_QUERY_CHARACTERS} characters. Search for a few words.")
        words = [word for word in one_line(query).replace('"', " ").split() if re.search(r"[^\W_]", word)]
        terms = [f'"{_spaced(word)}"{"*" * (len(word) >= _PREFIX_LETTERS)}' for word in words]
        if not terms:
            return []
        self.catch_up()
        rows = self._index.execute(
            "SELECT rowid, snippet(texts, 0, ?1, ?1, '…', 24) FROM texts(?2) ORDER BY rowid DESC LIMIT ?3 OFFSET ?4",
            (_MARK, " ".join(terms), count, skip),
        )
        return [
            Hit("case" if key > _CASES else "walk", key % _CASES, text.replace(_GAP, "").split(_MARK))
            for key, text in rows
        ]

    def catch_up(self, most: int | None = None) -> bool:
        """Reads what is new or changed in the store. False if `most` were not enough."""
        version = self._store.execute("PRAGMA data_version").fetchone(), self._store.total_changes
        if version != self._version:
            self._compare()
            self._version = version
        keys = sorted(self._unread)[:most]
        texts = [(key, _spaced(one_line(self._text(key)))) for key in keys]
        self._index.execute("BEGIN")
        with self._index:
            self._index.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", texts)
        self._unread.difference_update(keys)
        return not self._unread

    def _compare(self) -> None:
        guesses = "SELECT group_concat(guesses) FROM photos WHERE walk = id"
        # A correction changes the brief as well, so the walk itself, which is long, need not be read.
        rows = self._store.execute(f"SELECT number, length(walk), final, ({guesses}) FROM walks")
        self._cases = {_CASES + case.number: case for case in all_cases(self._store)}
        prints = {row[0]: hash(row) for row in rows} | {key: hash(case) for key, case in self._cases.items()}
        stale = {key for key, _ in prints.items() ^ self._prints.items()}
        self._index.executemany("DELETE FROM texts WHERE rowid = ?", [(key,) for key in stale & self._prints.keys()])
        self._prints, self._unread = prints, (self._unread | stale) & prints.keys()

    def _text(self, key: int) -> str:
        if case := self._cases.get(key):
            parts = [case.problem, case.cause, case.error, case.next_step, case.repository, case.place]
            parts += [said for turn in case.turns for said in (turn.heard, turn.reply)]
        else:
            parts = self._parts(stored) if (stored := numbered(self._store, key)) else []
        return " · ".join(dict.fromkeys(filter(None, parts)))

    def _parts(self, stored: StoredWalk) -> list[str]:
        walk = stored.walk
        crumb = walk.breadcrumb or Breadcrumb()
        return [
            stored.brief.text,
            *(text for entry in walk.entries for text in (entry.text, entry.said, entry.mission)),
            *(fact.text for entry in walk.entries for fact in entry.facts),
            *(said for turn in (*crumb.earlier, *walk.turns) for said in (turn.heard, turn.reply)),
            *(walk.mission, crumb.note, crumb.repository, crumb.branch, crumb.command, crumb.error, *crumb.files),
            *(guess for photo in photos_of(self._store, walk.id) for guess in photo.guesses or ()),
        ]


def _spaced(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(rf"{_GAP}\g<0>{_GAP}", text)
