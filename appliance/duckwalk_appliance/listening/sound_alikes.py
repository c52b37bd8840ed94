"""Puts a breadcrumb's name in the place of words that sound just like it: "Newtech's guard" was "mutex guard"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from duckwalk_appliance.speaking.pronunciation import load_lines, pronounce
from duckwalk_mind.language.classifier import learnt_words
from duckwalk_mind.language.english import words
from duckwalk_models.engines.voice.phonemes import phonemes

_FAMILIES = ("iɪᵻejy", "ɛæa", "əɐʌɚɜ", "ɑɒɔoʊuw", "pb", "tdɾʔ", "kɡ", "fvθð", "sz", "ʃʒ", "mnŋ", "ɹl")
_FAMILY = str.maketrans({sound: family[0] for family in _FAMILIES for sound in family})
_VOWELS = set("".join(_FAMILIES[:4]))
_SAME_FAMILY, _OTHER_VOWEL, _MISSING = 0.3, 0.5, 0.7
"""What each difference costs, where an unrelated sound costs 1."""
_NEAR, _NEAR_FOR_EVERYDAY_WORDS = 0.24, 0
"""Cost for each sound of the name. Everyday words were probably meant, so they must sound the very same."""
_LEAST_SOUNDS, _MOST_WORDS = 6, 6
_WORD = re.compile(r"[A-Za-z]+(?:'[A-Za-z]+)?")
_NEGATION = re.compile(r"(?i)no|not|never|cannot|\w+n't")


def with_names(text: str, names: Sequence[str]) -> str:
    spoken = list(_WORD.finditer(text))
    taken: list[tuple[int, int, str]] = []
    for _, start, end, name in sorted(_matches(text, spoken, tuple(names))):
        if not any(start < other_end and other_start < end for other_start, other_end, _ in taken):
            taken.append((start, end, name))
    for start, end, name in sorted(taken, reverse=True):
        if _letters(text[start:end]) != _letters(name):
            text = text[:start] + (name.capitalize() if start == 0 else name) + text[end:]
    return text


def _matches(text: str, spoken: list[re.Match[str]], names: tuple[str, ...]) -> Iterator[tuple[float, int, int, str]]:
    by_pair, written = _index(names), f" {' '.join(names)} "
    everyday = learnt_words("everyday-words")
    for first in range(len(spoken) * bool(by_pair)):
        sounds, is_everyday = "", True
        for last in spoken[first : first + _MOST_WORDS]:
            start, end, word = spoken[first].start(), last.end(), last[0].lower()
            if re.search(r"[\d?!]", text[start:end]) or (_NEGATION.fullmatch(word) and f" {word} " not in written):
                break
            sounds += phonemes(last[0])
            is_everyday &= word in everyday or f" {word} " in written
            shared = Counter(entry for pair in _pairs(sounds) for entry in by_pair.get(pair, ()))
            for (name, its_sounds), count in shared.items():
                if _letters(text[start:end]) == _letters(name):
                    yield -len(name), start, end, name
                elif 3 * count >= len(its_sounds) and abs(len(sounds) - len(its_sounds)) <= len(its_sounds) / 4:
                    cost = _distance(sounds, its_sounds) / len(its_sounds)
                    if cost <= (_NEAR_FOR_EVERYDAY_WORDS if is_everyday else _NEAR):
                        yield cost, start, end, name


@lru_cache(maxsize=1)
def _index(names: tuple[str, ...]) -> dict[tuple[str, str], list[tuple[str, str]]]:
    """Each name with its sounds, under every pair of neighbouring sounds in it."""
    lines, by_pair = load_lines(None), defaultdict(list)
    for name in names:
        plain = " ".join(words(name))
        for sounds in {"".join(map(phonemes, way.split())) for way in (plain, pronounce(plain, lines))}:
            for pair in _pairs(sounds) if len(sounds) >= _LEAST_SOUNDS else ():
                by_pair[pair].append((name, sounds))
    return by_pair


def _pairs(sounds: str) -> set[tuple[str, str]]:
    return set(pairwise(sounds.translate(_FAMILY)))


def _letters(text: str) -> str:
    return re.sub(r"[\s_,.-]", "", text).lower()


def _distance(heard: str, meant: str) -> float:
    row = [place * _MISSING for place in range(len(meant) + 1)]
    for sound in heard:
        above, row = row, [row[0] + _MISSING]
        for place, other in enumerate(meant):
            row.append(min(above[place + 1] + _MISSING, row[-1] + _MISSING, above[place] + _cost(sound, other)))
    return row[-1]


@lru_cache(maxsize=4096)
def _cost(sound: str, other: str) -> float:
    if sound.translate(_FAMILY) == other.translate(_FAMILY):
        return _SAME_FAMILY * (sound != other)
    return _OTHER_VOWEL if {sound, other} <= _VOWELS else 1
