"""Plays recorded signals through the very score and policy that the agent uses, with no clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from duckwalk.settings.config import AgentConfig
from duckwalk_agent.nudging.moment import Moment, Scorer, moment_of
from duckwalk_agent.nudging.policy import Action, Phase, PolicyState, advance
from duckwalk_agent.signals.kinds import Signal
from duckwalk_agent.stuck.sitting import BREAK_S, Sitting

_PROJECT = Path()
_TICK_S = 30


@dataclass(frozen=True)
class Step:
    """What the agent knew just after a signal."""

    moment: Moment
    nudges: tuple[PolicyState, ...]
    """The policy as each nudge left it, since the signal before."""


def replay(signals: Sequence[Signal], scorer: Scorer, config: AgentConfig) -> Iterator[Step]:
    """A step for each signal."""
    sitting, state = Sitting(), PolicyState()

    def decide(now: float, nudges: list[PolicyState]) -> Moment:
        nonlocal state
        moment = moment_of(sitting, now, scorer)
        state, actions = advance(state, moment, config)
        nudges += [state] * (Action.NUDGE in actions)
        return moment

    for signal in signals:
        nudges: list[PolicyState] = []
        now = sitting.seen_at + _TICK_S
        while state.phase == Phase.HOLDING and now < min(signal.t, sitting.seen_at + BREAK_S):
            decide(now, nudges)
            now += _TICK_S
        sitting.add(_PROJECT, signal)
        yield Step(decide(signal.t, nudges), tuple(nudges))
