"""Picks the lines that explain a failure.

Each line is weighed by patterns.toml, and by how near it is to where the command gave up. The heaviest are taken
with a little of what surrounds them, until the excerpt is full.
"""

import hashlib
import re
from collections import Counter
from functools import cache, lru_cache
from io import BufferedIOBase
from pathlib import Path

from duckwalk.messages import Breadcrumb
from duckwalk.redaction.rules import redact
from duckwalk.settings.toml_files import read_toml
from duckwalk_agent.failures.reading import read_log
from duckwalk_mind.language.clues import read_clues

MAX_CHARACTERS = 1500
GAP = "[...]"
_LINE_CHARACTERS = 220
_HALF_WEIGHT_LINES = 150
_FLOOR = 0.1
"""Of the heaviest line's weight. Below it, a line would only be padding."""
_LAST_LINES, _LAST_LINES_WEIGHT = 4, 3
"""An unknown tool's last words are the best guess."""
_AROUND = {1: 0.45, 2: 0.3, 3: 0.22, 4: 0.15, -1: 0.35, -2: 0.2, -3: 0.12}
"""The share of a line's weight that its neighbours get, by their distance."""

# CI services go on printing long after the command that failed.
_GAVE_UP = re.compile(
    r"^The command .*(?:exited with [1-9]|failed and exited)|^##\[error\]Process completed|exited with [1-9]\d*\.$"
)
_CI_NOISE = re.compile(
    r"^(?:travis_(?:time|fold)|##\[(?:end)?group\]|Done\. Your build|Your build has been stopped)|^\W*(?:\d+%\W*)?$"
)
_MESSAGE_BELOW = re.compile(r"(panicked at \S+:$(?!\nassertion)|^ *error:(?= \|-$)).*\n *(?=\S)", re.MULTILINE)
"""Rust and node put an error's message on the next line, where it would not be taken for the headline."""
_VARIES = re.compile(
    r"(?:/private)?/(?:tmp|var/folders)/\S+|\b(?:0x[\da-f]+|[\da-f-]{12,}|(?=[a-f]*\d)[\da-f]{7,})\b|(?<![\w])\d[\d.:]*(?:[mµn]?s)?"
)


def excerpt(log: BufferedIOBase) -> str:
    """Redacted, and in the log's own order."""
    text = _MESSAGE_BELOW.sub(r"\1 ", read_log(log))
    lines = [line.rstrip() for line in text.split("\n") if not _CI_NOISE.search(line)]
    return _fill(lines, _weights([line.strip().removeprefix("##[error]")[:_LINE_CHARACTERS] for line in lines]))


def signature(text: str) -> str:
    """Equal when an excerpt's failure recurs, whatever its line numbers, values, addresses and times."""
    clues = read_clues(Breadcrumb(error=text))
    return hashlib.sha256(_VARIES.sub("#", f"{clues.test} {clues.headline}").encode()).hexdigest()[:16]


@cache
def _groups() -> list[tuple[float, re.Pattern[str]]]:
    groups = read_toml(Path(__file__).with_name("patterns.toml"))["groups"]
    return [(group["weight"], re.compile("|".join(group["patterns"]))) for group in groups]


def _weights(lines: list[str]) -> list[float]:
    ends = [index for index, line in enumerate(lines) if _GAVE_UP.search(line)] or [len(lines)]
    weigh = cache(lambda shape: next((weight for weight, pattern in _groups() if pattern.search(shape)), 0))
    shapes = [re.sub(r"[1-9]\d*", "1", line) for line in lines]
    seen: Counter[str] = Counter()
    weights = [0.0] * len(lines)
    for index in reversed(range(len(lines))):
        distance = next((end - index for end in ends if end >= index), None)
        own = max(weigh(shapes[index]), _LAST_LINES_WEIGHT * (0 < (distance or 0) <= _LAST_LINES))
        seen[shapes[index]] += 1
        nearness = 0.05 if distance is None else 0.3 + 0.7 / (1 + distance / _HALF_WEIGHT_LINES)
        weights[index] = own * nearness / seen[shapes[index]]
    spread = list(weights)
    for index, weight in enumerate(weights):
        for offset, share in _AROUND.items() if weight else ():
            if 0 <= index + offset < len(lines):
                spread[index + offset] = max(spread[index + offset], weight * share)
    return spread


def _fill(lines: list[str], weights: list[float]) -> str:
    chosen: dict[int, str] = {}
    room, floor = MAX_CHARACTERS, _FLOOR * max(weights, default=0)
    for index in sorted(range(len(lines)), key=lambda index: -weights[index])[:200]:
        if weights[index] <= floor:
            break
        text = _shown("\n".join(line[:20_000] for line in lines[index : index + 2]))
        cost = len(text) + 1 + (len(GAP) + 1) * (not {index - 1, index + 1} & chosen.keys())
        if cost <= room and text not in chosen.values():
            chosen[index], room = text, room - cost
    parts = [f"{GAP}\n" * (index - 1 not in chosen) + chosen[index] for index in sorted(chosen)]
    return "\n".join(parts).removeprefix(f"{GAP}\n")


@lru_cache(maxsize=256)  # a failure recurs, and redaction is most of the cost
def _shown(line_and_next: str) -> str:
    """Redacted before it is cut. The line after it shows whether it is the end of a private key."""
    return re.sub(r"\s{5,}", "    ", redact(line_and_next).partition("\n")[0])[:_LINE_CHARACTERS]
