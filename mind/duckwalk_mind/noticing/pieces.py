"""A note cut into pieces, and the rules that join again what must not be parted."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from duckwalk_mind.language.english import LONG_SENTENCE_WORDS, words
from duckwalk_mind.noticing.speech import QUESTION_MARK, Speech, one_line

WORD = re.compile(r"[^\s。！？]+[。！？]*")
SENTENCE_END = re.compile(r"(?<!\.\.)[.!?。！？؟।][\"”')]*$")
_RUN_ON = re.compile(r"(?:and|but|so|anyway) (?:then|i|we|there|there's|it)\b", re.IGNORECASE)
_REACH_WORDS = 3
"""A hedge or a negation this near a cut may belong to either side."""
_AFTERTHOUGHT_WORDS = 3
"""Of content. "Could have been a pigeon" is about the sentence before, and a longer one is about itself."""


@dataclass(frozen=True)
class Piece:
    """A stretch of the transcript, by its characters."""

    start: int
    end: int
    worth: float
    """How likely it is to tell of something noticed. Zero for what is surely chatter."""
    thing: tuple[int, int] | None = None
    place: tuple[int, int] | None = None

    def quote(self, said: str) -> str:
        return said[self.start : self.end]


def cut_by_rule(said: str, speech: Speech, start: int = 0) -> Iterator[Piece]:
    """With no model: whole sentences, or the clauses of a run-on."""
    for first, last in _sentences(said, start):
        breaks = [found.start() for found in _RUN_ON.finditer(said, first + 1, last) if said[found.start() - 1] == " "]
        edges = [first, *(breaks if said.count(" ", first, last) >= LONG_SENTENCE_WORDS else ()), last]
        for left, right in zip(edges, edges[1:], strict=False):
            yield _sighted(said, left, left + len(said[left:right].rstrip()), speech)


def bound(pieces: Iterable[Piece], said: str, speech: Speech) -> list[Piece]:
    """Whatever cut them, no piece is left without the hedge, negation or correction that bears on it."""
    whole: list[Piece] = []
    last = None
    for piece in pieces:
        text = one_line(piece.quote(said))
        if speech.is_foreign(text):
            piece = replace(piece, worth=1)
        elif speech.is_chatter(text):
            piece = Piece(piece.start, piece.end, 0)
        if last and _leans(one_line(whole[-1].quote(said)), one_line(last.quote(said)), text, piece, speech):
            before = whole.pop()
            source = piece if piece.thing and (not before.thing or speech.correction.search(text)) else before
            whole.append(replace(source, start=before.start, end=piece.end, worth=max(before.worth, piece.worth)))
        else:
            whole.append(piece)
        last = piece
    return whole


def reaches_on(before: str, speech: Speech) -> bool:
    """It ends in mid-thought, on words that bear on whatever comes next."""
    tail = " ".join(before.split()[-_REACH_WORDS:])
    if any(not words(tail[found.end() :]) for found in speech.correction.finditer(tail)):
        return True
    return not SENTENCE_END.search(before) and bool(speech.cautions(tail))


def _leans(earlier: str, before: str, text: str, piece: Piece, speech: Speech) -> bool:
    """`before` is the piece just before the text, and `earlier` all that it has been joined to."""
    if speech.opens_with_correction(text) or _is_afterthought(text, piece, speech):
        return True
    if SENTENCE_END.search(before):
        goes_on = piece.worth < 1 and not piece.thing and not speech.opens_with_contrast(text)
        return reaches_on(before, speech) or bool(goes_on and piece.worth and speech.unreal.search(before))
    if reaches_on(before, speech) or speech.is_foreign(before) or speech.is_foreign(text):
        return True
    if not piece.worth or speech.opens_with_contrast(text):
        return False
    if speech.unreal.search(before) or (speech.opens_as_sequel(text) and not piece.thing):
        return True
    is_listed = before.endswith(",") or words(text)[:1] in (["and"], ["or"], ["nor"])
    sentence = re.split(r"[.!?] ", earlier)[-1]
    return is_listed and bool(speech.cautions(sentence)) and not speech.opens_with_subject(text)


def _is_afterthought(text: str, piece: Piece, speech: Speech) -> bool:
    if not (speech.hedges(text) or QUESTION_MARK.search(text)) or (piece.thing and not text.lower().startswith("or ")):
        return False
    is_short = len(speech.english.content(text)) <= _AFTERTHOUGHT_WORDS
    return bool(speech.opens_with_pronoun(text) or is_short) and bool(piece.worth or speech.hedges(text))


def _sentences(said: str, start: int) -> Iterator[tuple[int, int]]:
    found = list(WORD.finditer(said, start))
    first = 0
    for index, word in enumerate(found):
        if SENTENCE_END.search(word[0]) or word is found[-1]:
            yield found[first].start(), word.end()
            first = index + 1


def _sighted(said: str, start: int, end: int, speech: Speech) -> Piece:
    """Only the plainest form gives a thing: "I saw a heron by the bridge"."""
    place = speech.place.pattern
    phrase = rf"(?:an?|the|some|two|three)(?: (?!and |but |that |of |{place})[\w'-]+){{1,3}}"
    ends = rf"(?=[,.!]|$| and | but | {place})"
    form = rf"(?:^|{speech.sighting.pattern} )({phrase}){ends}(?: ({place} {phrase}){ends})?"
    if not (found := re.search(form, said[start:end], re.IGNORECASE)):
        return Piece(start, end, 0.9 if speech.sighting.search(said, start, end) else 0.5)
    thing, where = ((start + found.start(n), start + found.end(n)) if found[n] else None for n in (1, 2))
    return Piece(start, end, 1, thing, where)
