"""What an entry becomes when it or a fact is corrected or deleted. No I/O.

An entry says each thing several times: in its text, its transcript, and its facts and their quotes. What the user takes
out of one must go from them all, and each fact that stays must still quote the transcript.
"""

import re
from collections.abc import Sequence, Set
from difflib import SequenceMatcher

from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Entry, Fact
from duckwalk_agent.signals.recorder import safe
from duckwalk_mind.language.english import English, capitalized, stems, tidy, words

MAX_ENTRY_CHARACTERS = 2000
MAX_NAME_CHARACTERS = 80
_CUT = "…"
_OPENING = re.compile(r"[^:.]+: ")
"""It says who walked, and must not go with the first sentence."""
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")


def corrected(entry: Entry, typed: str, english: English) -> Entry:
    """The user's words become the transcript too. A fact follows its words, and goes if they do."""
    if (text := _typed(typed, MAX_ENTRY_CHARACTERS, "An entry")) == tidy(entry.text):
        return entry
    facts = [_carried(fact, entry.text, text, english) for fact in entry.facts]
    done_quote = entry.done_quote if entry.done_quote in text else ""
    return Entry(text, text, tuple(filter(None, facts)), entry.mission, done_quote, "corrected")


def without_fact(entry: Entry, fact: Fact, english: English) -> Entry | None:
    """None if nothing is left of the entry."""
    others = [other for other in entry.facts if other != fact]
    own = _names([fact], english) - _names(others, english)
    cut = entry.said.replace(fact.quote, _CUT) if fact.quote else entry.said
    said = _blanked(cut if all(other.quote in cut for other in others) else entry.said, own)
    others = [replace(other, text=_blanked(other.text, own), quote=_blanked(other.quote, own)) for other in others]
    gone = own | (english.content(f"{fact.text} {fact.quote}") - english.content(said))
    sentences = english.sentences(entry.text)
    kept = [one for one in sentences if not (english.content(one) & gone or fact.quote in one)]
    told = english.content(" ".join(kept))
    kept += [_sentence(other.text) for other in others if not _names([other], english) <= told]
    if not (others or english.content(said)):
        return None
    done_quote = entry.done_quote if entry.done_quote in said else ""
    text = " ".join(dict.fromkeys(kept)) or said
    if (opening := _OPENING.match(entry.text)) and opening[0] not in entry.said and not text.startswith(opening[0]):
        text = opening[0] + text
    return Entry(said, text, tuple(others), entry.mission, done_quote, "corrected")


def with_fact_corrected(entry: Entry, fact: Fact, typed_thing: str, typed_place: str, english: English) -> Entry:
    """The new words go where the old ones stood. Failing that, the old fact is deleted and a new one is added."""
    thing = _typed(typed_thing, MAX_NAME_CHARACTERS, "A thing")
    place = _typed(typed_place, MAX_NAME_CHARACTERS, "A place") if typed_place.strip() else ""
    if (thing, place) == (fact.thing, fact.place):
        return entry
    swaps = {old: new for old, new in ((fact.thing, thing), (fact.place, place)) if old and old != new}
    new = Fact(_swapped(fact.text, swaps), _swapped(fact.quote, swaps), thing, place)
    facts = tuple(
        new if one == fact else replace(one, text=_swapped(one.text, swaps), quote=_swapped(one.quote, swaps))
        for one in entry.facts
    )
    said, text, done_quote = (_swapped(part, swaps) for part in (entry.said, entry.text, entry.done_quote))
    gone = _names([fact], english) - _names(facts, english)
    still_said = english.content(" ".join([said, text, *(one.text for one in facts)]))
    if not gone & still_said and all(_is_grounded(one, said) for one in facts) and stems(thing) <= stems(new.text):
        return Entry(said, text, facts, entry.mission, done_quote, "corrected")
    rest = without_fact(entry, fact, english) or Entry("", "", mission=entry.mission, source="corrected")
    quote = _sentence(named := ", ".join(filter(None, [thing, place])))
    said, text = (f"{part} {quote}".strip() for part in (rest.said, rest.text))
    return replace(rest, said=said, text=text, facts=(*rest.facts, Fact(named, quote, thing, place)))


def _carried(fact: Fact, old: str, new: str, english: English) -> Fact | None:
    before, after = _WORD.findall(old), _WORD.findall(new)
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    swaps = {
        wrong: right
        for change, i, j, k, m in changes
        if change == "replace" and j - i == m - k
        for wrong, right in zip(before[i:j], after[k:m], strict=True)
        if english.content(wrong) - english.content(new)
    }
    text, thing, place = (_swapped(part, swaps) for part in (fact.text, fact.thing, fact.place))
    quote = next((one for one in english.sentences(new) if _is_in(thing or text, one)), None)
    if quote is None:
        return None
    was = next((one for one in english.sentences(old) if _is_in(fact.thing or fact.text, one)), fact.text)
    if len(english.negation.findall(quote)) > len(english.negation.findall(was)):
        return None
    is_still_true = english.content(text) <= english.content(quote) and all(
        bool(pattern.search(quote)) == bool(pattern.search(text)) for pattern in (english.hedge, english.negation)
    )
    return Fact(text if is_still_true else quote, quote, thing, place if _is_in(place, quote) else "")


def _typed(text: str, most: int, what: str) -> str:
    if len(text) > most:
        raise DuckWalkError(f"{what} has {most:,} characters at most. Shorten it.")
    if not words(plain := tidy(safe(text.replace("\r", "\n")))):
        raise DuckWalkError(f"{what} needs a word or two. To be rid of it, delete it.")
    return plain


def _names(facts: Sequence[Fact], english: English) -> frozenset[str]:
    return english.content(" ".join(f"{fact.thing} {fact.place}" if fact.thing else fact.text for fact in facts))


def _is_in(phrase: str, text: str) -> bool:
    return phrase.lower() in text.lower()


def _is_grounded(fact: Fact, said: str) -> bool:
    return fact.quote in said and _is_in(fact.thing, fact.quote) and _is_in(fact.place, fact.quote)


def _blanked(text: str, gone: Set[str]) -> str:
    return _WORD.sub(lambda word: _CUT if stems(word[0].replace("’", "'")) & gone else word[0], text)


def _swapped(text: str, swaps: dict[str, str]) -> str:
    if not (lowered := {old.lower(): new for old, new in swaps.items()}):
        return text
    pattern = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    return re.sub(rf"(?i)(?<!\w)(?:{pattern})(?!\w)", lambda old: lowered.get(old[0].lower(), old[0]), text)


def _sentence(text: str) -> str:
    return capitalized(text) + "." * (not text.endswith((".", "!", "?")))
