"""A whole answer: the question, and around it the places, the checklist, the concepts and how sure the duck is."""

from collections.abc import Iterator

from msgspec import Struct

from duckwalk.messages import Source
from duckwalk_agent.desk.answering.duck import Reply
from duckwalk_agent.desk.hunting.findings import MAX_PLACES, Findings, Place
from duckwalk_agent.desk.hunting.lore import Concept, Lore
from duckwalk_mind.language.english import capitalized

_CHECKS = 5
_CONCEPTS = 2


class Answer(Struct, frozen=True):
    question: str
    places: tuple[Place, ...]
    checklist: tuple[str, ...]
    concepts: tuple[Concept, ...]
    confidence: str
    rests_on: str
    needs_more: bool
    cause: str | None
    source: Source
    blocked: tuple[str, ...]
    fallback: str


def compose(findings: Findings, reply: Reply, lore: Lore, explain: bool) -> Answer:
    slots, turn = findings.slots | {"origin": findings.failure.origin or "your question"}, reply.turn
    sections = [] if findings.needs_more else [*findings.troubles, "any"]
    changed = ["changed"] * (findings.grounds == "changed_on_path")
    checks = [
        *lore.said(["first"] * bool(sections), "checks", slots)[:1],
        *lore.said(changed + sections, "checks", slots),
    ]
    keys = [*(trap.concept for trap in findings.traps), *lore.said(sections[:-1] or sections, "concepts", {})]
    confidence, rests_on = lore.confidence(findings.grounds, slots)
    return Answer(
        question=turn.reply,
        places=_with_the_models(findings.places, reply.place),
        checklist=tuple(dict.fromkeys(checks))[:_CHECKS],
        concepts=tuple(dict.fromkeys(filter(None, map(lore.concept, keys))))[:_CONCEPTS],
        confidence=confidence,
        rests_on=capitalized(rests_on),
        needs_more=findings.needs_more,
        cause=(reply.cause or " ".join(_cause(findings, lore))) if explain else None,
        source=turn.source,
        blocked=turn.blocked,
        fallback=turn.fallback,
    )


def _with_the_models(places: tuple[Place, ...], pick: Place | None) -> tuple[Place, ...]:
    """Second, since the hunt's first rests on evidence."""
    if pick is None or any((place.file, place.line) == (pick.file, pick.line) for place in places):
        return places
    return (*places[:1], pick, *places[1:])[:MAX_PLACES]


def _cause(findings: Findings, lore: Lore) -> Iterator[str]:
    slots = findings.slots
    yield lore.said([*findings.troubles, "any", "unseen"], "cause", slots)[0]
    if findings.grounds == "changed_on_path":
        yield from lore.said(["changed"], "cause", slots)[:1]
    for trap in findings.traps[:1]:
        if concept := lore.concept(trap.concept):
            yield from lore.said(["trap"], "cause", {"line": str(trap.line), "thing": concept.about})[:1]
