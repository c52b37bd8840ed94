"""Puts an entry together from the pieces of a note: the walker's own words, less what there is no room for."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from duckwalk.messages import Entry, Fact
from duckwalk.redaction.rules import redact
from duckwalk.settings.wording import Wording
from duckwalk_mind.language.english import words
from duckwalk_mind.noticing.digressions import digressions
from duckwalk_mind.noticing.done import done_quote, only_claims
from duckwalk_mind.noticing.fitting import NOTICED, PERHAPS_NOTICED, Candidate, fitted
from duckwalk_mind.noticing.pieces import WORD, Piece
from duckwalk_mind.noticing.second_thoughts import second_thoughts
from duckwalk_mind.noticing.sentences import Sentences
from duckwalk_mind.noticing.speech import LINK, Speech, one_line

MIN_WORDS, MAX_WORDS = 5, 70
_PIECE_WORDS = 55
"""A run-on is cut off here, which leaves room for the opening."""
_MATTER_WORTH, _SECOND_THOUGHT_WORTH = 1, 2
"""Added for a thing or a hedged claim, and for a correction, without which the rest would be untrue."""
_DIGRESSION_WORTH = 0.3
_PLACE_WITHIN_WORDS = 4
_NO_PLACE = re.compile(r"^(?:for|from|of|to|with|where)\b|\b(?:his|her|their|its)\b", re.IGNORECASE)
"""Where the walker stood, what a thing is for, or a part of the thing itself."""
_CLAUSE = re.compile(r"\b(?:is|are|was|were|has|have|had|came|went)\b|'s (?:\w+ed|come|out|gone)\b", re.IGNORECASE)
_CONTRACTED_VERB = re.compile(r"['’](?:s|re)$")


class Writer:
    def __init__(self, speech: Speech, wording: Wording) -> None:
        self._speech = speech
        self._wording = wording
        self._sentences = Sentences(speech, wording)

    def entry(self, mission: str, said: str, walker: str, pieces: Sequence[Piece]) -> Entry:
        candidates = self._candidates(pieces, said)
        quotes = [piece.quote(said) for piece in pieces]
        done = done_quote(mission, quotes, [one.fact for one in candidates], self._speech)
        opening, closing = self._wording.line("entry.opening", walker=walker), self._wording.line("entry.done")
        room = MAX_WORDS - len(opening.split()) - len(closing.split()) * bool(done)
        texts = fitted(candidates, room)
        facts = tuple(
            replace(one.fact, text=texts.get(index, one.fact.text))
            for index, one in enumerate(candidates)
            if index in texts or one.fact.thing
        )
        parts = [texts[index] for index in sorted(texts)] + [closing] * bool(done)
        text = " ".join([opening, *parts]) if parts else self._wording.line("entry.nothing", walker=walker)
        return Entry(said, text, facts, mission, done)

    def _candidates(self, pieces: Sequence[Piece], said: str) -> list[Candidate]:
        corrections, openers = second_thoughts(pieces, said, self._speech), digressions(pieces, said, self._speech)
        unsettled = {*corrections, *(piece for earlier in corrections.values() for piece in earlier)}
        kept: dict[Piece, Candidate] = {}
        for piece in pieces:
            is_wanted = piece.worth or piece in corrections or piece in openers.values()
            if not is_wanted or only_claims(piece.quote(said), self._speech):
                continue
            if not (candidate := self._candidate(piece, said)):
                continue
            bare, whole = Fact(candidate.fact.text, candidate.fact.quote), [candidate.forms[-1]] * 3
            if piece in corrections:
                candidate = Candidate(bare, whole, piece.worth + _SECOND_THOUGHT_WORTH)
            elif (opener := openers.get(piece)) and opener in kept:
                most = _DIGRESSION_WORTH if self._speech.is_elsewhere(kept[opener].fact.text) else PERHAPS_NOTICED
                candidate = Candidate(bare, whole, min(candidate.worth, most), [*kept].index(opener))
            elif piece in unsettled:
                candidate = Candidate(bare, candidate.forms, candidate.worth)
            elif kept and not candidate.fact.thing and self._speech.opens_with_pronoun(bare.text):
                candidate = Candidate(bare, candidate.forms, candidate.worth, len(kept) - 1)
            kept[piece] = candidate
        return [*kept.values()]

    def _candidate(self, piece: Piece, said: str) -> Candidate | None:
        """The piece on its own."""
        speech, end = self._speech, self._clipped(piece, said)
        quote = said[piece.start : end]
        if not (whole := self._sentences.whole(quote)):
            return None
        if end < piece.end:
            return Candidate(Fact(text := whole.rstrip(".") + "…", quote), [text] * 3, piece.worth)
        bare, is_hedged = Fact(whole, quote), bool(speech.hedges(whole))
        if piece.is_aside or piece.worth < NOTICED:
            # The model takes many a plain sighting for an aside, and a true one mostly shows it.
            could_be_seen = piece.is_aside and not (speech.is_elsewhere(whole) or speech.negations(whole))
            return Candidate(
                bare, [whole] * 3, max(piece.worth, could_be_seen * (NOTICED if is_hedged else PERHAPS_NOTICED))
            )
        if piece.is_unsure and not is_hedged:  # the rules cannot see the hedge, so they could not keep it
            return Candidate(bare, [whole] * 3, piece.worth + _MATTER_WORTH)
        found = [(_CONTRACTED_VERB.sub("", piece.thing), piece.place), speech.sighted(quote)]
        thing, place = next(
            (pair for pair in found if self._is_thing(pair[0], quote) and not speech.place.match(pair[0])), ("", "")
        )
        if not (thing or piece.thing or is_hedged):
            return Candidate(bare, [whole] * 3, piece.worth)
        forms = self._sentences.forms(quote, *((thing, place) if thing else (piece.thing, piece.place)))
        is_placed = thing and self._is_thing(place, quote) and _is_its_place(thing, place, quote)
        return Candidate(Fact(whole, quote, thing, place if is_placed else ""), forms, piece.worth + _MATTER_WORTH)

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
        is_named = self._speech.english.content(phrase) and not (
            self._speech.is_vague(phrase) or _CLAUSE.search(phrase)
        )
        return bool(is_clean and is_named) and self._speech.was_noticed(phrase, quote)


def _is_its_place(thing: str, place: str, quote: str) -> bool:
    """Further apart, or across a clause or another thing, the place may be something else's."""
    (_, end), (start, _) = sorted((at := quote.find(phrase), at + len(phrase)) for phrase in (thing, place))
    between = words(quote[end:start])
    is_parted = "." in quote[end:start] or {"and", "but", "with", "had", "has", "have"} & set(between)
    return len(between) <= _PLACE_WITHIN_WORDS and not (is_parted or _NO_PLACE.search(place))
