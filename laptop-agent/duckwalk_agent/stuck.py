"""The stuck score and the decision to nudge: pure functions of the failing spell and the time.

The score is a rule of thumb, not a fitted model. It grows with each failed run, faster when the failure is the same
one, and with the minutes since the spell began.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from duckwalk.settings.config import AgentConfig
from duckwalk.text import counted
from duckwalk_agent.desk.runs import Run
from duckwalk_agent.failures.excerpt import signature

BREAK_S = 30 * 60
"""A gap this long was a break, and the count starts again."""
# At the default threshold these nudge on the fifth identical failure in quick succession, or the third in 12 minutes.
_PER_FAILURE, _PER_REPEAT, _PER_MINUTE = 0.1, 0.21, 0.05


@dataclass(frozen=True)
class Stuck:
    score: float
    reason: str


def assess(spell: Sequence[Run], now: float) -> Stuck:
    runs: list[Run] = []
    for run in reversed(spell):
        if (runs[0].t if runs else now) - run.t >= BREAK_S:
            break
        runs.insert(0, run)
    if not runs:
        return Stuck(0, "Nothing is failing.")
    latest = signature(runs[-1].output)
    same = sum(signature(run.output) == latest for run in runs)
    minutes = max(0, runs[-1].t - runs[0].t) / 60
    weight = _PER_FAILURE * (len(runs) - 1) + _PER_REPEAT * (same - 1) + _PER_MINUTE * minutes
    what = f"The same failure {same} times" if same == len(runs) > 1 else counted(len(runs), "failed run")
    span = f"in {counted(round(minutes), 'minute')}" if minutes >= 1 else "in a row"
    return Stuck(round(1 - math.exp(-weight), 2), f"{what} {span}. Walk it over?")


def should_nudge(stuck: Stuck, last_nudge_at: float | None, now: float, config: AgentConfig) -> bool:
    cooling = last_nudge_at is not None and 0 <= now - last_nudge_at < config.cooldown_min * 60
    return stuck.score >= config.nudge_score and not cooling
