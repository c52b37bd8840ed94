"""The notes that `eval notes` reads, and the entries that are written from them."""

import time
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from tqdm import tqdm

from duckwalk.errors import DuckWalkError
from duckwalk.json_lines import read_lines
from duckwalk.messages import Entry
from duckwalk_mind.noticing import Noticer

_SHAPE = '{"id": "1", "mission": "...", "said": "...", "noticed": ["a heron"], "hedged": [], "language": "en"}'


class Note(Struct, frozen=True):
    id: str | int
    said: str
    mission: str = ""
    noticed: tuple[str, ...] = ()
    hedged: tuple[str, ...] = ()
    language: str = "en"


class Written(Struct, frozen=True):
    note: Note
    entry: Entry
    took_s: float


def held_out_notes() -> list[Note]:
    return [note for path in sorted(Path(__file__).parent.glob("held-out-*.jsonl")) for note in read_notes(path)]


def read_notes(path: Path) -> list[Note]:
    with path.open("rb") as file:
        return list(read_lines(file, Note, _SHAPE, f" of {path}"))


def write_entries(noticer: Noticer, notes: Sequence[Note], path: Path) -> list[Written]:
    """Those already in the file are reused, and new ones are added to it."""
    have = {one.note: one for one in _read(path)}
    for note in tqdm([note for note in notes if note not in have], unit=" notes", disable=None):
        began = time.perf_counter()
        have[note] = Written(note, noticer.entry(note.mission, note.said), time.perf_counter() - began)
        with path.open("ab") as file:
            file.write(msgspec.json.encode(have[note]) + b"\n")
    return [have[note] for note in notes]


def _read(path: Path) -> list[Written]:
    try:
        return msgspec.json.Decoder(Written).decode_lines(path.read_bytes()) if path.exists() else []
    except msgspec.DecodeError:
        raise DuckWalkError(f"{path} is damaged. Delete it to write the entries again.") from None
