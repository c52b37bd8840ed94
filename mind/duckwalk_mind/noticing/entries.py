"""Puts an entry together from the pieces of a note: the walker's own words, less what there is no room for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from duckwalk.messages import Entry, Fact
from duckwalk.redaction import redact
from duckwalk.settings.wording import Wording
from duckwalk_mind.briefing.grounding import plain_claim
from duckwalk_mind.language.english import capitalized, words
from duckwalk_mind.noticing.pieces import SENTENCE_END, WORD, Piece
from duckwalk_mind.noticing.speech import LINK, QUESTION_MARK, Speech, one_line

MIN_WORDS, MAX_WORDS = 5, 70
_PIECE_WORDS = 55
"""A run-on is cut off here, which leaves room for the opening."""
_NOTICED = 0.5
_PERHAPS_NOTICED = 0.4
_STUTTER = re.compile(r"\b(the|an?|i|and|it|of|there's)(?:,? \1\b)+(?![\w'-])", re.IGNORECASE)
_PREDICATE = re.compile(r" (?:is|are|was|were|has|have|had|went|came|smells?|looks?|\w+ed)\b", re.IGNORECASE)
_GOVERNS = re.compile(r"\b(?:of|like|for|about|from|as|to|with)(?: an?| the)? $", re.IGNORECASE)
"""What follows is not the thing itself: "a noise like a rusty hinge"."""
_ANYWHERE = re.compile(r"\b(?:as you walk|on your way|near you)\b")
_SENTENCE = re.compile(r"(?:[^.!?？؟¿]|\.(?=\S))+[.!?？؟]*")
_CLAUSE_BREAK = re.compile(
    r"(?:[,.!]|,? (?:and|but|so))(?: (?:and|but|so|then))* (?=(?:i|i'm|we|there|there's|it|it's) )", re.I
)


@dataclass(frozen=True)
class _Candidate:
    fact: Fact
    forms: list[str]
    """The shortest, then the thing and all that follows it, then the whole."""
    worth: float
    follows_on: bool
    """Its "it" would point at the wrong thing without the one before."""


class Writer:
    def __init__(self, speech: Speech, wording: Wording) -> None:
        self._speech = speech
        self._wording = wording

    def entry(self, mission: str, said: str, walker: str, pieces: Sequence[Piece]) -> Entry:
        claim = next((piece.quote(said) for piece in pieces if self._claims_mission(piece.quote(said))), "")
        kept = [piece for piece in pieces if piece.worth and not self._only_claims(piece.quote(said))]
        candidates = [candidate for piece in kept if (candidate := self._candidate(piece, said))]
        found = (one.fact.quote for one in candidates if self._fulfils(one.fact, mission))
        done_quote = (claim or next(found, "")) if mission else ""
        opening, closing = self._wording.line("entry.opening", walker=walker), self._wording.line("entry.done")
        room = MAX_WORDS - len(opening.split()) - len(closing.split()) * bool(done_quote)
        texts = _fitted(candidates, room)
        facts = tuple(
            replace(one.fact, text=texts.get(index, one.fact.text))
            for index, one in enumerate(candidates)
            if index in texts or one.worth >= _NOTICED
        )
        parts = [texts[index] for index in sorted(texts)] + [closing] * bool(done_quote)
        text = " ".join([opening, *parts]) if parts else self._wording.line("entry.nothing", walker=walker)
        return Entry(said, text, facts, mission, done_quote)

    def _candidate(self, piece: Piece, said: str) -> _Candidate | None:
        end = self._clipped(piece, said)
        quote = said[piece.start : end]
        if not (whole := self._sentence(quote)):
            return None
        if end < piece.end:
            return _Candidate(Fact(text := whole.rstrip(".") + "…", quote), [text] * 3, piece.worth, False)
        found = [(piece.thing, piece.place), self._speech.sighted(quote)]
        thing, place = next((pair for pair in found if self._is_thing(pair[0], quote)), ("", ""))
        if not thing or piece.worth < _NOTICED:
            is_own_matter = piece.thing or (piece.worth >= _NOTICED and self._speech.hedges(whole))
            follows_on = not is_own_matter and bool(self._speech.opens_with_pronoun(whole))
            forms = self._forms(quote, piece.thing, piece.place) if piece.thing else [whole] * 3
            return _Candidate(Fact(whole, quote), forms, piece.worth + bool(is_own_matter) / 2, follows_on)
        fact = Fact(whole, quote, thing, place if self._is_thing(place, quote) else "")
        return _Candidate(fact, self._forms(quote, thing, place), piece.worth + 1, False)

    def _forms(self, quote: str, thing: str, place: str) -> list[str]:
        """A shorter form loses whole clauses, or all around the thing and its place, and never a caution."""
        spans = [(at, at + len(phrase)) for phrase in (thing, place) if phrase and (at := quote.find(phrase)) >= 0]
        if not spans or self._speech.is_foreign(quote) or self._speech.correction.search(quote):
            return [self._sentence(quote)] * 3
        left, right = min(spans)[0], max(end for _, end in spans)
        breaks = list(_CLAUSE_BREAK.finditer(quote))
        starts = [
            0,
            *(one.end() for one in breaks if one.end() <= left),
            *[left] * (not _GOVERNS.search(quote, 0, left)),
        ]
        ends = [len(quote), *(one.start() for one in breaks if one.start() >= right)]
        # "The hedge has been cut" is not about there being a hedge.
        comma = quote.find(",", right)
        tight = (comma if comma > 0 else len(quote)) if _PREDICATE.match(quote, right) else right
        # A hedge among the words of the thing itself may be about what follows: "a bird I think was a wren".
        ends += [] if self._speech.cautions(quote[right - len(thing) :]) else [tight]

        def shortest(ends: Sequence[int]) -> str:
            stretches = sorted((quote[start:end] for start in starts for end in ends), key=len)
            sentences = (self._sentence(one) for one in stretches if self._keeps_cautions(one, quote))
            return next(filter(None, sentences), self._sentence(quote))

        return [shortest(ends), shortest([len(quote)]), self._sentence(quote)]

    def _clipped(self, piece: Piece, said: str) -> int:
        """Where a run-on has to stop, clear of anything that bears on its last words."""
        found = list(WORD.finditer(said, piece.start, piece.end))
        if len(found) <= _PIECE_WORDS:
            return piece.end
        for count in range(_PIECE_WORDS, 0, -1):
            if not self._speech.cautions(one_line(" ".join(word[0] for word in found[count - 1 : count + 5]))):
                return found[count - 1].end()
        return piece.start

    def _sentence(self, quote: str) -> str:
        text = LINK.sub("", redact(self._speech.mended(one_line(quote))))
        sentences = [self._statement(one.strip()) for one in _SENTENCE.findall(text) if words(one)]
        # Taking a filler or one link out can leave another.
        text = " ".join(filter(words, sentences))
        while LINK.search(text):
            text = LINK.sub("", text)
        return one_line(text) if words(text) else ""

    def _statement(self, text: str) -> str:
        asks = QUESTION_MARK.search(text) and not self._speech.hedges(text)
        text = QUESTION_MARK.sub("", text).rstrip(" ,;:")
        if not self._speech.is_foreign(text):
            bare = plain_claim(_STUTTER.sub(r"\1", text), self._speech.english, is_plan=False)
            text = re.sub(r"\bi\b(?![.-]\w)", "I", bare if self._keeps_cautions(bare, text) else text)
        text = text if SENTENCE_END.search(text) else f"{text}."
        if asks and words(text):
            lowered = re.sub(
                r"^(?:Is|Was|Are|Were|What|Why|Who|How|Do|Does|Did|An?|Or)\b", lambda w: w[0].lower(), text
            )
            return self._wording.line("entry.wondered", words=lowered)
        return capitalized(text)

    def _keeps_cautions(self, part: str, whole: str) -> bool:
        if QUESTION_MARK.search(whole) and not QUESTION_MARK.search(part):
            return False
        part, whole = (self._speech.mended(one_line(text)) for text in (part, whole))
        return self._speech.cautions(part) >= self._speech.cautions(whole)

    def _is_thing(self, phrase: str, quote: str) -> bool:
        is_clean = phrase in quote and not LINK.search(quote) and redact(quote) == quote
        is_named = self._speech.english.content(phrase) and not self._speech.is_vague(phrase)
        return bool(is_clean and is_named) and self._speech.was_noticed(phrase, quote)

    def _claims_mission(self, quote: str) -> bool:
        text = one_line(quote)
        return bool(self._speech.claims_mission(text)) and not (self._speech.cautions(text) or "?" in text)

    def _only_claims(self, quote: str) -> bool:
        claim = self._speech.claims_mission(text := one_line(quote))
        return bool(claim and self._claims_mission(quote) and not words(text[claim.end() :]))

    def _fulfils(self, fact: Fact, mission: str) -> bool:
        """The mission was to find something, and the fact has every word that describes it."""
        seek = self._speech.seek.match(mission := one_line(mission))
        if not (seek and fact.thing) or self._speech.cautions(one_line(fact.quote)) or "?" in fact.quote:
            return False
        sought = self._speech.english.content(_ANYWHERE.sub("", mission[seek.end() :]))
        is_simple = not re.search(r"\b(?:not|never|no|other|another|else|more|most|least|same|different)\b", mission)
        return is_simple and bool(sought) and sought <= self._speech.english.content(fact.thing)


def _fitted(candidates: Sequence[_Candidate], room: int) -> dict[int, str]:
    """Everything noticed gets its shortest form, then its longer ones; asides get the room that is left."""
    texts: dict[int, str] = {}

    def offer(index: int, text: str) -> None:
        is_stranded = index and candidates[index].follows_on and index - 1 not in texts
        is_repeat = any(text == other for at, other in texts.items() if at != index)
        if not (is_stranded or is_repeat) and len(" ".join((texts | {index: text}).values()).split()) <= room:
            texts[index] = text

    ranked = sorted(range(len(candidates)), key=lambda index: -round(candidates[index].worth, 1))
    for level, least_worth in enumerate((_PERHAPS_NOTICED, _NOTICED, _NOTICED)):
        for index in ranked:
            if candidates[index].worth >= least_worth and (level or not candidates[index].follows_on):
                offer(index, candidates[index].forms[level])
    for index in [*ranked, *sorted(ranked)]:  # twice, for those that waited on the one before
        offer(index, candidates[index].forms[-1])
    return texts
