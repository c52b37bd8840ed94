"""Writes the brief: the next step first, then what was worked out, in at most sixty words."""

import re
from collections.abc import Callable

from duckwalk.messages import Brief, Claim
from duckwalk.redaction.rules import redact
from duckwalk.settings.wording import Wording
from duckwalk_mind.briefing.grounding import grounded, plain_claim
from duckwalk_mind.briefing.mending import Mender
from duckwalk_mind.briefing.standing import Statement, standing_statements
from duckwalk_mind.conversation import Conversation
from duckwalk_mind.language.english import English
from duckwalk_mind.vocabulary import CLAIMING, SUBSTANTIAL, Act

MAX_WORDS = 60
_MAX_CANDIDATES = 8
_NEXT_STEP_WORDS = 50
_SHORT_WORDS = 7
"""A claim this short is not worth the model's time."""
_SECTIONS = {
    Act.PLAN: "next_step",
    Act.FOUND: "worked_out",
    Act.RULED_OUT: "worked_out",
    Act.GUESS: "guess",
    Act.NOTE: "note",
}
_ORDER = ("next_step", "worked_out", "guess", "note", "said")

Shorten = Callable[[str, Act, bool], str]


def write_brief(conversation: Conversation, english: English, wording: Wording, shorten: Shorten | None) -> Brief:
    statements = standing_statements(conversation, english)
    mender = Mender(conversation.clues, english)
    chosen: list[tuple[Statement, Claim]] = []
    sources = set()
    for statement in _by_importance(statements, english)[:_MAX_CANDIDATES]:
        if len(_text(chosen, wording).split()) > MAX_WORDS - 4:
            break
        text, source = _claim_text(statement, english, shorten)
        longer = [*chosen, (statement, Claim(statement.act, mender.mend(text), statement.quote, statement.correction))]
        if len(_text(longer, wording).split()) <= MAX_WORDS:
            chosen = longer
            sources.add(source)
    chosen.sort(key=lambda pair: (_ORDER.index(_section(pair[1])), pair[0].act != Act.FOUND, statements.index(pair[0])))
    claims = tuple(claim for _, claim in chosen)
    return Brief(
        text=_text(chosen, wording),
        next_step=" ".join(claim.text for claim in claims if claim.kind == Act.PLAN) or None,
        claims=claims,
        source="model" if "model" in sources else "retry" if "retry" in sources else "plain",
    )


def _by_importance(statements: list[Statement], english: English) -> list[Statement]:
    def latest(*acts: Act) -> list[Statement]:
        return [statement for statement in reversed(statements) if statement.act in acts]

    found, ruled_out = latest(Act.FOUND), latest(Act.RULED_OUT)
    claims = _next_steps(latest(Act.PLAN)[::-1], english) + latest(Act.NOTE)
    claims += [*found[:1], *latest(Act.GUESS)[:1], *ruled_out[:1], *found[1:2], *ruled_out[1:]]
    # With little concluded, the last things said are what gives the walker their place back.
    said = [
        one for one in reversed(statements) if one.act in SUBSTANTIAL - CLAIMING and len(english.content(one.quote)) > 1
    ]
    return claims + said[: max(0, 2 - len(claims))]


def _next_steps(plans: list[Statement], english: English) -> list[Statement]:
    """The plans of the last turn that had any. "And then …" and "I'll do that" build on the turn before."""
    steps: list[Statement] = []
    for plan in reversed(plans):
        builds_on = steps and (english.afterwards.search(steps[0].quote) or len(english.content(steps[0].quote)) < 2)
        if steps and plan.turn != steps[0].turn and not builds_on:
            break
        steps.insert(0, plan)
    return steps


def _claim_text(statement: Statement, english: English, shorten: Shorten | None) -> tuple[str, str]:
    quote, is_plan = redact(statement.quote), statement.act == Act.PLAN
    if statement.correction:
        wrong, right = statement.swap
        quote = re.sub(rf"(?i)\b{re.escape(wrong)}\b", lambda _: right, quote)
    plain = plain_claim(quote, english, is_plan)
    if shorten and statement.act in CLAIMING and len(plain.split()) > _SHORT_WORDS:
        for source in ("model", "retry"):
            if text := grounded(shorten(quote, statement.act, source == "retry"), quote, english, is_plan):
                return min(text, plain, key=len), source
    if is_plan and len(parts := plain.split()) > _NEXT_STEP_WORDS:
        plain = " ".join(parts[:_NEXT_STEP_WORDS]) + "…"
    return plain, "plain"


def _section(claim: Claim) -> str:
    return _SECTIONS.get(Act(claim.kind), "said")


def _text(chosen: list[tuple[Statement, Claim]], wording: Wording) -> str:
    sections = {name: [claim.text for _, claim in chosen if _section(claim) == name] for name in _ORDER}
    lines = [" ".join([wording.line(f"brief.{name}"), *texts]) for name, texts in sections.items() if texts]
    concluded = sections["next_step"] or sections["worked_out"]
    return "\n".join(lines if concluded else [wording.line("brief.no_conclusion"), *lines])
