"""Redacts a whole source file by the rules of `duckwalk.redaction.rules`, but dozens of times faster.

One pass finds the hints of every pattern, and each pattern then sees only the lines that hold its own.
"""

import re
import string
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from duckwalk.redaction.known_secrets import known_secrets
from duckwalk.redaction.rules import Rule, hide_spans, rules
from duckwalk.settings.toml_files import read_toml

_NEAR = 80
"""Characters. No pattern that crosses a line's end reaches further, nor does `known_secrets`."""
_NAMES = "names"
_KEY_BODY = "key_lines"
"""This pattern's hint is a run of `_KEY_BODY_RUN` of a key's characters."""
_KEY_BODY_RUN = 60
_KEY_CHARACTERS = f"{string.ascii_letters}{string.digits}_+/=-?".encode()
"""What is not ASCII has become `?` by then."""
_MASK = bytes(ord("x" if byte in _KEY_CHARACTERS else " ") for byte in range(256))
_RUN = re.compile(b"x" * 20 + b"x*")
"""Long enough for `known_secrets` to look at. Spelled out, since `re` is quickest at finding a fixed beginning."""
_DIGIT = re.compile(r"\d")
_LOOKALIKES = (("İ", "i"), ("ı", "i"), ("ſ", "s"), ("\u212a", "k"))
"""To a pattern that ignores case, these are the same letters."""

Span = tuple[int, int]


class _Hints(NamedTuple):
    finder: BytesAhoCorasick
    owners: list[str]
    """For each hint, the pattern that it is for."""
    hinted: frozenset[str]
    near: frozenset[str]


def redact_source(text: str) -> str:
    """Every line keeps its number: a private key leaves its line ends behind."""
    found, runs = _scan(text)
    for rule in rules():
        if (spans := _where(rule, text, found)) and (redacted := _apply(rule, text, spans)) != text:
            text = redacted
            found, runs = _scan(text)
    candidates = [edge for run in runs if _DIGIT.search(text, *run) for edge in run]
    secrets = (
        (start + left, start + right)
        for start, end in _lines_around(text, candidates, _NEAR)
        for left, right in known_secrets(text[start:end])
    )
    return hide_spans(text, secrets)


def load_rules() -> None:
    """Imports detect-secrets and compiles every pattern, which the first file would otherwise wait for."""
    redact_source("long_enough_to_be_a_key_1")


def _scan(text: str) -> tuple[dict[str, list[int]], list[Span]]:
    """Where each pattern's hints are, and the long runs of a key's characters."""
    if not text.isascii():
        for odd, plain in _LOOKALIKES:
            text = text.replace(odd, plain)
    lowered, hints = text.encode("ascii", "replace").lower(), _hints()
    found = defaultdict(list)
    for hint, start, _ in hints.finder.find_matches_as_indexes(lowered, overlapping=True):
        found[hints.owners[hint]].append(start)
    runs = [run.span() for run in _RUN.finditer(lowered.translate(_MASK))]
    found[_KEY_BODY] = [start for start, end in runs if end - start >= _KEY_BODY_RUN]
    return dict(found), runs


def _where(rule: Rule, text: str, found: dict[str, list[int]]) -> list[Span]:
    """Stretches of whole lines, outside which the rule cannot match."""
    hints = _hints()
    needed = [_NAMES] * rule.has_secret_name + [rule.name] * (rule.name in hints.hinted)
    if not needed:
        return [(0, len(text))]
    if not all(map(found.get, needed)):
        return []
    if rule.name in hints.near:
        return _lines_around(text, found[rule.name], _NEAR)
    rarest, *others = sorted((found[name] for name in needed), key=len)
    spans = _lines_around(text, rarest, 0)
    for places in map(sorted, others):
        spans = [(start, end) for start, end in spans if bisect_left(places, start) < bisect_left(places, end)]
    return spans


def _lines_around(text: str, places: Iterable[int], margin: int) -> list[Span]:
    spans: list[Span] = []
    for place in sorted(places):
        reached = spans[-1][1] if spans else -1
        if place + margin >= reached:
            start = text.rfind("\n", 0, max(0, place - margin)) + 1
            end = text.find("\n", place + margin) % (len(text) + 1)  # the text's end, if there is none
            spans.append((spans.pop()[0] if start <= reached else start, end))
    return spans


def _apply(rule: Rule, text: str, spans: list[Span]) -> str:
    pieces, reached = [], 0
    for span in spans:
        for match in rule.pattern.finditer(text, *span):
            hidden = rule.hide(match)
            pieces += [text[reached : match.start()], hidden, "\n" * (match[0].count("\n") - hidden.count("\n"))]
            reached = match.end()
    return "".join([*pieces, text[reached:]])


@cache
def _hints() -> _Hints:
    table = read_toml(Path(__file__).with_name("secret_hints.toml"))
    lists = {_NAMES: table[_NAMES], **table["line"], **table["near"]}
    owners, hints = zip(*((owner, hint.encode()) for owner, hints in lists.items() for hint in hints), strict=True)
    finder = BytesAhoCorasick(hints, implementation=Implementation.DFA)
    return _Hints(finder, list(owners), frozenset([*lists, _KEY_BODY]), frozenset(table["near"]))
