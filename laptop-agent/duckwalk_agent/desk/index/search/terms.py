"""What to look for: the words and phrases of a question and of a failure, and the names that they mention."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from duckwalk.messages import Breadcrumb
from duckwalk.settings.toml_files import Table, read_toml
from duckwalk_agent.desk.index.words import symbol_key, words_of
from duckwalk_mind.language.clues import read_clues
from duckwalk_mind.language.english import stem

# Weights, beside a word of the question itself. Those for kindred words and phrases were tuned on practice.toml.
_KINDRED = 0.6
_PHRASE = 0.4
_OF_THE_FAILURE = 0.5
_SPELLED_OUT = 0.2
"""For "page count" as a mention of `page_count`."""
_SHORTEST_PREFIX = 4
_MAX_WORDS = 40
_MAX_NAMES = 60
_MAX_CHARACTERS = 20_000
_CALLED = re.compile(r"\b([^\W\d]\w{1,80})\(")
_CODE_LIKE = re.compile(r"\b(?:\w{1,80}(?:_|(?<=[a-z])[A-Z])\w{1,80}|(?<=[`.])\w{2,80}|(?<=\w )[A-Z]\w{2,80})")


class Term(NamedTuple):
    text: str
    ways: dict[str, float]
    """Each FTS5 query that counts as the term, and for how much. They hold only letters and digits, in quotes."""


@dataclass(frozen=True)
class Wanted:
    terms: list[Term]
    names: dict[str, float]
    """Keys of the symbols that may be meant, and how surely."""


def read_question(question: str, failure: str, calling: str) -> Wanted:
    """`calling` is the code in which the failure happened."""
    question = question[:_MAX_CHARACTERS]
    clues = read_clues(Breadcrumb(error=failure)) if failure else read_clues(None)
    told = " ".join([clues.headline, clues.test.removeprefix("test")])
    terms = {term.text: term for term in (*_terms(told, _OF_THE_FAILURE), *_terms(question, 1))}
    names = {
        **dict.fromkeys(map("".join, pairwise(words_of(question)[:_MAX_WORDS])), _SPELLED_OUT),
        **dict.fromkeys(_keys(_CALLED, f"{calling}\n{failure[-_MAX_CHARACTERS:]}"), _OF_THE_FAILURE),
        **dict.fromkeys([*_keys(_CALLED, question), *_keys(_CODE_LIKE, question)], 1.0),
    }
    return Wanted(list(terms.values()), names)


def standing(file: str, question: str) -> float:
    """Less than 1 for tests, documents and other people's code, which repeat the words of the code that is wanted."""
    asked = set(map(stem, words_of(question[:_MAX_CHARACTERS])))
    kinds = (kind for kind in _vocabulary()["lesser"] if re.search(kind["path"], file, re.IGNORECASE))
    return min((kind["weight"] for kind in kinds if asked.isdisjoint(map(stem, kind["unless"].split()))), default=1.0)


def _keys(pattern: re.Pattern[str], text: str) -> list[str]:
    return list(dict.fromkeys(map(symbol_key, pattern.findall(text))))[:_MAX_NAMES]


def _terms(text: str, weight: float) -> Iterator[Term]:
    small, words = _vocabulary()["small"].split(), words_of(text)
    for word in [word for word in dict.fromkeys(words) if word not in small][:_MAX_WORDS]:
        american = word
        for british, spelling in _vocabulary()["spellings"]:
            american = re.sub(british, spelling, american)
        kindred = [f'"{other}"' for other in _groups().get(stem(word), ())]
        kindred += [f'"{american}"*'] * (len(stem(american)) >= _SHORTEST_PREFIX)
        yield Term(word, dict.fromkeys(kindred, weight * _KINDRED) | {f'"{word}"': weight, f'"{american}"': weight})
    for first, second in pairwise(words[:_MAX_WORDS]):
        if first not in small or second not in small:
            yield Term(f"{first} {second}", {f'"{first} {second}"': weight * _PHRASE})


@cache
def _vocabulary() -> Table:
    return read_toml(Path(__file__).with_name("vocabulary.toml"))


@cache
def _groups() -> dict[str, list[str]]:
    kindred: dict[str, list[str]] = defaultdict(list)
    for group in map(str.split, _vocabulary()["groups"]):
        for word in group:
            kindred[stem(word)] += group
    return dict(kindred)
