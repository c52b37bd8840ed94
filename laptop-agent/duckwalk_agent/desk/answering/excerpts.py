"""The code that goes with a question, within a budget of tokens."""

import re
from collections.abc import Sequence

from duckwalk_agent.desk.hunting.findings import Place
from duckwalk_agent.desk.index import Excerpt, Index

LINES_AT_DEPTH = {1: 30, 2: 80, 3: 150}
MAX_TOKENS = 5000
"""Of a whole prompt."""
_LEAST_LINES = 5
_SHRINK = 0.85
_PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}| {2,16}|[^ ]")


def estimate_tokens(text: str) -> int:
    """Each model cuts text its own way, so this errs high. Outside ASCII, a byte may be a token."""
    return len(_PIECE.findall(text)) + len(text.encode(errors="replace")) - len(text)


def listing(excerpt: Excerpt) -> str:
    numbered = (f"{number} {line}" for number, line in enumerate(excerpt.lines, excerpt.first_line))
    return "\n".join([f"FILE {excerpt.file}", *numbered])


def gather(index: Index, places: Sequence[Place], depth: int, tokens: int) -> list[Excerpt]:
    """One for each file, around its best place. Where room is short, the less likely files get less."""
    excerpts: dict[str, Excerpt] = {}
    for place in places:
        lines = LINES_AT_DEPTH[depth]
        while place.file not in excerpts and lines >= _LEAST_LINES:
            excerpt = index.excerpt(place.file, place.line, lines)
            if excerpt and (cost := estimate_tokens(listing(excerpt)) + 1) <= tokens:
                excerpts[place.file], tokens = excerpt, tokens - cost
            lines = int(lines * _SHRINK)
    return list(excerpts.values())
