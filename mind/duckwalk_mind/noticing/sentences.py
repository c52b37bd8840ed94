"""Writes a quote as it will stand in an entry: whole, or shortened without changing what it claims."""

import re
from collections.abc import Sequence

from duckwalk.redaction.rules import redact
from duckwalk.settings.wording import Wording
from duckwalk_mind.briefing.grounding import plain_claim
from duckwalk_mind.language.english import capitalized, words
from duckwalk_mind.noticing.pieces import SENTENCE_END
from duckwalk_mind.noticing.speech import LINK, QUESTION_MARK, Speech, one_line

_STUTTER = re.compile(r"\b(the|an?|i|and|it|of|there's)(?:,? \1\b)+(?![\w'-])", re.IGNORECASE)
_PREDICATE = re.compile(r" (?:is|are|was|were|has|have|had|went|came|smells?|looks?|\w+ed)\b", re.IGNORECASE)
_GOVERNS = re.compile(r"\b(?:of|like|for|about|from|as|to|with)(?: an?| the)? $", re.IGNORECASE)
"""What follows is not the thing itself: "a noise like a rusty hinge"."""
_SENTENCE = re.compile(r"(?:[^.!?？؟¿]|\.(?=\S))+[.!?？؟]*")
_CLAUSE_BREAK = re.compile(
    r"(?:[,.!]|,? (?:and|but|so))(?: (?:and|but|so|then))* (?=(?:i|i'm|we|there|there's|it|it's) )", re.IGNORECASE
)
_ASKING = re.compile(r"^(?:Is|Was|Are|Were|What|Why|Who|How|Do|Does|Did|An?|Or)\b")


class Sentences:
    def __init__(self, speech: Speech, wording: Wording) -> None:
        self._speech = speech
        self._wording = wording

    def whole(self, quote: str) -> str:
        text = LINK.sub("", redact(self._speech.mended(one_line(quote))))
        sentences = [self._statement(one.strip()) for one in _SENTENCE.findall(text) if words(one)]
        # Taking a filler or one link out can leave another.
        text = " ".join(filter(words, sentences))
        while LINK.search(text):
            text = LINK.sub("", text)
        return one_line(text) if words(text) else ""

    def forms(self, quote: str, thing: str, place: str) -> list[str]:
        """A shorter form loses whole clauses, or all around the thing and its place, and never a caution."""
        spans = [(at, at + len(phrase)) for phrase in (thing, place) if phrase and (at := quote.find(phrase)) >= 0]
        if not spans or self._speech.is_foreign(quote) or self._speech.correction.search(quote):
            return [self.whole(quote)] * 3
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
            sentences = (self.whole(one) for one in stretches if self._keeps_cautions(one, quote))
            return next(filter(None, sentences), self.whole(quote))

        return [shortest(ends), shortest([len(quote)]), self.whole(quote)]

    def _statement(self, text: str) -> str:
        asks = QUESTION_MARK.search(text) and not self._speech.hedges(text)
        text = QUESTION_MARK.sub("", text).rstrip(" ,;:")
        if not self._speech.is_foreign(text):
            bare = plain_claim(_STUTTER.sub(r"\1", text), self._speech.english, is_plan=False)
            text = re.sub(r"\bi\b(?![.-]\w)", "I", bare if self._keeps_cautions(bare, text) else text)
        text = text if SENTENCE_END.search(text) else f"{text}."
        if asks and words(text):
            lowered = _ASKING.sub(lambda word: word[0].lower(), text)
            return self._wording.line("entry.wondered", words=lowered)
        return capitalized(text)

    def _keeps_cautions(self, part: str, whole: str) -> bool:
        if QUESTION_MARK.search(whole) and not QUESTION_MARK.search(part):
            return False
        part, whole = (self._speech.mended(one_line(text)) for text in (part, whole))
        return self._speech.cautions(part) >= self._speech.cautions(whole)
