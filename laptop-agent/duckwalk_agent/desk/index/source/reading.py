"""Turns a file's bytes into what the index keeps of it. Nothing that redaction takes out is left in any part."""

import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from duckwalk.text import decode
from duckwalk_agent.desk.index.source.redacting import redact_source
from duckwalk_agent.desk.index.source.symbols import Symbol, find_symbols, parse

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
    lines: int
    symbols: list[Symbol]
    passages: list[Passage]
    todos: list[tuple[int, str]]


def read_sources(contents: Mapping[str, bytes | None]) -> Iterator[Source | None]:
    """In the same order. None for one that is minified, or has no content. Parsing runs ahead on another core."""
    texts = {
        file: text
        for file, content in contents.items()
        if content is not None and not is_minified(text := decode(content))
    }
    with ThreadPoolExecutor(1) as beside:
        trees = {file: beside.submit(parse, file, text) for file, text in texts.items()}
        redacted = {file: redact_source(text) for file, text in texts.items()}
        for file in contents:
            if file not in redacted:
                yield None
                continue
            text = redacted[file]
            symbols = find_symbols(file, tree) if (tree := trees.pop(file).result()) else []
            if text != texts[file]:  # a secret can be a name, to a parser
                symbols = [symbol for symbol in symbols if symbol.name in text and symbol.owner in text]
            lines = lines_of(text)
            yield Source(text, len(lines), symbols, list(_passages(lines, symbols)), list(_todos(text, lines)))


def is_minified(text: str) -> bool:
    return len(text) > max(_SMALL_FILE, MAX_MEAN_LINE * (text.count("\n") + 1))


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


def _todos(text: str, lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    marks = [mark for mark in _TODO_MARKS if mark in text]
    for number in sorted({number for mark in marks for number, line in enumerate(lines) if mark in line}):
        if todo := _TODO.search(lines[number]):
            yield number + 1, todo[1].removesuffix("*/").removesuffix("-->").strip()
