"""Ranks a project's files for a question."""

import sqlite3
from dataclasses import dataclass

from duckwalk_agent.desk.index.store import PASSAGE_BITS
from duckwalk_agent.desk.index.words import words_of


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    symbol: str
    """The definition that the line is in, as `Class.method`, or nothing."""
    why: str
    """Such as "in the traceback" or "defines page_count"."""
    score: float
    """From 0 to 1: how well the file answers to the question. 1 for a file in the traceback."""
    pinned: bool = False


def rank(store: sqlite3.Connection, question: str, failure: str, limit: int) -> list[Place]:
    query = " OR ".join(f'"{word}"' for word in words_of(f"{question} {failure}")[:60])
    places: dict[str, Place] = {}
    sql = f"SELECT path, line, symbol, rank FROM (SELECT rowid r, rank FROM passage_words(?) ORDER BY rank LIMIT 200) JOIN passages p ON p.id = r JOIN files f ON f.id = r >> {PASSAGE_BITS} ORDER BY rank"
    for path, line, symbol, score in store.execute(sql, (query,)) if query else ():
        places.setdefault(path, Place(path, line, symbol, "matches the question", score / (score - 10)))
    return list(places.values())[:limit]
