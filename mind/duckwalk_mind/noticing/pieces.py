"""A note cut into pieces, and the rules that join again what must not be parted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from duckwalk_mind.language.english import LONG_SENTENCE_WORDS, words
from duckwalk_mind.noticing.speech import QUESTION_MARK, Speech, denies, one_line

WORD = re.compile(r"[^\s。！？]+[。！？]*")
SENTENCE_END = re.compile(r"(?<!\.\.)[.!?。！？؟।][\"”')]*$")
_RUN_ON = re.compile(r"(?:and|but|so|anyway) (?:then|i|we|there|there's|it)\b", re.IGNORECASE)
JOINER = re.compile(r"(?:and|but|so|then|anyway|oh)\b", re.IGNORECASE)
_PAST_TENSE = re.compile(r"\b(?:was|were|saw|had|found|heard|would|we'd)\b", re.IGNORECASE)
_REACH_WORDS = 3
"""A hedge or a negation this near a cut may belong to either side."""
_REACH_PIECES = 3
"""Further on, a hedge that names the same thing is seldom about the same claim."""
_AFTERTHOUGHT_WORDS = 5
"""Of content. "Could have been a pigeon" is about the sentence before, and a longer one is about itself."""


@dataclass(frozen=True)
class Piece:
    """A stretch of the transcript, by its characters."""

    start: int
    end: int
    worth: float
    """How likely it is to tell of something noticed. Zero for what is surely chatter."""
    thing: str = ""
    place: str = ""
    is_unsure: bool = False
    is_second_thought: bool = False
    is_aside: bool = False
    """It may be part of a memory, a hope or hearsay, and say nothing to show it."""
    is_doubtful: bool = False
    """The model was not sure that it names something noticed."""

    def quote(self, said: str) -> str:
        return said[self.start : self.end]


def cut_by_rule(said: str, speech: Speech, start: int = 0) -> Iterator[Piece]:
    """With no model: whole sentences, or the clauses of a run-on."""
    for first, last in _sentences(said, start):
        breaks = [found.start() for found in _RUN_ON.finditer(said, first + 1, last) if said[found.start() - 1] == " "]
        edges = [first, *(breaks if said.count(" ", first, last) >= LONG_SENTENCE_WORDS else ()), last]
        for left, right in pairwise(edges):
            quote = said[left:right].rstrip()
            thing, place = speech.sighted(quote)
            worth = 1 if thing or speech.sighting.search(quote) else 0.5
            yield Piece(left, left + len(quote), worth, thing, place)


def bound(pieces: Iterable[Piece], said: str, speech: Speech) -> list[Piece]:
    """Whatever cut them, no piece is left without the hedge, negation or correction that bears on it."""
    whole: list[Piece] = []
    before = ""
    for piece in pieces:
        text = one_line(piece.quote(said))
        if speech.is_foreign(text):
            piece = replace(piece, worth=1)
        elif speech.is_chatter(text):
            piece = Piece(piece.start, piece.end, 0)
        leans = bool(whole) and _leans(one_line(whole[-1].quote(said)), before, text, piece, speech)
        if (taken_up := _taken_up(whole, text, speech)) < len(whole) - 1:
            piece = replace(piece, worth=1, is_second_thought=True)
        first = len(whole) - (leans or taken_up == len(whole) - 1 >= 0)
        if leans and first and speech.correction.search(text) and speech.opens_with_pronoun(whole[first].quote(said)):
            first -= 1  # "It's a leaf. Never mind." takes back what "it" was
        joined = [*whole[first:], piece]
        source = next((one for one in (joined[::-1] if speech.correction.search(text) else joined) if one.thing), piece)
        whole[first:] = [
            replace(
                source,
                start=joined[0].start,
                end=piece.end,
                worth=max(one.worth for one in joined),
                is_unsure=any(one.is_unsure for one in joined),
                is_second_thought=any(one.is_second_thought for one in joined),
                is_aside=source.is_aside if source.thing else any(one.is_aside for one in joined),
            )
        ]
        before = text
    return whole


def reaches_on(before: str, text: str, speech: Speech) -> bool:
    """What comes before the text ends in mid-thought, on words that may bear on it."""
    tail = _last_sentence(" ".join(before.split()[-_REACH_WORDS:]))
    if any(not words(tail[found.end() :]) for found in speech.correction.finditer(tail)):
        return True
    is_new_clause = JOINER.match(text) and (speech.opens_with_subject(text) or speech.opens_with_contrast(text))
    return not (SENTENCE_END.search(before) or is_new_clause) and bool(speech.cautions(tail))


def _taken_up(earlier: Sequence[Piece], text: str, speech: Speech) -> int:
    """The first piece whose thing the text comes back to, to deny, doubt or correct it. Past the last, if none."""
    has_second_thoughts = speech.hedges(text) or speech.correction.search(speech.mended(text))
    if not (has_second_thoughts or speech.negations(text)):
        return len(earlier)
    named = words(text) if has_second_thoughts else []
    for index, piece in enumerate(earlier):
        is_named = len(earlier) - index <= _REACH_PIECES and any(word in named for word in words(piece.thing)[-1:])
        if is_named or denies(text, piece.thing):
            return index
    return len(earlier)


def _leans(earlier: str, before: str, text: str, piece: Piece, speech: Speech) -> bool:
    """`before` is the piece just before the text, and `earlier` all that it has been joined to."""
    if speech.opens_with_correction(text) or _is_afterthought(text, piece, speech) or reaches_on(before, text, speech):
        return True
    if piece.worth and not (piece.thing or piece.is_second_thought) and speech.correction.search(speech.mended(text)):
        return True
    is_same_sentence = not SENTENCE_END.search(before)
    if is_same_sentence and not JOINER.match(text) and speech.hedges(" ".join(text.split()[: _REACH_WORDS + 1])):
        return True
    is_unfinished = speech.dangles(before) or (len(before.split()) <= _REACH_WORDS and speech.is_vague(before))
    if is_same_sentence and (is_unfinished or speech.is_foreign(before) or speech.is_foreign(text)):
        return True
    if not piece.worth or speech.opens_with_contrast(text):
        return False
    if speech.past.search(before) and _PAST_TENSE.search(text):
        return True
    if not is_same_sentence:
        return False
    if speech.opens_with_subject(text):
        return False
    is_added = words(text)[:1] == ["and"]
    if not piece.thing and (is_added or speech.opens_as_sequel(text) or speech.place.match(text)):
        return True
    is_listed = is_added or before.endswith(",") or speech.unreal.search(before)
    return bool(is_listed and speech.cautions(_last_sentence(earlier)))


def _is_afterthought(text: str, piece: Piece, speech: Speech) -> bool:
    is_unsure = piece.is_unsure or speech.hedges(text) or (piece.worth and QUESTION_MARK.search(text))
    is_short = len(speech.english.content(text)) <= _AFTERTHOUGHT_WORDS
    if speech.opens_as_relative(text):
        return bool(piece.worth or is_unsure) or words(text)[0] in ("or", "nor")
    return bool(is_unsure and not piece.thing and (is_short or speech.opens_with_pronoun(text)))


def _last_sentence(text: str) -> str:
    return re.split(r"[.!?] ", text)[-1]


def _sentences(said: str, start: int) -> Iterator[tuple[int, int]]:
    found = list(WORD.finditer(said, start))
    first = 0
    for index, word in enumerate(found):
        if SENTENCE_END.search(word[0]) or word is found[-1]:
            yield found[first].start(), word.end()
            first = index + 1
