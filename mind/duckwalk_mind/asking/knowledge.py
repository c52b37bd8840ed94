"""What is known so far: the facts that the walker has given, their hypotheses, and how the talk is going."""

from dataclasses import dataclass, field
from itertools import groupby

from duckwalk_mind.conversation import Asked, Conversation, Said
from duckwalk_mind.language.english import English
from duckwalk_mind.vocabulary import SUBSTANTIAL, Act, Kind

PATIENCE = 3
_TROUBLE = (Act.OBSERVED, Act.DIFFERS, Act.TRIED, Act.CHANGED, Act.STALL, Act.BEG)


@dataclass
class Hypothesis:
    text: str
    ruled_out: bool = False
    questioned: set[str] = field(default_factory=set)
    """The moves that have been made on it."""


@dataclass(frozen=True)
class Knowledge:
    kind: Kind
    facts: dict[Act, list[str]]
    """The walker's sentences by what they do: expected, observed, changed, tried, and so on."""
    hypotheses: list[Hypothesis]
    moves: list[str]
    stalls: int
    """Turns in a row, up to now, that brought nothing."""
    patience: int

    @property
    def open_hypothesis(self) -> Hypothesis | None:
        live = (idea for idea in reversed(self.hypotheses) if not idea.ruled_out)
        return next(live, None)


def take_stock(conversation: Conversation, english: English) -> Knowledge:
    facts: dict[Act, list[str]] = {act: [] for act in Act}
    for line in conversation.said:
        facts[line.act].append(line.text)
    turns = [{line.act for line in lines} for _, lines in groupby(conversation.said, lambda line: line.turn)]
    stalls = 0
    for acts in turns:
        stalls = 0 if acts & (SUBSTANTIAL | {Act.GOT_IT}) else stalls + bool(acts & {Act.STALL, Act.BEG})
    return Knowledge(
        kind=_kind(conversation, facts),
        facts=facts,
        hypotheses=_hypotheses(conversation.lines, english),
        moves=[question.move for question in conversation.asked],
        stalls=stalls,
        patience=max(0, PATIENCE - sum(Act.BEG in acts for acts in turns)),
    )


def _kind(conversation: Conversation, facts: dict[Act, list[str]]) -> Kind:
    """The breadcrumb decides until the walker's own words say otherwise."""
    trouble = sum(len(facts[act]) for act in _TROUBLE) + 2 * bool(conversation.clues.headline)
    if facts[Act.OPTION] and 3 * len(facts[Act.OPTION]) > trouble:
        return Kind.DESIGN
    if trouble or facts[Act.GUESS] or facts[Act.EXPECTED] or facts[Act.RULED_OUT]:
        return Kind.BUG
    if conversation.said:
        return Kind.BUG if len(facts[Act.CONTEXT]) >= max(1, len(facts[Act.CHAT])) else Kind.BREATHER
    return Kind.DESIGN if conversation.clues.touched else Kind.BREATHER


def _hypotheses(lines: list[Said | Asked], english: English) -> list[Hypothesis]:
    ideas: list[Hypothesis] = []
    for line in lines:
        if isinstance(line, Asked):
            for idea in ideas[-1:]:
                idea.questioned.add(line.move)
        elif line.act in (Act.GUESS, Act.FOUND):
            ideas.append(Hypothesis(line.text))
        elif line.act in (Act.RULED_OUT, Act.RETRACT):
            about = english.content(line.text)
            named = [idea for idea in ideas[-8:] if about & english.content(idea.text)]
            for idea in named or (ideas[-1:] if line.act == Act.RETRACT or not about else []):
                idea.ruled_out = True
    return ideas
