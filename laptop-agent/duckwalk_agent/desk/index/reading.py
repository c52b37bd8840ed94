"""Turns a file's bytes into what the index keeps of it. The text is redacted before anything is taken from it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from duckwalk.redaction import redact_source
from duckwalk.text import decode
from duckwalk_agent.desk.index.symbols import Symbol, find_symbols

MAX_MEAN_LINE = 500
"""Characters. A file whose lines are longer on average is minified, or is data."""
_SMALL_FILE = 5000
"""Characters. A note with a paragraph on each line is not minified."""
_PASSAGE_LINES = 40
_LEAD_IN = ("#", "//", "/*", "*", "@", "[")
"""A comment, decorator or attribute belongs with the definition below it."""
_TODO_MARKS = ("TODO", "FIXME", "XXX", "HACK")
_TODO = re.compile(rf"(?:^|#|//|/\*|\*|--|;|%|\"\"\"|- )\s{{0,80}}((?:{'|'.join(_TODO_MARKS)})\b.{{0,200}})")


class Passage(NamedTuple):
    line: int
    end_line: int
    symbol: str


class Source(NamedTuple):
    text: str
    symbols: list[Symbol]
    passages: list[Passage]
    todos: list[tuple[int, str]]


def read_source(file: str, content: bytes) -> Source | None:
    """None if it is minified."""
    text = decode(content)
    if len(text) > max(_SMALL_FILE, MAX_MEAN_LINE * (text.count("\n") + 1)):
        return None
    text = redact_source(text)
    lines, symbols = lines_of(text), find_symbols(file, text)
    todos = list(_todos(lines)) if any(mark in text for mark in _TODO_MARKS) else []
    return Source(text, symbols, list(_passages(lines, symbols)), todos)


def lines_of(text: str) -> list[str]:
    """As an editor numbers them: `splitlines` also breaks at a form feed."""
    return text.removesuffix("\n").split("\n")


def _passages(lines: Sequence[str], symbols: Sequence[Symbol]) -> Iterator[Passage]:
    """Every line is in one passage. Each definition begins one, and a long stretch is cut into equal parts."""
    names = {1: ""}
    for symbol in symbols:
        if symbol.kind != "value":
            first = min(symbol.line, len(lines))
            while first > 1 and lines[first - 2].lstrip().startswith(_LEAD_IN):
                first -= 1
            names[first] = symbol.full_name
            names.setdefault(symbol.end_line + 1, symbol.owner)
    starts = sorted(line for line in names if line <= len(lines))
    for start, stop in zip(starts, [*starts[1:], len(lines) + 1], strict=True):
        if any(map(str.strip, lines[start - 1 : stop - 1])):
            parts = -((start - stop) // _PASSAGE_LINES)
            size = -((start - stop) // parts)
            yield from (Passage(line, min(line + size, stop) - 1, names[start]) for line in range(start, stop, size))


def _todos(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, start=1):
        if ("TODO" in line or "FIXME" in line or "XXX" in line or "HACK" in line) and (todo := _TODO.search(line)):
            yield number, todo[1].removesuffix("*/").removesuffix("-->").strip()
