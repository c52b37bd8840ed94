"""Follows the evidence through the code: from a traceback or a failing test to what it calls, and to what changed."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from enum import StrEnum, auto

from duckwalk.messages import Breadcrumb
from duckwalk_agent.desk.hunting.code import Code, Function, bare
from duckwalk_agent.desk.hunting.evidence import Evidence, changed_lines
from duckwalk_agent.desk.index import Match
from duckwalk_agent.desk.index.search.frames import Frame, all_frames
from duckwalk_mind.language.clues import read_clues
from duckwalk_mind.language.english import stems

_CHECK = re.compile(r"(?i)\b(?:assert|expect\b|should\b|t\.(?:error|fatal))")
_EXPECTS_ERROR = re.compile(r"(?i)raises|throws?\b")
_NAME = re.compile(r"`(\w+)|\b(\w+)\(|\b(\w+_\w+|\w*[a-z][A-Z]\w*)\b|\w\.(\w+)\b")
_COMPARER = re.compile(r"(?i)^(?:is_?|are_?)?(?:same|equals?|eq|close|approx\w*)$|^assert")
_PROSE = (".md", ".rst", ".txt", ".adoc")
_MAX_FRAMES = 40
_MAX_CALLED = 3
_CALL_DEPTH = 3
_MAX_REACHED = 40
"""Functions, in the search for a changed one on the failing path."""


class Why(StrEnum):
    """How a lead was come by."""

    RAISED = auto()
    ON_THE_WAY = auto()
    TESTED = auto()
    CHECK = auto()
    FROM_TEST = auto()
    CHANGED = auto()
    CALLED = auto()
    ORIGIN = auto()
    SOURCE = auto()
    NAMED = auto()
    WORDS = auto()
    FAINT = auto()


@dataclass(frozen=True)
class Lead:
    function: Function
    line: int
    why: Why
    note: str = ""
    """The index's own word on why."""


class Trail:
    def __init__(self, code: Code, evidence: Evidence, subject: Set[str]) -> None:
        """`subject` holds the stems of the words of the question and the error that are not those of any bug."""
        self._code, self._evidence, self._subject = code, evidence, subject
        self._changed = {
            file: [min(line, code.lengths[file]) for line in lines]
            for file, lines in changed_lines(evidence.breadcrumb.diff).items()
            if code.lengths.get(file)
        }

    def leads(self) -> list[Lead]:
        """The best first."""
        failure = self._evidence.failure
        leads = [*self._from_failure(), *self._from_question()]
        if self._subject or failure.excerpt:
            leads += self._from_search(failure.excerpt if not leads else "")
        return leads or [
            Lead(self._code.around(file, lines[0]), lines[0], Why.CHANGED) for file, lines in self._edits()
        ]

    def changes_in(self, function: Function) -> list[int]:
        """None if all of it is new, since then no line stands out."""
        lines = [line for line in self._changed.get(function.file, ()) if function.holds(line)]
        return lines if len(lines) < max(len(function.numbered), 2) else []

    def _edits(self) -> Iterator[tuple[str, list[int]]]:
        return ((file, lines) for file, lines in self._changed.items() if lines and not file.endswith(_PROSE))

    def _from_failure(self) -> list[Lead]:
        frames = [(self._code.around(file, line), line) for file, line in self._frames(self._evidence.failure.log)]
        if not frames and (test := read_clues(Breadcrumb(error=self._evidence.failure.excerpt)).test):
            frames = [(one, one.line) for one in self._code.named(test)[:1]]
        asserting = [(one, line) for one, line in frames if _CHECK.search(one.statement(line))]
        in_tests = [(one, line) for one, line in frames if one.is_test]
        checks = [Lead(one, line, Why.CHECK) for one, line in asserting + in_tests]
        inside = [frame for frame in frames if frame not in asserting + in_tests]
        # What called a failed check is only the test's runner.
        if checks and frames[0] not in inside and (tested := self._tested(checks[0])):
            culprits = self._changed_from(tested)
            called = [Lead(one, one.line, Why.CALLED) for one in self._calls_of(tested[0])[:_MAX_CALLED]]
            first = Lead(tested[0], tested[0].line, Why.TESTED)
            others = [Lead(one, one.line, Why.TESTED) for one in tested[1:] if not one.is_plumbing]
            return [*culprits[:1], first, checks[0], *culprits[1:], *called, *others]
        if frames and frames[0] not in inside:
            return [checks[0], *(Lead(one, line, Why.ON_THE_WAY) for one, line in inside)]
        leads = [Lead(one, line, Why.ON_THE_WAY if at else Why.RAISED) for at, (one, line) in enumerate(inside)]
        culprits = self._changed_from([lead.function for lead in leads])
        feeding = [one for top, line in inside[:1] for one in self._code.called(bare(top.statement(line)), top)]
        called = [Lead(one, one.line, Why.CALLED) for one in feeding]
        in_the_test = [Lead(one.function, one.line, Why.FROM_TEST) for one in checks[:1]]
        return [*leads[:1], *culprits[:1], *leads[1:], *in_the_test, *called]

    def _frames(self, log: str) -> list[Frame]:
        """One past a file's end is from an older version."""
        root, lengths = self._code.index.root, self._code.lengths
        return [one for one in all_frames(log, root, lengths) if 0 < one.line <= lengths[one.file]][:_MAX_FRAMES]

    def _tested(self, check: Lead) -> list[Function]:
        """What the failed check calls, then what made the values that it checks, then the rest of the test."""
        test, statement = check.function, bare(check.function.statement(check.line))
        names = set(re.findall(r"\w+", statement))
        before = [text for number, text in reversed(test.body) if number < check.line]
        feeding = [text for text in before if names & set(re.findall(r"\w+", text.partition("=")[0]))]
        rest = before if check.line > test.line else [text for _, text in test.body]
        block = [text for number, text in test.body if number > check.line and _EXPECTS_ERROR.search(statement)]
        texts = (statement, *block[:1], *feeding, *rest)
        called = dict.fromkeys(one for text in texts for one in self._code.called(text, test))
        about = stems(test.test_name or test.name) | self._subject

        def unlikeliness(one: Function) -> tuple[bool, ...]:
            return bool(_COMPARER.search(one.name)), one.is_plumbing, not stems(one.name) <= about

        return sorted(called, key=unlikeliness)[:_MAX_CALLED]

    def _calls_of(self, function: Function) -> list[Function]:
        return list(self._code.called("\n".join(text for _, text in function.body), function))

    def _changed_from(self, functions: list[Function]) -> list[Lead]:
        """The changes in these functions and in those that they call, the nearest first."""
        reached = dict.fromkeys(functions)
        for _ in range(_CALL_DEPTH if self._changed else 0):
            functions = [one for caller in functions for one in self._calls_of(caller) if one not in reached]
            reached |= dict.fromkeys(functions := functions[: max(0, _MAX_REACHED - len(reached))])
        return [Lead(one, lines[0], Why.CHANGED) for one in reached if (lines := self.changes_in(one))]

    def _from_question(self) -> Iterator[Lead]:
        """The lines that it gives, and the functions that it names as code if there is no doubt which is meant."""
        question = self._evidence.question
        for file, line in self._frames(question):
            yield Lead(self._code.around(file, line), line, Why.NAMED)
        for name in dict.fromkeys(filter(None, map("".join, _NAME.findall(question)))):
            named = self._code.named(name)
            named = [one for one in named if f"{one.owner}.{name}" in question and one.owner] or named
            if len({(one.file, one.owner) for one in named}) == 1:
                yield Lead(named[-1], named[-1].line, Why.NAMED)  # those before it are its overloads

    def _from_search(self, failure: str) -> Iterator[Lead]:
        for place in self._code.index.search(self._evidence.question, failure):
            function = self._code.around(place.file, place.line, place.symbol)
            if not (place.pinned and function.name) and (better := self._better_than(function, place)):
                yield Lead(better, better.line, Why.WORDS, place.why)
            title = self._subject & stems(f"{place.file} {place.symbol}")
            body = self._subject & stems(" ".join(function.lines))
            is_clear = place.pinned or bool(title) or len(body) >= min(2, len(self._subject)) > 0
            yield Lead(function, max(place.line, function.line), Why.WORDS if is_clear else Why.FAINT, place.why)

    def _better_than(self, function: Function, place: Match) -> Function | None:
        """Words may match a file's heading, a constant or an inline test, when it is a function there that is meant."""
        if function.name and not function.is_test:
            return None
        others = [one for one in self._code.in_file(place.file) if not one.is_test]
        named = [one for one in others if stems(one.name) and stems(one.name) <= self._subject]
        using = [one for one in others if place.symbol.isupper() and place.symbol in "\n".join(one.lines)]
        return next(iter(named + using), None)


def suspect_among(leads: list[Lead]) -> Lead | None:
    """What the question will be about. A search may put a test or the manual just ahead of it."""
    clear = [lead for lead in leads if lead.why != Why.FAINT]
    if not clear or clear[0].why not in (Why.WORDS, Why.CHECK):
        return next(iter(clear), None)
    code = [lead for lead in clear[:3] if not (lead.function.is_test or lead.function.file.endswith(_PROSE))] or clear
    return code[0]
