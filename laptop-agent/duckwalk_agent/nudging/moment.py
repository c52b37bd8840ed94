"""Everything that the policy needs to know about one moment."""

from collections.abc import Callable
from dataclasses import dataclass

from duckwalk_agent.stuck.sitting import Sitting
from duckwalk_agent.stuck.trouble import Trouble, troubles

AWAY_S = 120
"""With the keyboard untouched for this long, whatever is running is running by itself."""
_UNSEEN_S = 600
"""The same, where the system does not tell of the keyboard and only the prompt and the editor do."""
_PAUSE_S = 20
_JUST_ENDED_S = 15
_LAG_S = 2

Scorer = Callable[[Trouble], float]


@dataclass(frozen=True)
class Moment:
    now: float
    score: float = 0
    trouble: Trouble | None = None
    sitting_min: float = 0
    is_natural_break: bool = True
    busy: str = ""
    """Why nobody is to be disturbed, if that is so."""


def moment_of(sitting: Sitting, now: float, scorer: Scorer, idle_s: float | None = None, busy: str = "") -> Moment:
    """Of troubles in several projects, it takes the one that failed last."""
    trouble = max(troubles(sitting, now), key=lambda one: one.last_failed_at, default=None)
    typed_at = sitting.typed_at if idle_s is None else max(sitting.typed_at, now - idle_s - _LAG_S)
    has_just_ended = typed_at <= sitting.boundary_at and now - sitting.boundary_at <= _JUST_ENDED_S
    # Input from another machine, over SSH, reaches the prompt and not the desktop.
    if now - sitting.person_at > (_UNSEEN_S if idle_s is None else AWAY_S) and (idle_s is None or idle_s > AWAY_S):
        busy = busy or "nobody seems to be at the keyboard"
    if trouble and trouble.is_machine_paced:
        busy = busy or "a program seems to be doing the work"
    return Moment(
        now=now,
        score=scorer(trouble) if trouble else 0,
        trouble=trouble,
        sitting_min=sitting.minutes(now),
        is_natural_break=has_just_ended or now - typed_at >= _PAUSE_S,
        busy=busy,
    )
