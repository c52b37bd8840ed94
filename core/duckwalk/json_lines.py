"""One JSON object a line, in and out, for the `try` stages and the evaluations."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from duckwalk.errors import DuckWalkError
from duckwalk.text import decode, encoding_of

MAX_LINE_CHARACTERS = 4_000_000

Line = TypeVar("Line")


def print_json(value: object) -> None:
    print(json.dumps(msgspec.to_builtins(value)))


def read_rows(path: Path) -> list[Any]:
    return [json.loads(line) for line in decode(path.read_bytes()).split("\n") if line.strip()]


def answer_each(shape: type[Line], answer: Callable[[Line], object], example: str) -> None:
    """Prints the answer to each line of standard input as it arrives, and stops at the first bad line."""
    for request in read_lines(io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False)), shape, example):
        print_json(answer(request))


def read_lines(stream: io.BufferedReader, shape: type[Line], example: str, where: str = "") -> Iterator[Line]:
    text = io.TextIOWrapper(stream, encoding=encoding_of(stream.peek(4)), errors="replace")
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), ""), start=1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise DuckWalkError(f"Line {number}{where} is over {MAX_LINE_CHARACTERS:,} characters. Shorten it.")
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            yield msgspec.convert(json.loads(line, object_pairs_hook=_lower_keys), shape, strict=False)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            raise DuckWalkError(
                f"Cannot read line {number}{where}: {cause}. Each line should be like {example}"
            ) from None


def _lower_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in pairs}
