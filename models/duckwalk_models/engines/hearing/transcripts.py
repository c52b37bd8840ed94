"""What every recogniser's text needs before it can be taken for what was said."""

import re

from duckwalk.sound import HEARING_HZ, Samples

_TOKENS_PER_S = 8
"""Twice a fast talker, so that only a loop is cut off."""

_CAPTION = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|\*[^*]*\*|[♪♫]+|>>|^\s*-")
_LOOP = re.compile(r"\b([^\W\d].{0,120}?)(?:[\s,.!?-]+\1\b){2,}|\b(\w+(?:\W+\w+){3,30}?)(?:\W+\2\b)+", re.IGNORECASE)
_SUBTITLE = re.compile(
    r"(?:thanks?(?: you)? for watching|please subscribe|subtitles by[^.!]*)[.!]*|^\W*you\W*$", re.IGNORECASE
)


def most_tokens(samples: Samples) -> int:
    return 16 + int(len(samples) / HEARING_HZ * _TOKENS_PER_S)


def loops(transcript: str) -> bool:
    return bool(_LOOP.search(transcript))


def spoken_words(transcript: str) -> str:
    """Without what was learnt from subtitles ("[wind]", "thanks for watching"), and with a loop said once."""
    text = _SUBTITLE.sub(" ", _CAPTION.sub(" ", transcript))
    text = " ".join(_LOOP.sub(lambda loop: loop[1] or loop[2], text).split())
    return text if any(character.isalnum() for character in text) else ""
