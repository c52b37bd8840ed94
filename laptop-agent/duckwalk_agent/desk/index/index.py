"""An open index, and what can be asked of it. All that it gives out was redacted before it was stored."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.storage.database import migrate
from duckwalk.text import printable
from duckwalk_agent.desk.gate import FOLDER, Gate
from duckwalk_agent.desk.index.search.frames import find_frames
from duckwalk_agent.desk.index.search.ranking import Match, rank
from duckwalk_agent.desk.index.search.terms import Wanted, read_question
from duckwalk_agent.desk.index.source.reading import lines_of
from duckwalk_agent.desk.index.source.symbols import Symbol
from duckwalk_agent.desk.index.store import MIGRATIONS, STORE, Progress, Refresh, digest_of, refresh, text_of
from duckwalk_agent.desk.index.words import symbol_key
from duckwalk_agent.projects.privacy import Privacy

_PARTS = {"index": MIGRATIONS}
_PINNED_FILES = 4
_CALLING_LINES = 7
"""Around the failing line. What they call is likely to be where the fault is."""
_HURRIED_LINES = 100_000
"""Looking for words in more takes over a tenth of a second, so a search in a hurry looks only for names."""
_SHOWN_CHARACTERS = 300
"""Of one line."""


@dataclass(frozen=True)
class Excerpt:
    file: str
    first_line: int
    lines: tuple[str, ...]

    @classmethod
    def around(cls, file: str, text: str, line: int, count: int) -> "Excerpt":
        lines = lines_of(text)
        start = max(0, min(line - 1 - count // 2, len(lines) - count))
        return cls(file, start + 1, tuple(printable(one[:_SHOWN_CHARACTERS]) for one in lines[start : start + count]))

    @property
    def last_line(self) -> int:
        return self.first_line + len(self.lines) - 1

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


@dataclass(frozen=True)
class Todo:
    file: str
    line: int
    text: str


class Index:
    def __init__(self, root: Path, store: sqlite3.Connection, privacy: Privacy) -> None:
        self.root, self._store, self._privacy = root, store, privacy

    def refresh(self, progress: Progress | None = None) -> Refresh:
        """Reads only what has changed."""
        return refresh(self._store, self.root, self._privacy, progress)

    def search(self, question: str, traceback: str = "", limit: int = 8, *, in_a_hurry: bool = False) -> list[Match]:
        """One for each file, the best first. Files that the traceback or the question names lead."""
        lengths = self.files()
        named: dict[str, tuple[int, str]] = {}
        for text, why in ((traceback, "in the traceback"), (question, "in a file that you named")):
            for file, line in find_frames(text, self.root, lengths):
                if len(named) < _PINNED_FILES:
                    named.setdefault(file, (line if line <= lengths[file] else 0, why))  # it may have been cut since
        failing = (self.excerpt(file, line, _CALLING_LINES) for file, (line, _) in named.items() if line)
        wanted = read_question(question, traceback, next((excerpt.text for excerpt in failing if excerpt), ""))
        if in_a_hurry and sum(lengths.values()) > _HURRIED_LINES:
            wanted = Wanted([], wanted.names)
        ranked = {match.file: match for match in rank(self._store, wanted, question, limit + _PINNED_FILES)}
        pinned = [
            Match(file, line or (ranked[file].line if file in ranked else 1), why, pinned=True)
            for file, (line, why) in named.items()
        ]
        matches = [*pinned, *(match for file, match in ranked.items() if file not in named)][:limit]
        return [match._replace(symbol=self._symbol_at(match.file, match.line)) for match in matches]

    def excerpt(self, file: str, line: int, lines: int) -> Excerpt | None:
        """That many lines, with `line` in the middle. None unless the file is in the index."""
        text = text_of(self._store, file)
        return None if text is None else Excerpt.around(file, text, line, lines)

    def files(self) -> dict[str, int]:
        """Each file's path, and how many lines it has."""
        return dict(self._store.execute("SELECT path, lines FROM files WHERE lines NOT NULL"))

    def symbols(self, file: str) -> list[Symbol]:
        query = "SELECT name, owner, kind, line, end_line FROM symbols JOIN files ON file = id WHERE path = ?"
        return [Symbol(*row) for row in self._store.execute(f"{query} ORDER BY line", (file,))]

    def definitions(self, name: str) -> list[tuple[str, Symbol]]:
        """Each with its file."""
        query = "SELECT path, name, owner, kind, line, end_line FROM symbols JOIN files ON file = id"
        rows = self._store.execute(f"{query} WHERE key = ? AND name = ? ORDER BY path, line", (symbol_key(name), name))
        return [(path, Symbol(*symbol)) for path, *symbol in rows]

    def symbol_count(self) -> int:
        return int(self._store.execute("SELECT count(*) FROM symbols").fetchone()[0])

    def todos(self) -> list[Todo]:
        query = "SELECT path, line, text FROM todos JOIN files ON file = id ORDER BY path, line"
        return [Todo(path, line, printable(text)) for path, line, text in self._store.execute(query)]

    def fingerprint(self) -> str:
        """The same for as long as the indexed code is."""
        rows = self._store.execute("SELECT path, digest FROM files WHERE lines NOT NULL ORDER BY path")
        return digest_of(repr(rows.fetchall()).encode())

    def _symbol_at(self, file: str, line: int) -> str:
        around = [one for one in self.symbols(file) if one.line <= line <= one.end_line]
        return around[-1].full_name if around else ""


@contextmanager
def open_index(root: Path, privacy: Privacy, *, write: bool = True, afresh: bool = False) -> Iterator[Index]:
    """Call `refresh` before asking anything. Without `write`, the index is a copy in memory and no file is touched."""
    gate = Gate(root)
    if privacy.excludes(gate.root):
        raise DuckWalkError(
            f"{gate.root} is excluded, so the duck does not read it. See `agent.exclude` in the config."
        )
    if gate.root in (Path.home().resolve(), gate.root.parent):
        raise DuckWalkError(f"{gate.root} is not a project. Change to your project's folder, or give it with -C.")
    if write and afresh:
        gate.remove_store(STORE)
    with closing(gate.open_store(STORE, _PARTS, is_cache=True) if write else _copy(gate, afresh)) as store:
        try:
            yield Index(gate.root, store, privacy)
        except sqlite3.DatabaseError as error:
            if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise
            raise DuckWalkError(f"The index in {gate.root / FOLDER} is damaged. Run `duckwalk index`.") from None


def _copy(gate: Gate, afresh: bool) -> sqlite3.Connection:
    copy = sqlite3.connect(":memory:", isolation_level=None)
    with suppress(DuckWalkError, sqlite3.DatabaseError):  # then it is built from nothing, which only takes longer
        if not afresh and (kept := gate.read_store(STORE, is_cache=True)):
            with closing(kept):
                kept.backup(copy)
    migrate(copy, _PARTS, gate.root / FOLDER / STORE)
    return copy
