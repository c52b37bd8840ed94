"""Whether the walker's words show that the mission was done. When in doubt, they do not."""

import re
from collections.abc import Iterable

from duckwalk.messages import Fact
from duckwalk_mind.language.english import words
from duckwalk_mind.noticing.speech import Speech, one_line

_ANYWHERE = re.compile(r"\b(?:as you walk|on your way|near you)\b")


def done_quote(mission: str, quotes: Iterable[str], facts: Iterable[Fact], speech: Speech) -> str:
    claims = [quote for quote in quotes if _claims_mission(quote, speech)]
    finds = [fact.quote for fact in facts if _fulfils(fact, mission, speech)]
    return next(iter(claims + finds), "") if mission else ""


def _claims_mission(quote: str, speech: Speech) -> bool:
    text = one_line(quote)
    return bool(speech.claims_mission(text)) and not (speech.cautions(text) or "?" in text)


def only_claims(quote: str, speech: Speech) -> bool:
    claim = speech.claims_mission(text := one_line(quote))
    return bool(claim and _claims_mission(quote, speech) and not words(text[claim.end() :]))


def _fulfils(fact: Fact, mission: str, speech: Speech) -> bool:
    """The mission was to find something, and the fact has every word that describes it."""
    seek = speech.seek.match(mission := one_line(mission))
    if not (seek and fact.thing) or speech.cautions(one_line(fact.quote)) or "?" in fact.quote:
        return False
    sought = speech.english.content(_ANYWHERE.sub("", mission[seek.end() :]))
    is_simple = not re.search(r"\b(?:not|never|no|other|another|else|more|most|least|same|different)\b", mission)
    return is_simple and bool(sought) and sought <= speech.english.content(fact.thing)
