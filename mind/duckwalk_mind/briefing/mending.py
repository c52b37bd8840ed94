"""Mends what recognition made of the breadcrumb's names: "evict oldest" is evictOldest, and "cash" is cache."""

import re
from difflib import SequenceMatcher

from duckwalk_mind.language.clues import Clues
from duckwalk_mind.language.english import English, words

_MAX_WORDS = 7
_LIKENESS = 0.8
_SAME_SOUND = (
    ("ph", "f"),
    ("ck", "k"),
    ("c(?=[eiy])|z", "s"),
    ("c|q", "k"),
    ("(?<=.)[aeiouyhw]", ""),
    (r"(.)\1+", r"\1"),
)


class Mender:
    def __init__(self, clues: Clues, english: English) -> None:
        self._english = english
        self._written = set(words(clues.text))
        self._names = {"".join(parts): name for name in clues.identifiers[::-1] if len(parts := words(name)) > 1}
        self._by_sound = {_sound(letters): letters for letters in self._names}

    def mend(self, text: str) -> str:
        pieces = re.split(r"((?<![\w.'])[A-Za-z]+(?![\w']|\.\w))", text)  # the words are at the odd places
        for index in range(1, len(pieces), 2):
            meant = self._english.homophones.get(pieces[index].lower())
            if meant in self._written and pieces[index].lower() not in self._written and len(meant) > 2:
                pieces[index] = meant
        for index in range(1, len(pieces), 2):
            for end in range(min(index + 2 * _MAX_WORDS - 1, len(pieces) - 1), index + 1, -2):
                if all(gap in (" ", "-") for gap in pieces[index + 1 : end - 1 : 2]) and (
                    name := self._name(pieces[index:end:2])
                ):
                    pieces[index:end] = [name] + [""] * (end - index - 1)
                    break
        return "".join(pieces)

    def _name(self, spoken: list[str]) -> str | None:
        heard = [word.lower() for word in spoken if word.lower() != "underscore"]
        if len(heard) < 2 or not all(heard) or "underscore" in (spoken[0], spoken[-1]):
            return None
        if any(self._english.negation.fullmatch(word) or self._english.hedge.fullmatch(word) for word in heard):
            return None
        if (letters := "".join(heard)) in self._names:
            # "is valid" and "to do" are far more often just English.
            return None if heard[0] in ("is", "has", "to", "in", "on", "the", "a") else self._names[letters]
        if {heard[0], heard[-1]} & (self._english.small - {"get"}) or all(word in self._written for word in heard):
            return None
        meant = "".join(self._english.homophones.get(word, word) for word in heard)
        near = meant if meant in self._names else self._by_sound.get(_sound(letters), "")
        return (
            self._names[near]
            if near and (near == meant or SequenceMatcher(None, letters, near).ratio() >= _LIKENESS)
            else None
        )


def _sound(letters: str) -> str:
    for pattern, same in _SAME_SOUND:
        letters = re.sub(pattern, same, letters)
    return letters
