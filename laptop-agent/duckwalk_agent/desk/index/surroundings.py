"""The code around a failure, for the breadcrumb.

The agent calls this, so it loads no parser and writes nothing: it asks an index that is there already, as it stands,
and takes the lines from the files as they are now.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.text import decode
from duckwalk_agent.desk.gate import Gate
from duckwalk_agent.desk.index.index import Excerpt, Index
from duckwalk_agent.desk.index.listing import list_files
from duckwalk_agent.desk.index.search.frames import find_frames, mentioned_names
from duckwalk_agent.desk.index.source.reading import is_minified, lines_of
from duckwalk_agent.desk.index.source.redacting import redact_source
from duckwalk_agent.desk.index.store import STORE
from duckwalk_agent.projects.privacy import Privacy
from duckwalk_agent.projects.repository import read_text

MAX_CHARACTERS = 4000
_FILES = 2
_LINES = 20


def code_around(root: Path, privacy: Privacy, failure: str, left_off: tuple[str, int]) -> str:
    """From the first two of: the failing line, what the index finds for the failure, a caller, where you left off."""
    if not failure:
        return ""
    found = _from_index(root, privacy, failure)
    others = [file for file in (left_off[0], *(excerpt.file for excerpt in found)) if file]
    files = list_files(root, privacy, named=mentioned_names(failure) | {Path(file).name for file in others})
    frames = [(file, line, "") for file, line in find_frames(failure, root, files) if line]
    places = [*frames[:1], *((one.file, one.first_line, one.text) for one in found), *frames[1:], (*left_off, "")]
    excerpts: dict[str, Excerpt] = {}
    for file, line, wording in places:
        is_wanted = len(excerpts) < _FILES and file in files and file not in excerpts
        if is_wanted and (excerpt := _excerpt(root, file, line, wording)):
            excerpts[file] = excerpt
    shown = "\n".join(f"{one.file}:{one.first_line}-{one.last_line}\n{one.text}\n" for one in excerpts.values())
    return shown[:MAX_CHARACTERS].rpartition("\n")[0]


def _from_index(root: Path, privacy: Privacy, failure: str) -> list[Excerpt]:
    """The one line that matches best outside the traceback, if there is an index."""
    with suppress(DuckWalkError, OSError, sqlite3.Error):  # a breadcrumb must not wait for an index, or fail with it
        if store := Gate(root).read_store(STORE, is_cache=True):
            with closing(store):
                store.execute("PRAGMA busy_timeout=0")
                index = Index(root, store, privacy)
                best = [one for one in index.search("", failure, in_a_hurry=True) if not one.pinned]
                return [excerpt for one in best[:1] if (excerpt := index.excerpt(one.file, one.line, 1))]
    return []


def _excerpt(root: Path, file: str, line: int, wording: str) -> Excerpt | None:
    """`wording` is how the line read when it was indexed. It may have moved since."""
    text = decode(read_text(root / file) or b"")
    if not text.strip() or is_minified(text):
        return None
    text = redact_source(text)
    same = (number for number, one in enumerate(lines_of(text), start=1) if wording and one == wording)
    return Excerpt.around(file, text, min(same, key=lambda number: abs(number - line), default=line), _LINES)
