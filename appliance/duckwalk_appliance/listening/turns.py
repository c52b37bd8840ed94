"""Decides when a turn is over. That depends on the words as well as on the silence."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from duckwalk.sound import HEARING_HZ, Samples
from duckwalk_appliance.listening.phrases import Phrase, PhraseFinder

FINISHED_PAUSE_S = 0.7
OPEN_PAUSE_S = 1.15
"""After a few words, which are often only a way in ("I don't know."), or after words with no full stop."""
_FEW_WORDS = 5
UNFINISHED_PAUSE_S = 3.7
"""A three-second pause is waited out, and the question still begins within four."""
_STEP_SAMPLES = HEARING_HZ // 20

# Recognition ends most things with a full stop, so the last word tells more than the punctuation.
_UNFINISHED = re.compile(
    r"(?:\b(?:and|but|or|because|if|when|which|the|a|an|my|u+[mh]+|erm?|and then|and so|i mean)\W*"
    r"|(?:^|[,.] )(?:so|well|like|then|maybe)\W*|,|\.\.\.|…|-)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class HeardTurn:
    start_s: float
    end_s: float
    text: str


def ending_pause_s(words: str) -> float:
    """The silence that ends a turn with these words."""
    if _UNFINISHED.search(words[-40:]):
        return UNFINISHED_PAUSE_S
    is_finished = words.rstrip("\"'”’)").endswith((".", "?", "!")) and words.count(" ") >= _FEW_WORDS
    return FINISHED_PAUSE_S if is_finished else OPEN_PAUSE_S


def hear_turns(sound: Iterable[Samples], transcribe: Callable[[Samples], str]) -> Iterator[HeardTurn]:
    """The turns in a recording, cut as they would be on a walk."""
    finder = PhraseFinder()
    said: list[HeardTurn] = []
    pause_s = 0.0

    def take(phrases: list[Phrase]) -> None:
        said.extend(
            HeardTurn(phrase.start_s, phrase.end_s, text) for phrase in phrases if (text := transcribe(phrase.samples))
        )

    def turn() -> HeardTurn:
        return HeardTurn(round(said[0].start_s, 2), round(said[-1].end_s, 2), " ".join(part.text for part in said))

    for block in sound:
        for start in range(0, len(block), _STEP_SAMPLES):
            take(phrases := finder.feed(block[start : start + _STEP_SAMPLES]))
            if phrases and said:
                pause_s = ending_pause_s(turn().text)
            if said and finder.silence_s >= pause_s:
                yield turn()
                said.clear()
    take(finder.flush())
    if said:
        yield turn()
