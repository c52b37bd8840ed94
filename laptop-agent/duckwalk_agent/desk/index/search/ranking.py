"""Ranks files by BM25: that of their best passages, of the whole file, of their symbols and of their path."""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from duckwalk_agent.desk.index.search.terms import Term, Wanted, standing
from duckwalk_agent.desk.index.source.reading import lines_of
from duckwalk_agent.desk.index.store import PASSAGE_BITS, text_of
from duckwalk_agent.desk.index.words import words_of
from duckwalk_mind.language.english import stem

# Weights, beside a file's best passage, tuned on practice.toml.
_NEXT_PASSAGES = (1, 0.5, 0.25)
_COLUMNS = {"path": 0.5, "symbols": 0.3, "body": 0.5}
_FULL_PASSAGE_LINES = 10
_SHORT_PASSAGE_POWER = 0.25
"""BM25 favours short texts, and so stubs and one-line wrappers. This takes some of that back."""
_DEFINES = 2
"""In units of the rarest word's score: to define a name that was asked about counts for more than to use it often."""
_SHADOWED = 0.8
"""For `v1/main.py` beside `main.py`: where a folder repeats much of the one above it, it is mostly the older copy."""
_SHADOW_FILES = 5
_ROWS = 2000
"""For each word. One that is in more passages than this says little about any."""
_CANDIDATES = 200
_FTS5_LEAST_IDF = 1e-6


class Match(NamedTuple):
    file: str
    line: int
    why: str
    """Such as "in the traceback" or "defines page_count"."""
    pinned: bool = False
    symbol: str = ""
    """The definition that the line is in, as `Class.method`."""


class _Definition(NamedTuple):
    score: float
    line: int
    name: str


def rank(store: sqlite3.Connection, wanted: Wanted, question: str, limit: int) -> list[Match]:
    (passage_count,) = store.execute("SELECT count(*) FROM passages").fetchone()
    paths = dict(store.execute("SELECT id, path FROM files WHERE lines NOT NULL"))
    found = {term.text: _scores(store, "passage_words", "", term, passage_count) for term in wanted.terms}
    passages = _best_passages(store, found)
    totals: dict[int, float] = defaultdict(float)
    for file, best in passages.items():
        totals[file] = sum(weight * score for weight, (score, _) in zip(_NEXT_PASSAGES, best, strict=False))
    for column, weight in _COLUMNS.items():
        for term in wanted.terms:
            for file, score in _scores(store, "file_words", f"{column}:", term, len(paths)).items():
                totals[file] += weight * score
    definitions = _definitions(store, wanted.names, _DEFINES * _idf(1, max(1, passage_count)))
    for file, definition in definitions.items():
        totals[file] += definition.score
    shadows = _shadows(set(paths.values()), question)
    likely = sorted(totals, key=lambda file: (-totals[file], paths[file]))[:_CANDIDATES]
    for file in likely:
        totals[file] *= standing(paths[file], question) * (
            _SHADOWED if paths[file].rpartition("/")[0] in shadows else 1
        )
    matches = []
    for file in sorted(likely, key=lambda file: -totals[file])[:limit]:
        score, passage = next(iter(passages.get(file, ())), (0.0, 0))
        if file in definitions and definitions[file].score >= score * _NEXT_PASSAGES[1]:
            line, why = definitions[file].line, f"defines {definitions[file].name}"
        else:
            held = {text: scores[passage] for text, scores in found.items() if passage in scores and " " not in text}
            line = _best_line(store, paths[file], passage, held) if held else 1
            words = sorted(held, key=lambda word: -held[word])[:4]
            why = f"matches {', '.join(words)}" if held else "its name matches"
        matches.append(Match(paths[file], line, why))
    return matches


def _scores(store: sqlite3.Connection, table: str, column: str, term: Term, rows: int) -> dict[int, float]:
    """Each row's BM25 for the way of writing the term that suits it best."""
    best: dict[int, float] = {}
    bm25 = f"bm25({table}, 2)" if table == "passage_words" else f"bm25({table})"
    for way, weight in term.ways.items():
        query = (column + way,)
        hits = store.execute(f"SELECT rowid, {bm25} FROM {table}(?) ORDER BY 2 LIMIT {_ROWS}", query).fetchall()
        count = (
            store.execute(f"SELECT count(*) FROM {table}(?)", query).fetchone()[0] if hits[_ROWS - 1 :] else len(hits)
        )
        # FTS5 gives no weight to a word that half the rows hold, which in a small project is most words.
        scale = weight * _idf(count, rows) / max(_FTS5_LEAST_IDF, math.log((rows - count + 0.5) / (count + 0.5)))
        for row, score in hits:
            best[row] = max(best.get(row, 0), -score * scale)
    return best


def _idf(count: int, rows: int) -> float:
    return math.log(1 + (rows - count + 0.5) / (count + 0.5))


def _best_passages(
    store: sqlite3.Connection, found: Mapping[str, Mapping[int, float]]
) -> dict[int, list[tuple[float, int]]]:
    """For each file, its passages' scores and ids, the best first."""
    sums: Counter[int] = Counter()
    for scores in found.values():
        sums.update(scores)
    by_file = defaultdict(list)
    for passage, score in sums.most_common(_ROWS):
        first, last = _lines_of_passage(store, passage)
        shortness = min(1, (last - first + 1) / _FULL_PASSAGE_LINES) ** _SHORT_PASSAGE_POWER
        by_file[passage >> PASSAGE_BITS].append((score * shortness, passage))
    return {file: sorted(scored, key=lambda one: (-one[0], one[1])) for file, scored in by_file.items()}


def _lines_of_passage(store: sqlite3.Connection, passage: int) -> tuple[int, int]:
    first, last = store.execute("SELECT line, end_line FROM passages WHERE id = ?", (passage,)).fetchone()
    return first, last


def _definitions(store: sqlite3.Connection, names: Mapping[str, float], bonus: float) -> dict[int, _Definition]:
    """For each file, the most telling of the names that it defines. One that many files define tells less."""
    best: dict[int, _Definition] = {}
    for key, sureness in names.items():
        rows = store.execute("SELECT file, min(line), name FROM symbols WHERE key = ? GROUP BY file", (key,)).fetchall()
        for file, line, name in rows:
            if (score := bonus * sureness / math.sqrt(len(rows))) > best.get(file, (0,))[0]:
                best[file] = _Definition(score, line, name)
    return best


def _shadows(paths: set[str], question: str) -> set[str]:
    def repeating() -> Iterator[str]:
        for path in paths:
            folder, _, name = path.rpartition("/")
            above, slash, own_name = folder.rpartition("/")
            if folder and f"{above}{slash}{name}" in paths and own_name.lower() not in asked:
                yield folder

    asked = set(words_of(question))
    return {folder for folder, count in Counter(repeating()).items() if count >= _SHADOW_FILES}


def _best_line(store: sqlite3.Connection, file: str, passage: int, held: Mapping[str, float]) -> int:
    """The first of the passage's lines that holds most of its words."""
    first, last = _lines_of_passage(store, passage)
    lines = lines_of(text_of(store, file) or "")

    def worth(line: int) -> tuple[float, bool]:
        stems = set(map(stem, words_of(lines[line - 1][:300])))
        return sum(score for word, score in held.items() if stem(word) in stems), bool(stems)

    return max(range(first, last + 1), key=worth)
