"""Checks an entry against its transcript, whatever wrote it."""

from collections.abc import Iterator

from duckwalk.messages import Entry, Fact
from duckwalk.redaction.rules import redact
from duckwalk.settings.wording import Wording
from duckwalk_mind.language.english import words
from duckwalk_mind.noticing.entries import MAX_WORDS, MIN_WORDS
from duckwalk_mind.noticing.pieces import reaches_on
from duckwalk_mind.noticing.speech import LINK, QUESTION_MARK, Speech, one_line


def entry_faults(entry: Entry, walker: str, speech: Speech, wording: Wording) -> Iterator[str]:
    """Each rule that it breaks."""
    for fact in entry.facts:
        yield from _fact_faults(fact, entry.said, speech, wording)
    yield from _cut_faults(entry, speech)
    rest = entry.text
    for text in sorted((fact.text for fact in entry.facts), key=len, reverse=True):
        rest = " ".join(rest.rsplit(text, 1)) if text else rest
    frames = [words(wording.line(f"entry.{name}", walker=walker)) for name in ("opening", "nothing")]
    if words(rest) in [frame + words(wording.line("entry.done")) for frame in frames]:
        if not entry.done_quote:
            yield "mission done, with no quote"
    elif words(rest) not in frames:
        yield "a detail that no fact backs"
    if entry.done_quote not in entry.said or speech.cautions(one_line(entry.done_quote)):
        yield "mission done, on a quote that does not say so"
    if not MIN_WORDS <= len(entry.text.split()) <= MAX_WORDS:
        yield "too short or too long"
    if walker not in entry.text:
        yield "does not say who walked"
    if QUESTION_MARK.search(entry.text):
        yield "a question"
    if LINK.search(entry.text):
        yield "a link"


def _fact_faults(fact: Fact, said: str, speech: Speech, wording: Wording) -> Iterator[str]:
    if not fact.quote or fact.quote not in said:
        yield "a quote that was not said"
    if fact.thing not in fact.quote or fact.place not in fact.quote:
        yield "a thing or place outside its quote"
    elif fact.thing and not speech.was_noticed(fact.thing, fact.quote):
        yield "a thing that was not noticed"
    quote = LINK.sub("", redact(speech.mended(one_line(fact.quote))))
    text = fact.text.replace(wording.line("entry.wondered"), "") if QUESTION_MARK.search(quote) else fact.text
    unused = iter(words(QUESTION_MARK.sub(" ", quote).lower()))
    if not all(word in unused for word in words(text.lower())):
        yield "a new word, number, time or name"
    if not speech.cautions(text) >= speech.cautions(quote):
        yield "a hedge or negation lost"


def _cut_faults(entry: Entry, speech: Speech) -> Iterator[str]:
    """A quote can be exact and still mislead, if it stops just short of a "maybe" or a "no, wait"."""
    at = 0
    for fact in entry.facts:
        if (start := entry.said.find(fact.quote, at)) < 0:
            continue
        before, at = entry.said[at:start], start + len(fact.quote)
        if entry.said.count(fact.quote) > 1:
            continue  # which of them it quotes cannot be told
        if reaches_on(one_line(before), one_line(fact.quote), speech) or speech.opens_with_correction(
            one_line(entry.said[at:])
        ):
            yield "a quote cut off from its hedge, negation or correction"
