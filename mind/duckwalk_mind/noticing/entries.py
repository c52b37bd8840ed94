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
_SENTENCE = re.compile(r"(?:[^.!?？؟]|\.(?=\S))+[.!?？؟]*")


@dataclass(frozen=True)
class _Candidate:
    fact: Fact
    forms: list[str]
    """Shortest first."""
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
            return _Candidate(Fact(text := whole.rstrip(".") + "…", quote), [text], piece.worth, False)
        thing, place = (said[slice(*span)] if span else "" for span in (piece.thing, piece.place))
        if not (piece.thing and piece.worth >= _NOTICED and self._is_thing(thing, quote)):
            follows_on = bool(self._speech.opens_with_pronoun(whole))
            return _Candidate(Fact(whole, quote), [whole], piece.worth, follows_on)
        place = place if self._is_thing(place, quote) else ""
        edges = [*piece.thing, *(piece.place if piece.place and place else ())]
        stretches = (said[min(edges) : max(edges)], said[min(edges) : end])
        short = [self._sentence(one) for one in stretches if self._keeps_cautions(one, quote)]
        return _Candidate(Fact(whole, quote, thing, place), [*filter(None, short), whole], piece.worth + 1, False)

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
        return " ".join(filter(words, sentences))

    def _statement(self, text: str) -> str:
        asks = QUESTION_MARK.search(text) and not self._speech.hedges(text)
        text = QUESTION_MARK.sub("", text).rstrip(" ,;:")
        if not self._speech.is_foreign(text):
            bare = plain_claim(text, self._speech.english, is_plan=False)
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
        is_clean = not LINK.search(phrase) and redact(quote) == quote
        return is_clean and bool(self._speech.english.content(phrase)) and self._speech.was_noticed(phrase, quote)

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
        sought = self._speech.english.content(mission[seek.end() :])
        is_simple = not re.search(r"\b(?:not|never|no|other|another|else|more|most|least|same|different)\b", mission)
        return is_simple and bool(sought) and sought <= self._speech.english.content(f"{fact.thing} {fact.place}")


def _fitted(candidates: Sequence[_Candidate], room: int) -> dict[int, str]:
    """Everything noticed gets its shortest form, then its longer ones; asides get the room that is left."""
    texts: dict[int, str] = {}

    def offer(index: int, text: str) -> None:
        is_stranded = index and candidates[index].follows_on and index - 1 not in texts
        is_repeat = any(text == other for at, other in texts.items() if at != index)
        if not (is_stranded or is_repeat) and len(" ".join((texts | {index: text}).values()).split()) <= room:
            texts[index] = text

    ranked = sorted(range(len(candidates)), key=lambda index: -round(candidates[index].worth, 1))
    noticed = [index for index in ranked if candidates[index].worth >= _NOTICED]
    for level in range(3):
        for index in noticed:
            offer(index, candidates[index].forms[min(level, len(candidates[index].forms) - 1)])
    for index in [*ranked, *sorted(ranked)]:  # twice, for those that waited on the one before
        offer(index, candidates[index].forms[-1])
    return texts
