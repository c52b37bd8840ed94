"""Finds what belongs to a memory, a daydream or hearsay, though it is worded like something seen.

"There were seals on the rocks" is true only after "the summer I was ten".
"""

from collections.abc import Sequence

from duckwalk_mind.language.english import words
from duckwalk_mind.noticing.fitting import NOTICED
from duckwalk_mind.noticing.pieces import SENTENCE_END, Piece
from duckwalk_mind.noticing.speech import Speech, one_line


def digressions(pieces: Sequence[Piece], said: str, speech: Speech) -> dict[Piece, Piece]:
    """Each piece that is inside one, with the piece that opened it."""
    texts = [one_line(piece.quote(said)) for piece in pieces]
    found: dict[Piece, Piece] = {}
    opened: int | None = None
    for index, (piece, text) in enumerate(zip(pieces, texts, strict=True)):
        goes_on = piece.worth and not (piece.is_second_thought or speech.returns(text))
        if opened is not None and goes_on and _belongs(pieces, texts, opened, index, speech):
            found[piece] = pieces[opened]
            opened = index if _outranks(text, texts[opened], speech) else opened
        else:
            opened = index if _opens(piece, text, speech) else None
    return found


def _opens(piece: Piece, text: str, speech: Speech) -> bool:
    if piece.thing and speech.was_noticed(piece.thing, text):
        return False
    if speech.scene.search(text):
        return True
    if speech.unreal.search(text):
        return piece.is_aside or piece.worth < NOTICED
    return piece.is_aside and not speech.negations(text)


def _outranks(text: str, opening: str, speech: Speech) -> bool:
    return bool(speech.scene.search(text) or (speech.unreal.search(text) and not speech.is_elsewhere(opening)))


def _belongs(pieces: Sequence[Piece], texts: Sequence[str], opened: int, index: int, speech: Speech) -> bool:
    """The plainer the opening, the less it takes."""
    piece, text, before = pieces[index], texts[index], texts[index - 1]
    if piece.is_aside or speech.scene.search(texts[opened]):
        return True
    if not speech.unreal.search(texts[opened]):
        return piece.is_doubtful and any(one.is_aside for one in pieces[index + 1 : index + 2])
    is_added = words(text)[:1] == ["and"] and not SENTENCE_END.search(before)
    return bool(is_added or piece.is_doubtful or speech.opens_with_pronoun(text))
