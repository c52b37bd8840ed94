"""The hunt put together: the places, the kind of trouble, and the facts that fill in what the duck says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from duckwalk.messages import Breadcrumb
from duckwalk_agent.desk.hunting.code import Code, Function
from duckwalk_agent.desk.hunting.evidence import Evidence, Failure
from duckwalk_agent.desk.hunting.facts import facts_of, last_assignment
from duckwalk_agent.desk.hunting.lore import Lore, Trap
from duckwalk_agent.desk.hunting.trail import Lead, Trail, Why, suspect_among
from duckwalk_agent.desk.hunting.values import outcome
from duckwalk_agent.desk.index import Index
from duckwalk_mind.language.clues import read_clues
from duckwalk_mind.language.english import English

MAX_PLACES = 5
_GUESSES = 4
MAX_QUOTE_CHARACTERS = 60
"""A longer piece of code would swamp a question."""


class Place(Struct, frozen=True):
    file: str
    line: int
    symbol: str
    why: str
    code: str


@dataclass(frozen=True)
class Findings:
    question: str
    failure: Failure
    breadcrumb: Breadcrumb
    """About this failure and this function, for the mind."""
    places: tuple[Place, ...] = ()
    troubles: tuple[str, ...] = ()
    """Sections of troubles.toml, the most particular first."""
    facts: tuple[tuple[str, str], ...] = ()
    traps: tuple[Trap, ...] = ()
    grounds: str = "none"
    """A key of [confidence] in troubles.toml."""

    @property
    def said(self) -> str:
        """The question as a turn of talk. Of an error that was pasted with it, that is only the first line."""
        return self.question.partition("\n")[0]

    @property
    def slots(self) -> dict[str, str]:
        return dict(self.facts)

    @property
    def needs_more(self) -> bool:
        return "code" not in self.slots


def hunt(index: Index, evidence: Evidence, lore: Lore, english: English) -> Findings:
    common = english.content(lore.common_words)
    subject = english.content(evidence.question) - common
    if not evidence.failure.excerpt:
        evidence = Evidence(evidence.question, _seen_failure(evidence, subject, english), evidence.breadcrumb)
    breadcrumb = replace(evidence.breadcrumb, error=evidence.failure.excerpt, diff="", files=(), functions=())
    code, clues = Code(index), read_clues(breadcrumb)
    trail = Trail(code, evidence, subject or english.content(re.sub(r"\b\d+\b", "", clues.headline)) - common)
    failure = evidence.failure
    leads, trouble, thing = _diagnosed(trail.leads(), clues.headline, failure, lore)
    if (suspect := suspect_among(leads)) is None:
        return Findings(evidence.question, failure, breadcrumb, _places(leads, lore))
    function = suspect.function
    has_failure = any(lead.why in (Why.CHECK, Why.RAISED) for lead in leads)
    trouble = trouble or ("crash" if suspect.why == Why.RAISED else "wrong" * has_failure)
    facts = facts_of(function) | _check_facts(leads, failure)
    changes, traps, line = trail.changes_in(function), tuple(lore.traps_in(function)), suspect.line
    differs = facts.pop("difference") * (trouble == "wrong")
    if traps and differs == "off_by_one":  # small numbers are often one apart by chance
        differs = ""
    troubles = tuple(dict.fromkeys(filter(None, [differs, trouble, *lore.troubles_asked(evidence.question)])))
    if suspect.why == Why.WORDS or (line == function.line and suspect.why != Why.RAISED):
        naming = [number for number, _ in function.body if thing and thing in function.statement(number)]
        line = [*naming, *changes, *(trap.line for trap in traps), lore.telling_line(troubles, function) or line][0]
    value, thing = lore.value_on(trouble, function.statement(line), thing)
    upstream = list(_upstream(code, function, line, value))
    facts |= {
        "code": function.name or PurePosixPath(function.file).name,
        "function": function.name,
        "file": function.file,
        "line": str(line),
        "changed": str(changes[0]) if changes else "",
        "value": value,
        "thing": thing,
        "source": next((lead.function.name for lead in upstream if lead.why == Why.SOURCE), ""),
        "test": _test_name(leads, clues.test),
        "command": failure.command,
    }
    is_a_change = line in changes and suspect.why != Why.RAISED
    focus = Lead(function, line, Why.CHANGED) if is_a_change else Lead(function, line, suspect.why, suspect.note)
    before, after = leads[: leads.index(suspect)], leads[leads.index(suspect) + 1 :]
    next_best = [lead for lead in after[:2] if lead.why in (Why.CHANGED, Why.ON_THE_WAY)]
    names = tuple(filter(None, [function.name]))
    return Findings(
        evidence.question,
        failure,
        replace(breadcrumb, files=(function.file,), functions=names, file=function.file, line=line),
        _places([*before, focus, *next_best, *upstream, *after], lore),
        troubles,
        tuple((name, fact) for name, fact in facts.items() if _is_quotable(fact) or name in ("code", "file")),
        traps,
        _grounds(suspect.why, trouble, bool(changes), has_failure),
    )


def _diagnosed(leads: list[Lead], headline: str, failure: Failure, lore: Lore) -> tuple[list[Lead], str, str]:
    """With the trouble and its thing. An error raised in a test is not about any line of what that test calls."""
    trouble, thing = lore.trouble_of(headline, failure.details)
    check = next((lead for lead in leads if lead.why == Why.CHECK), None)
    if check and trouble in lore.of_a_result and any(lead.why == Why.TESTED for lead in leads):
        return leads, "unusable", ""
    if check and trouble in lore.of_the_line:
        leads = [Lead(check.function, check.line, Why.RAISED), *(lead for lead in leads if lead is not check)]
    return leads, trouble, thing


def _seen_failure(evidence: Evidence, subject: frozenset[str], english: English) -> Failure:
    """An error in the question itself; or else the agent's latest, unless the question is about something else."""
    if "\n" in evidence.question or re.search(r"\w(?:Error|Exception): ", evidence.question):
        return Failure.first_in(evidence.question, "the error in your question")
    seen = evidence.breadcrumb
    if subject and not subject & english.content(seen.error):
        return Failure()
    origin = f"the last failure of `{seen.command}`" if seen.command else "the error in your editor"
    return Failure.first_in(seen.error, origin, seen.command)


def _upstream(code: Code, function: Function, line: int, value: str) -> Iterator[Lead]:
    """Where the value that failed was set, and the function that it came from."""
    origin = last_assignment(function, re.split(r"[\[(]", value)[0], line) if value else 0
    for source in islice(code.called(function.statement(origin) if origin else value, function), 1):
        yield Lead(source, source.line, Why.SOURCE)
    if origin:
        yield Lead(function, origin, Why.ORIGIN)


def _check_facts(leads: list[Lead], failure: Failure) -> dict[str, str]:
    check = next((lead for lead in leads if lead.why == Why.CHECK), None)
    tested = next((lead.function.name for lead in leads if lead.why == Why.TESTED), "")
    statements = [check.function.statement(check.line)] if check else [""]
    if check:
        earlier = (number for number, _ in reversed(check.function.body) if number < check.line)
        statements += [text for text in map(check.function.statement, earlier) if re.match(r"[^(]*\w ?:?=", text)]
    return outcome(failure.details, tested, statements)._asdict()


def _test_name(leads: list[Lead], in_the_log: str) -> str:
    """A log also holds its runner's own names, such as `TestContext`, so the project has to bear the name out."""
    tests = [lead.function for lead in leads if lead.why in (Why.CHECK, Why.FROM_TEST, Why.RAISED)]
    return next(filter(None, (one.test_name or in_the_log * (one.name == in_the_log) for one in tests)), "")


def _is_quotable(fact: str) -> bool:
    return 0 < len(fact) <= MAX_QUOTE_CHARACTERS and not re.search(r"[`\n]|\.\.\.|\[redacted\]", fact)


def _grounds(why: Why, trouble: str, is_changed: bool, has_failure: bool) -> str:
    if why == Why.RAISED and trouble in ("syntax", "unknown_name", "compile"):
        return "exact"
    if why in (Why.RAISED, Why.TESTED, Why.CHANGED) and has_failure:
        return "changed_on_path" if is_changed else why
    return why


def _places(leads: list[Lead], lore: Lore) -> tuple[Place, ...]:
    """A function's heading is not given beside a line inside it, nor a guess from words beside firmer leads."""
    guesses = (Why.WORDS, Why.FAINT)
    is_firm = sum(lead.why not in (*guesses, Why.NAMED) for lead in leads) > 1
    places: dict[tuple[str, int], Place] = {}
    seen: set[Function] = set()
    for lead in leads:
        function, is_guess = lead.function, lead.why in guesses
        is_spare = is_guess and (is_firm or len(places) >= _GUESSES)
        text = "".join(function.lines[lead.line - function.line :][:1]).strip()
        if text and not is_spare and not (function in seen and (is_guess or lead.line == function.line)):
            place = Place(function.file, lead.line, function.name, lead.note or lore.reason(lead.why), text)
            places.setdefault((place.file, place.line), place)
            seen.add(function)
    return tuple(places.values())[:MAX_PLACES]
