"""Puts one question to several models, one after another, and lays their answers side by side."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace as changed

from duckwalk.errors import DuckWalkError
from duckwalk.text import counted
from duckwalk_agent.desk.answering.duck import DeskDuck
from duckwalk_agent.desk.answering.reading import Shown
from duckwalk_agent.desk.screen import Style, busy, styled, width, wrapped
from duckwalk_agent.desk.visit import Visit
from duckwalk_models.engines.loading import Engines
from duckwalk_models.engines.protocols import Metered, Usage

_LEAST_COLUMN = 24
_GUTTER = 3


class Entry(Struct, frozen=True):
    model: str
    question: str | None
    """None if it failed, or if the guard passed none of its tries."""
    place: str | None
    cause: str | None
    blocked: tuple[str, ...]
    error: str | None
    tokens_in: int
    tokens_out: int
    seconds: float
    """Not counting the time to load it."""


def contenders(
    engines: Engines, names: Sequence[str], allow_remote: bool, timeout_s: float | None
) -> dict[str, Engines]:
    """Each is looked up before any is asked, so that a slip in the last does not waste the first."""
    chosen, remote = {}, allow_remote or engines.config.allow_remote_server
    for name in map(str.strip, names):
        if not name:
            raise DuckWalkError("-w needs a model. `duckwalk models list` has some.")
        model = str(Path(name).absolute()) if Path(name).is_file() else name
        config = changed(engines.config, model=model, server_model="", allow_remote_server=remote)
        chosen[name] = replace(engines, config=config, server_timeout_s=timeout_s or engines.server_timeout_s)
        chosen[name].find_language()
    return chosen


def entries(visit: Visit, look: Shown, chosen: Mapping[str, Engines], explain: bool) -> Iterator[Entry]:
    """One model is in memory at a time."""
    for name, engines in chosen.items():
        with busy(f"asking {name}"):
            yield _entry(name, visit.duck_with(engines), look, explain)


def _entry(name: str, duck: DeskDuck, look: Shown, explain: bool) -> Entry:
    usage = duck.model.usage if isinstance(duck.model, Metered) else Usage()
    began = time.perf_counter()
    reply = duck.opening(look, explain, insist=True)
    turn, place = reply.turn, reply.place
    return Entry(
        model=name,
        question=turn.reply if turn.source != "prepared" else None,
        place=f"{place.file}:{place.line}" if place else None,
        cause=reply.cause or None,
        blocked=turn.blocked,
        error=turn.fallback or None,
        tokens_in=usage.read,
        tokens_out=usage.written,
        seconds=round(time.perf_counter() - began, 2),
    )


def show_side_by_side(answers: Sequence[Entry]) -> None:
    """As many abreast as fit, and the rest below them."""
    abreast = min(len(answers), max(1, (width() + _GUTTER) // (_LEAST_COLUMN + _GUTTER)))
    columns = (width() + _GUTTER) // abreast - _GUTTER
    for start in range(0, len(answers), abreast):
        print()
        cells = [_cells(entry, columns) for entry in answers[start : start + abreast]]
        for row in zip(*cells, strict=True):
            for parts in zip_longest(*(wrapped(text, columns) for text, _ in row), fillvalue=""):
                print(styled((" " * _GUTTER).join(part.ljust(columns) for part in parts).rstrip(), row[0][1]))


def _cells(entry: Entry, columns: int) -> list[tuple[str, Style]]:
    silence = f"Failed: {entry.error}" if entry.error else "No question passed."
    stopped = ", ".join(dict.fromkeys(entry.blocked)).replace("_", " ")
    return [
        (entry.model, Style.BOLD),
        ("─" * columns, Style.DIM),
        (entry.question or silence, Style.PLAIN),
        (f"Look at {entry.place}" if entry.place else "", Style.PLACE),
        (f"Cause: {entry.cause}" if entry.cause else "", Style.PLAIN),
        ("─" * columns, Style.DIM),
        (f"{entry.tokens_in:,} tokens in, {entry.tokens_out:,} out", Style.DIM),
        (f"{entry.seconds:.1f} s", Style.DIM),
        (f"{counted(len(entry.blocked), 'question')} stopped: {stopped}" if stopped else "", Style.DIM),
    ]
