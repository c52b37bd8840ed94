"""Finds what a correction bears on, when it comes later than the next sentence."""

import re
from collections.abc import Sequence

from duckwalk_mind.noticing.pieces import Piece
from duckwalk_mind.noticing.speech import Speech, one_line

_NUMBER = re.compile(r"\b(?:\d+|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen)\b", re.IGNORECASE)


def second_thoughts(pieces: Sequence[Piece], said: str, speech: Speech) -> dict[Piece, list[Piece]]:
    """Each, with the earlier pieces that it may take back."""
    found: dict[Piece, list[Piece]] = {}
    for index, piece in enumerate(pieces):
        text = one_line(piece.quote(said))
        corrects = bool(speech.correction.search(speech.mended(text)))
        earlier = [one for one in pieces[:index] if one.thing]
        subjects = {one: one.quote(said) if corrects else f"{one.thing} {one.place}" for one in earlier}
        named = [one for one, subject in subjects.items() if _share_a_subject(subject, text, speech)]
        before = pieces[index - 1]
        is_sequel = _both_count(before.quote(said), text) or speech.opens_with_pronoun(text)
        if piece.worth and before in found and not before.thing and is_sequel:
            found[piece] = named  # "I said two. There were three."
        elif named and (corrects or piece.is_second_thought):
            found[piece] = named
        elif piece.is_second_thought and not (corrects and piece.thing):
            # One that names nothing could be about any of them. With no sign of a correction, it is more like a doubt.
            found[piece] = earlier if corrects else earlier[-1:]
    return found


def _share_a_subject(one: str, other: str, speech: Speech) -> bool:
    return _both_count(one, other) or bool(speech.english.content(one_line(one)) & speech.english.content(other))


def _both_count(one: str, other: str) -> bool:
    return bool(_NUMBER.search(one) and _NUMBER.search(other))
