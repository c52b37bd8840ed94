"""Chooses a mission, and checks it. Missions are written by code, from missions.toml and the checked facts."""

import random
import re
from collections.abc import Iterator, Sequence

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Fact
from duckwalk.settings.wording import Wording, fill
from duckwalk_mind.language.english import stem, stems, words
from duckwalk_mind.noticing.speech import LINK, Speech, one_line

KINDS = ("walk", "nature", "explore")
MAX_WORDS = 30
_REMEMBERED_MISSIONS = 5
_FROM_FACTS_SHARE = 0.5
_RECENT_FACTS = 30
_THING_WORDS = 5
_ARTICLE = re.compile(r"^(?:(?:an?|the|some|this|these|one|like|lots of|loads of|lot of) )+")
_UNSAYABLE = re.compile(r"\b(?:i|me|my|we|our|your|it|its|them|their|his|her|what|some(?:thing|one|body))\b|[^a-z' -]")
"""In a thing or a place: what would mean something else from the duck's beak, or is no plain phrase."""


class Missions:
    def __init__(self, speech: Speech, wording: Wording) -> None:
        def pattern(name: str, frame: str = r"\b(?:%s)(?:e?s)?\b") -> re.Pattern[str]:
            return wording.pattern(f"patterns.{name}", frame)

        self._speech = speech
        self._wording = wording
        listed = " ".join(text for name in ("verbs", "safe_nouns", "plain") for text in wording.all(f"lists.{name}"))
        self._safe = stems(listed) | set(map(stem, speech.english.small))
        self._verbs = frozenset(words(" ".join(wording.all("lists.verbs"))))
        self._risky, self._time_of_day, self._living = pattern("risky"), pattern("time_of_day"), pattern("living")

    def choose(self, kind: str, facts: Sequence[Fact], last_missions: Sequence[str], seed: int) -> str:
        if kind not in KINDS:
            raise DuckWalkError(f"There is no notice walk of the kind {kind!r}. Use one of: {', '.join(KINDS)}.")
        chance = random.Random(seed)
        recent = list(last_missions[-_REMEMBERED_MISSIONS:])
        usable = [fact for fact in facts[-_RECENT_FACTS:] if self._is_usable(fact)]
        fresh = [fact for fact in usable if not any(self._name(fact) in mission for mission in recent)]
        built = [
            fill(form, {"seen": self._seen(fact)})
            for fact in fresh
            if kind != "nature" or self._living.search(fact.thing)
            for form in self._wording.all(f"{kind}.from_facts")
        ]
        general = self._wording.all(f"{kind}.general")
        for pool in (built if chance.random() < _FROM_FACTS_SHARE else [], general):
            # One that was given longer ago may come again, but only when the others are used up.
            for mission in sorted(chance.sample(pool, len(pool)), key=lambda mission: mission in last_missions):
                if mission not in recent and not any(self.faults(mission, usable)):
                    return mission
        raise DuckWalkError(
            f"`{kind}.general` in missions.toml has too few missions that pass the checks. "
            f"Give it more than {_REMEMBERED_MISSIONS}, whose words are in its lists."
        )

    def faults(self, mission: str, facts: Sequence[Fact]) -> Iterator[str]:
        """Each rule that it breaks."""
        said = words(mission)
        joined = re.findall(r"(?:\b(?:and|then|also|or)|[,;:]) (\w+)", mission.lower())
        if re.search(r"[.!] |[?;\n]", mission) or self._verbs & set(joined) or "then" in said:
            yield "not one task"
        if len(mission.split()) > MAX_WORDS:
            yield "too long"
        if not {"you", "your"} & set(said):
            yield "not said to you"
        if not said or said[0] not in self._verbs:
            yield "no allowed verb"
        if self._risky.search(mission) or LINK.search(mission):
            yield "risky"
        if self._time_of_day.search(mission):
            yield "a time of day"
        known = stems(" ".join(f"{fact.thing} {fact.place}" for fact in facts if self._is_usable(fact)))
        if stems(mission) - self._safe - known:
            yield "a word from no fact and no list"

    def _is_usable(self, fact: Fact) -> bool:
        quote = self._speech.mended(one_line(fact.quote))
        return (
            0 < len(fact.thing.split()) <= _THING_WORDS
            and fact.thing in fact.quote
            and fact.place in fact.quote
            and not _UNSAYABLE.search(one_line(fact.thing).lower())
            and self._speech.was_noticed(fact.thing, fact.quote)
            and not (self._speech.negations(quote) or self._risky.search(quote))
        )

    def _name(self, fact: Fact) -> str:
        thing = self._speech.english.bare(one_line(fact.thing))
        return _ARTICLE.sub("", thing[:1].lower() + thing[1:])

    def _seen(self, fact: Fact) -> str:
        """No list of dangers is complete, so a place is named only if all its words are known to be safe."""
        place = one_line(fact.place).lower()
        is_safe = not _UNSAYABLE.search(place) and stems(place) <= self._safe
        is_hedged = self._speech.hedges(one_line(fact.quote)) or re.search(r"\?|\bor\b", fact.quote, re.IGNORECASE)
        form = "seen.hedged" if is_hedged else "seen.sure"
        return self._wording.line(form, thing=self._name(fact), place=place if is_safe else "").strip()
