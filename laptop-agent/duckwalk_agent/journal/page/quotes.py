"""Ties each claim of a brief to the words in the conversation that it rests on."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from duckwalk.messages import Brief
from duckwalk_mind.language.english import tidy


class Piece(NamedTuple):
    text: str
    claims: tuple[int, ...]
    """The numbers of those that cover it."""
    begins: tuple[int, ...]


def brief_pieces(brief: Brief) -> list[list[Piece]]:
    """For each line."""
    return _pieces(brief.text.splitlines(), {number: claim.text for number, claim in enumerate(brief.claims, 1)})


def heard_pieces(brief: Brief, heard: Sequence[str]) -> list[list[Piece]]:
    """For each turn. A claim's correction has the claim's number, negated."""
    quotes = {number: claim.quote for number, claim in enumerate(brief.claims, 1)}
    return _pieces(heard, quotes | {-number: claim.correction for number, claim in enumerate(brief.claims, 1)})


def _pieces(texts: Sequence[str], phrases: Mapping[int, str]) -> list[list[Piece]]:
    """Each phrase is marked once, where it was last said."""
    unfound = {number: tidy(phrase) for number, phrase in phrases.items() if tidy(phrase)}
    lines = []
    for text in map(tidy, reversed(texts)):
        starts = {number: at for number, phrase in unfound.items() if (at := text.rfind(phrase)) >= 0}
        spans = {number: range(at, at + len(unfound.pop(number))) for number, at in starts.items()}
        edges = sorted({0, len(text), *starts.values(), *(span.stop for span in spans.values())})
        lines.append(
            [
                Piece(
                    text[start:end],
                    tuple(number for number, span in spans.items() if start in span),
                    tuple(number for number, at in starts.items() if at == start),
                )
                for start, end in pairwise(edges)
            ]
        )
    return lines[::-1]
