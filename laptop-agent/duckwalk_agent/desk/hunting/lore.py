"""What the duck knows about bugs: troubles.toml and concepts.toml, which a file in the config folder can override."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from duckwalk.settings.wording import Wording, fill, slots_of
from duckwalk_agent.desk.hunting.code import Function
from duckwalk_agent.desk.hunting.facts import operand

_LINE_CHARACTERS = 400


class Concept(Struct, frozen=True):
    name: str
    about: str


class Trap(NamedTuple):
    """A line of a kind that often surprises."""

    concept: str
    line: int


class Lore:
    def __init__(self, config_folder: Path | None = None) -> None:
        self._troubles = Wording(Path(__file__).with_name("troubles.toml"), config_folder)
        self._concepts = Wording(Path(__file__).with_name("concepts.toml"), config_folder)
        self.common_words = " ".join(self._troubles.all("lists.common"))
        self.of_the_line = self._troubles.all("lists.of_the_line")
        self.of_a_result = self._troubles.all("lists.of_a_result")

    def trouble_of(self, headline: str, details: str) -> tuple[str, str]:
        """The kind of failure, and the name that its message is about. The headline counts before the rest."""
        rest = "\n".join(line[:_LINE_CHARACTERS] for line in details.split("\n") if not line.startswith((" ", ">")))
        for text in (headline, rest):
            for trouble in self._troubles.all("lists.failures"):
                if match := self._search(f"{trouble}.failure", text):
                    return trouble, next(filter(None, match.groups()), "")
        return "", ""

    def troubles_asked(self, question: str) -> list[str]:
        return [one for one in self._troubles.all("lists.asked") if self._search(f"{one}.asked", question, r"\b(?:%s)")]

    def telling_line(self, troubles: Iterable[str], function: Function) -> int:
        """The function's only line of a sort that such trouble comes from, or 0."""
        for key in (f"{trouble}.lines" for trouble in troubles):
            found = [(number, match) for number, text in function.body if (match := self._search(key, text))]
            for sort in _entries(self._troubles, key):
                if len(lines := [number for number, match in found if re.search(sort, match.string, re.I)]) == 1:
                    return lines[0]
        return 0

    def value_on(self, trouble: str, statement: str, thing: str) -> tuple[str, str]:
        """The expression that the failure is about, and what was asked of it."""
        marked = re.sub(rf"(?<!\w){re.escape(thing)}(?!\w)", "THING", statement) if thing else statement
        if not (match := self._search(f"{trouble}.value", marked)):
            return "", thing
        value, *asked = (group.replace("THING", thing) for group in match.groups() if group is not None)
        # The pattern runs back over brackets, and may have gone past one that is still open.
        whole = (value[start:] for start in range(len(value)) if not start or value[start - 1] in "([")
        value = next((one for one in whole if operand(f"{one})", ends="") == one), "")
        return value, next(iter(asked), thing)

    def traps_in(self, function: Function) -> Iterator[Trap]:
        for concept in self._concepts.all("lists.traps"):
            if function.file.rpartition(".")[2] in self._concepts.all(f"{concept}.endings"):
                pattern = self._concepts.pattern(f"{concept}.lines", "(?-i:%s)")
                yield from [Trap(concept, number) for number, text in function.numbered if pattern.search(text)][:1]

    def concept(self, key: str) -> Concept | None:
        name, about = _entries(self._concepts, f"{key}.name"), _entries(self._concepts, f"{key}.about")
        return Concept(name[0], about[0]) if name and about else None

    def reason(self, why: str) -> str:
        return self._troubles.line(f"reasons.{why}")

    def confidence(self, grounds: str, facts: Mapping[str, str]) -> tuple[str, str]:
        """The level, and what it rests on."""
        level, _, reason = self._troubles.line(f"confidence.{grounds}", **facts).partition(": ")
        return level, reason

    def said(self, sections: Iterable[str], key: str, facts: Mapping[str, str]) -> list[str]:
        """Each section's entries under this key that the facts can fill, in order."""
        templates = (text for section in sections for text in _entries(self._troubles, f"{section}.{key}"))
        return [fill(text, facts) for text in templates if all(facts.get(slot) for slot in slots_of(text))]

    def _search(self, key: str, text: str, frame: str = "(?m)%s") -> re.Match[str] | None:
        return self._troubles.pattern(key, frame).search(text) if _entries(self._troubles, key) else None


def _entries(wording: Wording, key: str) -> list[str]:
    """A section has only the keys that it needs."""
    try:
        return wording.all(key)
    except KeyError:
        return []
