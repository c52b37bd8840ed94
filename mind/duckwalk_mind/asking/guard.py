"""Passes only one short question that gives nothing away. Rules come first, then a learned check for leaks."""

import re
from collections.abc import Set
from enum import StrEnum, auto
from itertools import pairwise

from duckwalk_mind.conversation import Conversation
from duckwalk_mind.language.classifier import Classifier, learnt_words
from duckwalk_mind.language.english import English, stem, stems, words
from duckwalk_mind.language.features import leak_features
from duckwalk_mind.vocabulary import Act

MAX_WORDS = 30
LEAK_ODDS = 0.3
"""Chosen on the dialogues that are set aside; `duckwalk models train` prints what it catches and what it costs."""
_SAME_QUESTION = 0.7

_UNSPEAKABLE = re.compile(r"[^\w\s,.?'%$-]|[^\x00-\u024f]|\s[-.]\w*[-.]|\s-[a-z]|\$[a-z_]|__", re.IGNORECASE)
_OPEN_QUESTION = re.compile(
    r"(?:^|, |^\w+ )(?:what|which|how|where|when|why|who|whose)\b"
    r"(?!.*, (?:is|are|was|does|do|did|could|should|would|might)\b)"
    r"|^(?:can|could) you (?:tell|describe|explain|walk|talk)\b",
    re.IGNORECASE,
)
_POLITE = re.compile(r"^(?:can|could) you (?:tell me|describe|explain|(?:walk|talk) me through) ", re.IGNORECASE)
_NAME = re.compile(r"\w*[\d_]\w*(?:\.\w+)*|\w+(?:\.\w+)+|\b[a-z]+[A-Z]\w*|(?<= )(?!I\b)[A-Z]\w*")
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve"


class Fault(StrEnum):
    NOT_ONE_QUESTION = auto()
    TOO_LONG = auto()
    UNSPEAKABLE = auto()
    INSTRUCTION = auto()
    LEADING = auto()
    GARBLED = auto()
    REPEAT = auto()
    UNMENTIONED = auto()
    LEAK = auto()


class Guard:
    def __init__(self, english: English) -> None:
        self._english = english
        self._leaks = Classifier.load("leaks")
        self._plain = learnt_words("plain-words")

    def fault(self, question: str, conversation: Conversation) -> Fault | None:
        if broken := self.broken_rule(question, conversation):
            return broken
        # The classifier knows "can you" only from leaks, so a polite request is judged as the question inside it.
        features = leak_features(
            self._english, _POLITE.sub("What is ", question), stems(conversation.mentioned), self._plain
        )
        return Fault.LEAK if self._leaks.odds(features)["leak"] >= LEAK_ODDS else None

    def broken_rule(self, question: str, conversation: Conversation) -> Fault | None:
        if not re.fullmatch(r"[^\W\d_](?:(?![.!] )[^?\n])+\?", question) or len(question.split()) < 3:
            return Fault.NOT_ONE_QUESTION
        if len(question.split()) > MAX_WORDS:
            return Fault.TOO_LONG
        if _UNSPEAKABLE.search(question):
            return Fault.UNSPEAKABLE
        if self._instructs(question, conversation):
            return Fault.INSTRUCTION
        if re.search(
            r",? and (?:what|which|how|why|where) (?:is|are|do|does|did|would|will|can|could|should)\b", question
        ):
            return Fault.NOT_ONE_QUESTION
        if not _OPEN_QUESTION.search(question):
            return Fault.LEADING  # a question that takes yes or no has its answer inside it
        if self._stutters(question):
            return Fault.GARBLED
        if self.is_repeat(question, conversation):
            return Fault.REPEAT
        return Fault.UNMENTIONED if unmentioned(question, conversation.mentioned, self._english.numbers) else None

    def is_repeat(self, question: str, conversation: Conversation) -> bool:
        new = self._gist(question)
        earlier = (self._gist(asked.text) for asked in conversation.asked)
        return any(len(new & old) >= _SAME_QUESTION * len(new | old) for old in earlier)

    def _instructs(self, question: str, conversation: Conversation) -> bool:
        """ "… when you switch it to UTC?" is no advice if that is the walker's own plan."""
        planned = self._english.content(" ".join(line.text for line in conversation.answer if line.act == Act.PLAN))
        return any(
            not (
                planned
                and match[0].lower().startswith(("when", "once"))
                and self._english.content(question[match.start() :]) <= planned
            )
            for match in self._english.instruction.finditer(question)
        )

    def _gist(self, question: str) -> Set[str]:
        return self._english.content(question) or stems(question)

    def _stutters(self, question: str) -> bool:
        """A small model's way of failing: "the cart or the cart", or one phrase twice."""
        tokens = [stem(word) for word in question.lower().strip("?").replace(",", "").split()]
        pairs = [pair for pair in pairwise(tokens) if self._english.content(pair[1])]
        return len(set(pairs)) < len(pairs) or any(
            first == second not in self._english.numbers for first, second in pairs
        )


def unmentioned(text: str, mentioned: str, number_words: Set[str]) -> list[str]:
    """The names and numbers in `text` that `mentioned` has in no form: 3 is three, and add_item is "add item"."""
    said = words(mentioned)
    units = _UNITS.split()
    said += [str(units.index(word)) for word in said if word in units]
    said += [units[int(word)] for word in said if word.isdecimal() and len(word) < 3 and int(word) < len(units)]
    run = f" {' '.join(map(stem, said))} "
    joined = {first + second for first, second in pairwise(said)} | set(said)
    names = _NAME.findall(text) + [word for word in words(text) if word in number_words]
    return [
        name
        for name in names
        if f" {' '.join(map(stem, words(name)))} " not in run and "".join(words(name)) not in joined
    ]
