"""Checks what is about to be said at the desk: by the walk's own guard, and against the code that was read.

The guard is made for speech. Here a question may also quote, so each quotation is first looked up in the project,
and the guard judges the words around it. Code that is not already there, which is what a patch is, never passes.
"""

import re

from duckwalk.text import one_line
from duckwalk_agent.desk.answering.reading import Shown
from duckwalk_agent.desk.hunting.findings import MAX_QUOTE_CHARACTERS, Place
from duckwalk_mind.asking.guard import Fault, unmentioned
from duckwalk_mind.conversation import Conversation, Said
from duckwalk_mind.language.english import stems
from duckwalk_mind.mind import Mind
from duckwalk_mind.vocabulary import Act

_CAUSE_WORDS = 60
_QUOTE = re.compile(r"`([^`]+)`")
_PLACE = re.compile(r"([\w./@+-]+\.\w+):(\d{1,7})\b")
_LINE = re.compile(r"\blines? (\d{1,7})\b", re.IGNORECASE)
_CODE = re.compile(r"[`=<>+*/{}\[\]|&^%\\]|\w\(| - ")


class Checker:
    def __init__(self, mind: Mind, shown: Shown, conversation: Conversation) -> None:
        findings, excerpts = shown.findings, shown.excerpts
        self._mind, self._excerpts, self._conversation = mind, excerpts, conversation
        self._names = {place.symbol for place in findings.places} - {""}
        parts = [*(f"{one.file}\n{one.text}" for one in excerpts), findings.failure.details, conversation.mentioned]
        self._seen = "\n".join([*parts, *findings.slots.values()])

    def fault(self, question: str, is_prepared: bool = False) -> Fault | None:
        """A prepared question answers to the guard's rules, and a model's to its check for leaks as well."""
        if not self._is_real(question):
            return Fault.LEAK if self._brings_code(question) else Fault.UNMENTIONED
        if self._mind.guard.is_repeat(question, self._conversation):
            return Fault.REPEAT
        words = _LINE.sub("the line", _PLACE.sub("the line", _QUOTE.sub(_spoken, question)))
        known = Said(" ".join(["line", *([words] if is_prepared else self._in_the_code(words))]), Act.CONTEXT, -1)
        conversation = Conversation(self._conversation.clues, [known, *self._conversation.said])
        judge = self._mind.guard.broken_rule if is_prepared else self._mind.guard.fault
        return judge(words, conversation)

    def names_code(self, question: str) -> bool:
        about = stems(question)
        is_quoting = bool(_QUOTE.search(question) or _LINE.search(question))
        return is_quoting or any(stems(name) <= about for name in self._names)

    def place(self, text: str, why: str) -> Place | None:
        """The first file:line in the text that is a line of code that was read. A file may be named by its end."""
        for file, number in _PLACE.findall(text):
            for one in self._excerpts:
                code = dict(enumerate(one.lines, one.first_line)).get(int(number), "").strip()
                if code and f"/{one.file}".endswith(f"/{file.removeprefix('./')}"):
                    return Place(one.file, int(number), "", why, code)
        return None

    def cause(self, text: str, prescription: re.Pattern[str]) -> str:
        """Its sentences, up to the first that prescribes, brings code of its own, or names what is not there."""
        kept: list[str] = []
        for sentence in re.split(r"(?<=[.!?;]) ", one_line(text.partition("\n\n")[0])):
            prose = _LINE.sub("", _PLACE.sub("", _QUOTE.sub("it", sentence)))
            is_clean = self._is_real(sentence) and not (_CODE.search(prose) or prescription.search(prose))
            is_short = len(" ".join([*kept, sentence]).split()) <= _CAUSE_WORDS
            is_whole = sentence.endswith((".", ";"))
            if not (is_clean and is_short and is_whole) or unmentioned(prose, self._seen, frozenset()):
                break
            kept.append(sentence)
        whole = re.sub(r";$", ".", " ".join(kept))
        return whole if self.names_code(whole) else ""

    def _is_real(self, text: str) -> bool:
        lines = [int(line) for line in _LINE.findall(text)]
        return (
            all(map(self._is_quotation, _QUOTE.findall(text)))
            and all(self.place(match[0], "") for match in _PLACE.finditer(text))
            and all(any(one.first_line <= line <= one.last_line for one in self._excerpts) for line in lines)
        )

    def _brings_code(self, text: str) -> bool:
        return any(_CODE.search(quote) and not self._is_quotation(quote) for quote in _QUOTE.findall(text))

    def _is_quotation(self, quote: str) -> bool:
        tokens = re.findall(r"\w+|\S", quote.removesuffix("()"))
        edges = [r"(?<!\w)" * bool(re.match(r"\w", quote)), r"(?!\w)" * bool(tokens and re.match(r"\w", tokens[-1]))]
        pattern = r"\s*".join(map(re.escape, tokens)).join(edges)
        return len(quote) <= MAX_QUOTE_CHARACTERS and bool(tokens and re.search(pattern, self._seen))

    def _in_the_code(self, words: str) -> list[str]:
        """The names and numbers that nobody has said, but that are there to be read."""
        numbers = self._mind.english.numbers
        return [name for name in unmentioned(words, "", numbers) if not unmentioned(name, self._seen, numbers)]


def _spoken(quote: re.Match[str]) -> str:
    """One word in place of a quotation: its first name, or else "it"."""
    name = re.search(r"[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)*", quote[1])
    return name[0] if name else "it"
