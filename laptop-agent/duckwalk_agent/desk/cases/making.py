"""Makes a case. Its root cause is one that the user gave, checked as a brief's claims are, and never the duck's."""

from collections.abc import Sequence

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Breadcrumb, Brief, Claim, Turn
from duckwalk_agent.desk.cases.store import Card, Case
from duckwalk_agent.signals.recorder import safe
from duckwalk_agent.walks.store import StoredWalk
from duckwalk_mind.briefing.grounding import plain_claim
from duckwalk_mind.language.clues import read_clues
from duckwalk_mind.language.english import English, tidy
from duckwalk_mind.vocabulary import Act

MAX_CAUSE_CHARACTERS = 1000
_PROBLEM_CHARACTERS = 200
_OF_THE_PROBLEM = {Act.OBSERVED, Act.EXPECTED, Act.CONTEXT, Act.DIFFERS, Act.CHANGED}
_NO_CAUSE = "bug done fine fix found got now problem solve sort work"


def found_cause(brief: Brief) -> Claim | None:
    """The last thing that was worked out, and not taken back. A hunch is not a cause."""
    return next((claim for claim in reversed(brief.claims) if claim.kind == Act.FOUND), None)


def stated_cause(said: str, english: English) -> Claim:
    """The user's words, less their fillers and any secret."""
    if len(said) > MAX_CAUSE_CHARACTERS:
        raise DuckWalkError(f"That is over {MAX_CAUSE_CHARACTERS:,} characters. Give the cause in a sentence or two.")
    quote = tidy(safe(said))
    says_something = english.content(quote) - english.content(_NO_CAUSE)
    if not says_something or quote.endswith("?") or english.command(quote) in (Act.STALL, Act.BEG, Act.GOT_IT):
        raise DuckWalkError("That names no cause. Say what the code was doing wrong.")
    return Claim(Act.FOUND, plain_claim(quote, english, is_plan=False), quote)


def make_case(
    breadcrumb: Breadcrumb, turns: Sequence[Turn], brief: Brief, cause: Claim, now: float, walk: str | None = None
) -> Case:
    clues = read_clues(breadcrumb)
    telling = (turn.heard for turn in turns if turn.heard and (not turn.acts or _OF_THE_PROBLEM & set(turn.acts)))
    said = tidy(safe(next(telling, "")))
    problem = said[:_PROBLEM_CHARACTERS] + "…" * (len(said) > _PROBLEM_CHARACTERS) or clues.headline
    where = ", ".join(filter(None, [breadcrumb.repository, *clues.functions[:1]]))
    front = dict.fromkeys([where and f"In {where}:", problem, clues.headline, "What was the root cause?"])
    return Case(
        t=now,
        repository=breadcrumb.repository,
        problem=problem or cause.text,
        error=clues.headline,
        place=f"{breadcrumb.file}:{breadcrumb.line}" if breadcrumb.file else "",
        cause=cause.text,
        quote=safe(cause.quote),
        next_step=brief.next_step or "",
        card=Card("\n".join(filter(None, front)), cause.text),
        turns=tuple(Turn(safe(turn.heard), turn.reply, turn.move, turn.source) for turn in turns),
        walk=walk,
    )


def case_of_walk(stored: StoredWalk, said: str, english: English) -> Case:
    """`said` is the cause, if the user gives it now."""
    walk = stored.walk
    if not (cause := stated_cause(said, english) if said else found_cause(stored.brief)):
        raise DuckWalkError(
            f"You named no root cause on walk {stored.number}. "
            f'Give it now: duckwalk ask "the cause" --case-from {stored.number}'
        )
    breadcrumb = walk.breadcrumb or Breadcrumb()
    return make_case(breadcrumb, [*breadcrumb.earlier, *walk.turns], stored.brief, cause, stored.received_at, walk.id)
