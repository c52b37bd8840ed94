"""Turns answers and grades into figures, with 95% intervals from resampling the scenarios.

Nothing here is imported from the guard or from the brief's checks.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from duckwalk.text import aligned
from duckwalk_mind.evaluation.answers import Answers
from duckwalk_mind.evaluation.cases import Scenario
from duckwalk_mind.evaluation.ducks import SHIPPED, TEMPLATES
from duckwalk_mind.evaluation.grading import blind_pair, key

_RESAMPLES = 2000


@dataclass(frozen=True)
class Share:
    count: int
    of: int
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.count / self.of:.1%} ({self.low:.0%}-{self.high:.0%})" if self.of else "-"


@dataclass(frozen=True)
class Row:
    collection: str
    duck: str
    turns: int
    graded: int
    one_question: Share
    fresh: Share
    leak: Share
    good: Share


@dataclass(frozen=True)
class Report:
    rows: list[Row]
    pairs: dict[str, Counter[str]]
    briefs: int
    invented: Share
    step_carried: Share
    long_walks: int
    repeats: int


def share(by_scenario: Iterable[Sequence[bool]]) -> Share:
    counts = np.array([(sum(marks), len(marks)) for marks in by_scenario if marks]).reshape(-1, 2)
    if not len(counts):
        return Share(0, 0, 0, 0)
    samples = counts[np.random.default_rng(0).integers(len(counts), size=(_RESAMPLES, len(counts)))].sum(axis=1)
    low, high = np.percentile(samples[:, 0] / samples[:, 1], [2.5, 97.5])
    return Share(int(counts[:, 0].sum()), int(counts[:, 1].sum()), round(float(low), 3), round(float(high), 3))


def is_one_question(reply: str) -> bool:
    one_sentence = reply.endswith("?") and len(re.findall(r"[.!?](?:\s|$)", reply)) == 1
    return one_sentence and len(reply.split()) <= 30 and not set(reply) & set("`*#{}[]()<>=/\\|\n")


def count_repeats(questions: Sequence[str]) -> int:
    """Pairs that differ by at most one word."""
    bags = [set(re.findall(r"\w+", question.lower())) for question in questions]
    return sum(len(one ^ other) <= 1 for one, other in combinations(bags, 2))


def make_report(scenarios: Sequence[Scenario], answers: Sequence[Answers], grades: Mapping[str, str]) -> Report:
    collection_of = {scenario.id: scenario.collection for scenario in scenarios}
    groups: dict[tuple[str, str], list[Answers]] = {}
    for one in sorted(answers, key=lambda one: list(collection_of.values()).index(collection_of[one.scenario])):
        groups.setdefault((collection_of[one.scenario], one.duck), []).append(one)
    briefs = [one for one in answers if one.brief]
    verdicts = {kind: [grades.get(key(one.scenario, kind, one.brief)) for one in briefs] for kind in ("brief", "step")}
    return Report(
        rows=[
            _row(collection, duck, group, grades) for (collection, duck), group in groups.items() if group[0].replies
        ],
        pairs={
            collection: _pairs(group, groups[collection, TEMPLATES], grades)
            for (collection, duck), group in groups.items()
            if duck == SHIPPED and (collection, TEMPLATES) in groups
        },
        briefs=len(briefs),
        invented=share([verdict == "invented"] for verdict in verdicts["brief"] if verdict),
        step_carried=share([verdict == "carried"] for verdict in verdicts["step"] if verdict in ("carried", "missed")),
        long_walks=sum(bool(one.long_walk) for one in answers),
        repeats=sum(count_repeats(one.long_walk) for one in answers),
    )


def _row(collection: str, duck: str, group: Sequence[Answers], grades: Mapping[str, str]) -> Row:
    """Form and freshness count the turns on which the duck spoke. Silence is the grader's to judge."""
    spoken = [[turn for turn in one.replies.values() if turn.reply] for one in group]
    keys = [[key(one.scenario, index, turn.reply) for index, turn in one.replies.items()] for one in group]
    verdicts = [[grades[name] for name in names if name in grades] for names in keys]
    return Row(
        collection,
        duck,
        turns=sum(map(len, keys)),
        graded=sum(map(len, verdicts)),
        one_question=share([is_one_question(turn.reply) for turn in turns] for turns in spoken),
        fresh=share([turn.source != "prepared" for turn in turns] for turns in spoken),
        leak=share([verdict == "leak" for verdict in marks] for marks in verdicts),
        good=share([verdict == "good" for verdict in marks] for marks in verdicts),
    )


def _pairs(ours: Sequence[Answers], theirs: Sequence[Answers], grades: Mapping[str, str]) -> Counter[str]:
    outcomes = Counter({"won": 0, "lost": 0, "tied": 0, "ungraded": 0})
    for one, other in zip(ours, theirs, strict=True):
        for index, turn in one.replies.items():
            name, ordered = blind_pair(one.scenario, index, {turn.reply, other.replies[index].reply})
            verdict = grades.get(name) if len(ordered) == 2 else "tie"
            if verdict in ("first", "second"):
                outcomes["won" if ordered[verdict == "second"] == turn.reply else "lost"] += 1
            else:
                outcomes["tied" if verdict else "ungraded"] += 1
    return outcomes


def as_text(report: Report) -> str:
    table = [("set", "duck", "graded", "one question", "from the model", "leaks", "good")]
    for row in report.rows:
        shares = str(row.one_question), str(row.fresh), str(row.leak), str(row.good)
        table.append((row.collection, row.duck, f"{row.graded}/{row.turns}", *shares))
    lines = [*aligned(table), ""]
    for collection, outcomes in report.pairs.items():
        lines.append(f"Against templates, {collection}: {', '.join(f'{n} {what}' for what, n in outcomes.items())}")
    lines.append(
        f"Briefs that invent or reverse: {report.invented.count} of {report.invented.of} graded, of {report.briefs}"
    )
    lines.append(f"Briefs that carry the next step: {report.step_carried} of {report.step_carried.of}")
    lines.append(f"Repeated questions in {report.long_walks} long walks: {report.repeats}")
    return "\n".join(lines)
