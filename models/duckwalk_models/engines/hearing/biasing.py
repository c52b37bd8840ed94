"""Leans a recogniser towards the names that it was told to expect, as it spells them out piece by piece."""

import re
from collections.abc import Sequence

_PER_LETTER = 0.6
"""In nats. Enough for "cache" to beat "cash", and too little to write a name into sound that is unlike it."""
_LONGEST_NAME = 60
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


class Bias:
    """Case, spaces and underscores do not count: "Username" spells user_name."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = {"".join(_WORD.findall(name)).lower()[:_LONGEST_NAME] for name in names} - {""}
        self._beginnings = {name[:length] for name in self._names for length in range(1, len(name))}

    def __bool__(self) -> bool:
        return bool(self._names)

    def bonus(self, text: str, is_whole: bool) -> float:
        """For each name in the text, and for one that it may be in the middle of. A false start gives its own back."""
        words = [word.lower() for word in _WORD.findall(text)]
        letters = start = 0
        while start < len(words):
            spelt, best, reached = "", 0, start + 1
            for end in range(start, len(words)):
                spelt += words[end]
                is_beginning = spelt in self._beginnings
                if spelt in self._names or (is_beginning and end == len(words) - 1 and not is_whole):
                    best, reached = len(spelt), end + 1
                if not is_beginning:
                    break
            letters, start = letters + best, reached
        return letters * _PER_LETTER
