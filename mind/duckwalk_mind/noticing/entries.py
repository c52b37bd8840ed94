"""Puts an entry together from the pieces of a note: the walker's own words, less what there is no room for."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from duckwalk.messages import Entry, Fact
from duckwalk.redaction.rules import redact
from duckwalk.settings.wording import Wording
from duckwalk_mind.language.english import words
from duckwalk_mind.noticing.done import done_quote, only_claims
from duckwalk_mind.noticing.pieces import WORD, Piece
from duckwalk_mind.noticing.sentences import Sentences
from duckwalk_mind.noticing.speech import LINK, Speech, one_line

MIN_WORDS, MAX_WORDS = 5, 70
_PIECE_WORDS = 55
"""A run-on is cut off here, which leaves room for the opening."""
_NOTICED = 0.5
_OWN_MATTER_WORTH = 0.9
"""Added for a hedged claim, or a thing that the rules will not vouch for. One that they will has 1 added."""
_PLACE_WITHIN_WORDS = 4
_PERHAPS_NOTICED = 0.4
"""Leaving out something noticed is worse than keeping an aside, so these get room before anything grows longer."""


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
        self._sentences = Sentences(speech, wording)

    def entry(self, mission: str, said: str, walker: str, pieces: Sequence[Piece]) -> Entry:
        kept = [piece for piece in pieces if piece.worth and not only_claims(piece.quote(said), self._speech)]
        candidates = [candidate for piece in kept if (candidate := self._candidate(piece, said))]
        quotes = [piece.quote(said) for piece in pieces]
        done = done_quote(mission, quotes, [one.fact for one in candidates], self._speech)
        opening, closing = self._wording.line("entry.opening", walker=walker), self._wording.line("entry.done")
        room = MAX_WORDS - len(opening.split()) - len(closing.split()) * bool(done)
        texts = _fitted(candidates, room)
        facts = tuple(
            replace(one.fact, text=texts.get(index, one.fact.text))
            for index, one in enumerate(candidates)
            if index in texts or one.worth >= _NOTICED
        )
        parts = [texts[index] for index in sorted(texts)] + [closing] * bool(done)
        text = " ".join([opening, *parts]) if parts else self._wording.line("entry.nothing", walker=walker)
        return Entry(said, text, facts, mission, done)

    def _candidate(self, piece: Piece, said: str) -> _Candidate | None:
        end = self._clipped(piece, said)
        quote = said[piece.start : end]
        if not (whole := self._sentences.whole(quote)):
            return None
        if end < piece.end:
            return _Candidate(Fact(text := whole.rstrip(".") + "…", quote), [text] * 3, piece.worth, False)
        found = [(piece.thing, piece.place), self._speech.sighted(quote)]
        thing, place = next((pair for pair in found if self._is_thing(pair[0], quote)), ("", ""))
        if not thing or piece.worth < _NOTICED:
            is_own_matter = piece.thing or (piece.worth >= _NOTICED and self._speech.hedges(whole))
            follows_on = not is_own_matter and bool(self._speech.opens_with_pronoun(whole))
            forms = self._sentences.forms(quote, piece.thing, piece.place) if piece.thing else [whole] * 3
            return _Candidate(
                Fact(whole, quote), forms, piece.worth + bool(is_own_matter) * _OWN_MATTER_WORTH, follows_on
            )
        is_placed = self._is_thing(place, quote) and _are_near(thing, place, quote)
        fact = Fact(whole, quote, thing, place if is_placed else "")
        return _Candidate(fact, self._sentences.forms(quote, thing, place), piece.worth + 1, False)

    def _clipped(self, piece: Piece, said: str) -> int:
        """Where a run-on has to stop, clear of anything that bears on its last words."""
        found = list(WORD.finditer(said, piece.start, piece.end))
        if len(found) <= _PIECE_WORDS:
            return piece.end
        for count in range(_PIECE_WORDS, 0, -1):
            if not self._speech.cautions(one_line(" ".join(word[0] for word in found[count - 1 : count + 5]))):
                return found[count - 1].end()
        return piece.start

    def _is_thing(self, phrase: str, quote: str) -> bool:
        is_clean = phrase in quote and not LINK.search(quote) and redact(quote) == quote
        is_named = self._speech.english.content(phrase) and not self._speech.is_vague(phrase)
        return bool(is_clean and is_named) and self._speech.was_noticed(phrase, quote)


def _are_near(thing: str, place: str, quote: str) -> bool:
    """Further apart, or across a clause, the place may be something else's."""
    (_, end), (start, _) = sorted((at := quote.find(phrase), at + len(phrase)) for phrase in (thing, place))
    between = words(quote[end:start])
    return len(between) <= _PLACE_WITHIN_WORDS and "." not in quote[end:start] and not {"and", "but"} & set(between)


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
