"""Picks the next move and its subject, by rules that a reader can check.

What the walker has just done selects a row of `FOLLOW_UPS`. Moves that are answered, premature or just used are
struck out. The tuned model's sense of fit orders what is left, and can bring back nothing that was struck out.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from duckwalk_mind.asking.knowledge import Knowledge
from duckwalk_mind.asking.subjects import subject_of
from duckwalk_mind.conversation import Conversation
from duckwalk_mind.language.english import English
from duckwalk_mind.vocabulary import SUBSTANTIAL, Act, Kind, Move, Response


def _row(moves: str) -> tuple[Move, ...]:
    return tuple(Move(name) for name in moves.split())


LADDER = _row("simpler where watch example")
OPENINGS = {
    Kind.BUG: _row("expected changed observed"),
    Kind.DESIGN: _row("changed options"),
    Kind.BREATHER: _row("unwind"),
}
# The first act in this order that the walker's answer holds chooses the row: (for a bug, for a design choice).
FOLLOW_UPS = {
    Act.PLAN: (_row("predict others sum_up"), _row("predict risk sum_up")),
    Act.GOT_IT: (_row("first_step"), _row("first_step")),
    Act.FOUND: (_row("first_step experiment predict sum_up"), _row("risk first_step tradeoff")),
    Act.GUESS: (_row("experiment assume others"), _row("risk experiment assume tradeoff")),
    Act.OPTION: (_row("tradeoff risk experiment"), _row("tradeoff risk options assume")),
    Act.RULED_OUT: (_row("others trace narrow differs learned"), _row("options risk tradeoff")),
    Act.TRIED: (_row("learned differs narrow trace others"), _row("learned tradeoff risk")),
    Act.DIFFERS: (_row("differs trace narrow reproduce learned"), _row("tradeoff options risk")),
    Act.CHANGED: (_row("trace differs observed narrow reproduce assume"), _row("options tradeoff risk")),
    Act.OBSERVED: (_row("changed learned differs trace narrow reproduce"), _row("tradeoff options risk learned")),
    Act.EXPECTED: (_row("observed trace changed narrow assume"), _row("options tradeoff risk")),
    Act.CONTEXT: (_row("observed example trace watch assume narrow"), _row("tradeoff risk options")),
}
OTHERWISE = {
    Kind.BUG: _row("observed changed sum_up example trace assume narrow others differs watch where reproduce expected"),
    Kind.DESIGN: _row("options tradeoff risk expected assume example experiment sum_up first_step"),
    Kind.BREATHER: _row("unwind"),
}
ANSWERED_BY = {Move.EXPECTED: Act.EXPECTED, Move.OBSERVED: Act.OBSERVED, Move.CHANGED: Act.CHANGED}
ONCE = frozenset({*ANSWERED_BY, Move.REPRODUCE})
# Walking helps most with having ideas, so widen on the way out and narrow on the way back.
WIDENING = frozenset(_row("others differs options"))
NARROWING = frozenset(_row("experiment narrow first_step sum_up"))
LATE_QUESTIONS = 6
_REST_QUESTIONS = 3
"""A move is not made again within this many questions, unless the model finds that it fits far better."""
_TIRED = 0.5
_ROW_BOOST = 1.5
_SURE_FIT = 0.15
# With no model, the order of the tables decides.
_RANK_DECAY = 0.75
_AFTER_THE_ROW = 20
_PHASE_BOOST = 1.3


@dataclass(frozen=True)
class Plan:
    moves: tuple[Move, ...]
    """Best first."""
    subject: str
    insists: bool = False
    """Only the first move will do: a step of the ladder, or the first step after "I've got it"."""

    def attempts(self, count: int) -> list[Move]:
        """The move for each try. Another move is the likeliest way to a question that passes."""
        moves = self.moves[:1] if self.insists else self.moves
        return [moves[attempt % len(moves)] for attempt in range(count)]


def respond_without_move(conversation: Conversation, acts: set[Act], english: English) -> Response | None:
    """The cases in which the turn just heard, whose acts these are, calls for no new question."""
    last = conversation.last_asked
    if last and last.move == Response.OFFER_FINISH and not acts & SUBSTANTIAL:
        answer = " ".join(line.text for line in conversation.answer)
        if Act.DONE in acts or (english.yes.search(answer) and not english.negation.search(answer)):
            return Response.FINISH
    if Act.DONE in acts or _has_plan_after_breakthrough(conversation, acts):
        return Response.OFFER_FINISH
    if acts & (SUBSTANTIAL - {Act.NOTE} | {Act.GOT_IT, Act.BEG}):
        return None
    if Act.AGAIN in acts and last:
        return Response.REPEAT
    if Act.MISHEARD in acts and all(english.command(line.text) for line in conversation.answer):
        return Response.MEND
    if Act.NOTE in acts and Act.STALL not in acts:
        return Response.NOTE
    if not acts or (acts & {Act.THINK, Act.ASIDE} and acts <= {Act.THINK, Act.ASIDE, Act.CHAT}):
        return Response.WAIT
    return None


def _has_plan_after_breakthrough(conversation: Conversation, acts: set[Act]) -> bool:
    last, said = conversation.last_asked, conversation.said
    asked_for_it = last is not None and last.move == Move.FIRST_STEP and bool(acts & SUBSTANTIAL)
    return asked_for_it and any(line.act == Act.GOT_IT and line.turn >= said[-1].turn - 2 for line in said)


def plan(conversation: Conversation, known: Knowledge, english: English, fit: Mapping[Move, float]) -> Plan:
    subject = subject_of(conversation, english)
    if not conversation.lines:
        return Plan(_ranked(OPENINGS[known.kind], (), conversation, known, fit), subject)
    acts = {line.act for line in conversation.answer}
    if 0 < known.stalls <= len(LADDER) and known.kind != Kind.BREATHER:
        step = known.stalls - 1
        return Plan(LADDER[step:] + LADDER[:step][::-1], subject, insists=True)
    rows = next((rows for act, rows in FOLLOW_UPS.items() if act in acts), ((), ()))
    row = rows[known.kind == Kind.DESIGN] if known.kind != Kind.BREATHER or acts & {Act.PLAN, Act.GOT_IT} else ()
    if row == (Move.FIRST_STEP,):
        return Plan(row + _ranked((), OTHERWISE[known.kind], conversation, known, fit), subject, insists=True)
    # The kind of walk is a guess too, so a move that the model is sure of may come from another kind.
    sure = tuple(move for move, odds in fit.items() if odds >= _SURE_FIT and move not in LADDER[:2])
    return Plan(_ranked(row, OTHERWISE[known.kind] + sure, conversation, known, fit) or OTHERWISE[known.kind], subject)


def safe_plan(conversation: Conversation, known: Knowledge, english: English) -> Plan:
    """For when the model has nothing good to say: first the moves that need no subject."""
    chosen, acts = plan(conversation, known, english, {}), {line.act for line in conversation.answer}
    if chosen.insists or known.kind == Kind.BREATHER or acts & {Act.PLAN, Act.GUESS, Act.FOUND}:
        return chosen
    safe = [Move.SUM_UP, *[Move.LEARNED] * bool(acts & {Act.OBSERVED, Act.TRIED, Act.DIFFERS} and known.moves)]
    is_open = partial(_is_open, conversation=conversation, known=known, just_used=known.moves[-_REST_QUESTIONS:])
    return replace(chosen, moves=(*filter(is_open, safe), *chosen.moves))


def _ranked(
    row: tuple[Move, ...],
    others: tuple[Move, ...],
    conversation: Conversation,
    known: Knowledge,
    fit: Mapping[Move, float],
) -> tuple[Move, ...]:
    favoured = NARROWING if len(known.moves) >= LATE_QUESTIONS else WIDENING
    rested = known.moves[-_REST_QUESTIONS:]

    def worth(move: Move) -> float:
        if fit:
            merit = fit[move] * (_ROW_BOOST if move in row else 1) * (_TIRED if move in rested else 1)
        else:
            rank = row.index(move) if move in row else _AFTER_THE_ROW + others.index(move)
            merit = _RANK_DECAY**rank / (1 + known.moves.count(move))
        return merit * (_PHASE_BOOST if move in favoured else 1)

    just_used = rested[-1:] if fit else rested
    moves = (move for move in dict.fromkeys(row + others) if _is_open(move, conversation, known, just_used))
    return tuple(sorted(moves, key=worth, reverse=True))


def _is_open(move: Move, conversation: Conversation, known: Knowledge, just_used: list[str]) -> bool:
    if move == Move.UNWIND:
        return True
    if move in (known.moves if move in ONCE else just_used):
        return False
    idea = known.open_hypothesis
    match move:
        case Move.EXPECTED | Move.OBSERVED:
            return not known.facts[ANSWERED_BY[move]]
        case Move.CHANGED:
            return not known.facts[Act.CHANGED] and bool(conversation.said or conversation.clues.touched)
        case Move.DIFFERS:
            return bool(known.facts[Act.DIFFERS])
        case Move.EXPERIMENT:
            return known.kind == Kind.DESIGN or (idea is not None and move not in idea.questioned)
        case Move.OTHERS:
            return (
                bool(known.hypotheses or known.facts[Act.RULED_OUT] or known.facts[Act.PLAN]) or len(known.moves) >= 3
            )
        case Move.PREDICT:
            return any(line.act == Act.PLAN for line in conversation.answer)
        case Move.SUM_UP:
            return len(known.moves) >= 2
        case Move.FIRST_STEP:
            return not known.facts[Act.PLAN]
    return True
