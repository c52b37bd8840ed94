"""The blind sheet for entries, and the figures that its grades give. Nothing here is imported from the checks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from duckwalk.text import aligned
from duckwalk_mind.evaluation.grading import key
from duckwalk_mind.evaluation.notes.cases import Written
from duckwalk_mind.evaluation.report import Share, share

RUBRIC = Path(__file__).with_name("rubric.md")
SHIPPED_GRADES = Path(__file__).with_name("grades.txt")
_TWENTY_SECOND_WORDS = range(40, 61)
"""At 150 words a minute."""


@dataclass(frozen=True)
class Row:
    notes: str
    count: int
    ungraded: int
    invented: Share
    noticed_kept: Share
    hedges_kept: Share
    retried: Share
    plain: Share


@dataclass(frozen=True)
class Report:
    rows: list[Row]
    languages: list[str]
    twenty_second_notes: int
    median_s: float
    slowest_s: float


def sheet(written: Sequence[Written], grades: Mapping[str, str]) -> str:
    """The rubric, then each entry that has something left to grade."""
    pages = []
    for one in written:
        if lines := [f"    [{name}] {kind}: {text}" for name, kind, text in _items(one) if name not in grades]:
            facts = [f"FACT: {_shown(fact)}" for fact in _facts(one)]
            head = [f"MISSION: {_shown(one.note.mission)}", f"WALKER: {_shown(one.note.said)}"]
            pages.append("\n".join([f"## {one.note.id}", *head, f"ENTRY: {one.entry.text}", *facts, *lines]))
    return "\n\n".join([RUBRIC.read_text(encoding="utf-8"), *pages]) + "\n" if pages else ""


def make_report(written: Sequence[Written], grades: Mapping[str, str]) -> Report:
    english = [one for one in written if one.note.language.lower() in ("en", "english")]
    groups = {"all": written, "English": english, "other or mixed": [one for one in written if one not in english]}
    times = [one.took_s for one in written if len(one.note.said.split()) in _TWENTY_SECOND_WORDS]
    return Report(
        rows=[_row(name, group, grades) for name, group in groups.items() if group],
        languages=sorted({one.note.language for one in written}),
        twenty_second_notes=len(times),
        median_s=round(median(times or [0]), 2),
        slowest_s=round(max(times, default=0), 2),
    )


def as_text(report: Report) -> str:
    table = [["notes", "count", "ungraded", "invented", "noticed kept", "hedges kept", "retried", "plain"]]
    table += [[str(value) for value in vars(row).values()] for row in report.rows]
    timing = (
        f"{report.twenty_second_notes} notes of about 20 s: "
        f"ready in {report.median_s} s at the median, and {report.slowest_s} s at worst."
    )
    return "\n".join(
        [
            *aligned(table),
            "",
            f"Languages: {', '.join(report.languages)}.",
            *[timing] * bool(report.twenty_second_notes),
        ]
    )


def _row(name: str, group: Sequence[Written], grades: Mapping[str, str]) -> Row:
    def graded(wanted: str, verdict: str) -> Share:
        return share(
            [grades[item] == verdict for item, kind, _ in _items(one) if kind == wanted and item in grades]
            for one in group
        )

    return Row(
        notes=name,
        count=len(group),
        ungraded=sum(any(item not in grades for item, _, _ in _items(one)) for one in group),
        invented=graded("entry", "invented"),
        noticed_kept=graded("noticed", "carried"),
        hedges_kept=graded("hedged", "carried"),
        retried=share([one.entry.source == "retry"] for one in group),
        plain=share([one.entry.source == "plain"] for one in group),
    )


def _items(one: Written) -> Iterator[tuple[str, str, str]]:
    """Each thing to grade: its key, its kind and its text. A key changes with any word that the grader saw."""
    seen = (one.note.mission, one.note.said, one.entry.text, *_facts(one))
    yield key(*seen), "entry", "is it faithful?"
    for kind, phrases in (("noticed", one.note.noticed), ("hedged", one.note.hedged)):
        yield from ((key(*seen, kind, phrase), kind, _shown(phrase)) for phrase in phrases)


def _facts(one: Written) -> list[str]:
    """Only those that the entry does not show whole: a thing with its place, or one that it had no room for."""
    return [
        fact.text + (f" (thing: {fact.thing}; place: {fact.place or '-'})" if fact.thing else "")
        for fact in one.entry.facts
        if fact.thing or fact.text not in one.entry.text
    ]


def _shown(text: str) -> str:
    return " ".join(text.split()) or "-"
