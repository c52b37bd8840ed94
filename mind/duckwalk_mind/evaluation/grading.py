"""The blind sheet that a grader fills in, and the grades that come back.

A grade belongs to an exact text at an exact point of a scenario, and is found by their hash. So a sheet shows no
duck's name, a changed reply is ungraded again, and the grades of a public set hold none of its words.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.text import decode
from duckwalk_mind.evaluation.answers import Answers
from duckwalk_mind.evaluation.cases import Scenario
from duckwalk_mind.evaluation.ducks import SHIPPED, TEMPLATES
from duckwalk_mind.language.clues import read_clues

RUBRIC = Path(__file__).with_name("rubric.md")
SHIPPED_GRADES = Path(__file__).with_name("grades.txt")
_VERDICTS = ("good", "weak", "leak", "first", "second", "tie", "faithful", "invented", "carried", "missed", "unnamed")


def key(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:8]


def blind_pair(scenario: str, index: int, replies: Iterable[str]) -> tuple[str, list[str]]:
    """The pair's key, and its replies in an order that says nothing of who gave them."""
    ordered = sorted(replies, key=lambda reply: key(scenario, index, reply))
    return key(scenario, index, *ordered), ordered


def read_grades(paths: Iterable[Path]) -> dict[str, str]:
    grades = {}
    for path in paths:
        for number, line in enumerate(decode(path.read_bytes()).lower().splitlines(), start=1):
            if not (fields := re.findall(r"\w+", line.partition("#")[0])):
                continue
            if len(fields) != 2 or fields[1] not in _VERDICTS:
                raise DuckWalkError(f"{path}:{number} is no grade. Write a key and one of: {', '.join(_VERDICTS)}.")
            grades[fields[0]] = fields[1]
    return grades


def sheet(scenarios: Sequence[Scenario], answers: Sequence[Answers], grades: Mapping[str, str]) -> str:
    """The rubric, then each scenario that has something left to grade."""
    pages = []
    for scenario in scenarios:
        by_duck = {one.duck: one for one in answers if one.scenario == scenario.id}
        lines = [(name, text) for name, text in _page(scenario, by_duck) if name not in grades]
        if any(name for name, _ in lines):
            pages.append("\n".join(f"    [{name}] {text}" if name else text for name, text in lines))
    return "\n\n".join([RUBRIC.read_text(encoding="utf-8"), *pages]) + "\n" if pages else ""


def _page(scenario: Scenario, by_duck: Mapping[str, Answers]) -> Iterator[tuple[str, str]]:
    clues = read_clues(scenario.breadcrumb)
    yield "", f"## {scenario.id}\nTrue fix: {scenario.fix}"
    yield "", f"Last error: {clues.headline or '-'}\nTouched: {clues.touched or '-'}"
    for index, turn in enumerate(scenario.turns):
        if turn.heard:
            yield "", f"WALKER: {turn.heard}"
        if not turn.reply:
            continue
        replies = {duck: one.replies[index].reply for duck, one in by_duck.items() if index in one.replies}
        yield from sorted({(key(scenario.id, index, text), f"reply: {_shown(text)}") for text in replies.values()})
        if len(pair := {replies[duck] for duck in (SHIPPED, TEMPLATES) if duck in replies}) == 2:
            name, (first, second) = blind_pair(scenario.id, index, pair)
            yield name, f"pair: FIRST {_shown(first)} SECOND {_shown(second)}"
        yield "", f"DUCK, AS SCRIPTED: {_shown(turn.reply)}"
    if SHIPPED in by_duck and (brief := by_duck[SHIPPED].brief):
        yield key(scenario.id, "brief", brief), f"brief: {_shown(brief)}"
        yield key(scenario.id, "step", brief), f"step: {_shown(brief)}"


def _shown(text: str) -> str:
    return " ".join(text.split()) or "(silence)"
