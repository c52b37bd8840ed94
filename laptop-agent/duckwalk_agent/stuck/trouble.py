"""What can be said of a spell of failures: plain facts, and the features that a model reads."""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from itertools import compress, pairwise
from pathlib import Path
from statistics import median

from duckwalk.text import counted
from duckwalk_agent.signals.kinds import Edit, Run
from duckwalk_agent.signals.store import RECENT_S
from duckwalk_agent.stuck.sitting import BREAK_S, Sitting, Work, failing_spell, runs_like

WINDOW_S = 5 * 60
_SETTLING_MIN = 15
_COMMIT_S = 15 * 60
_SAME_PLACE_LINES = 8
_SHARE_MEMORY = 0.98
"""Each run counts this much of the next in the share of green runs, so it is of the last fifty or so."""
_MACHINE_CYCLES, _MACHINE_CYCLE_S = 8, 10
"""Nobody edits and runs this many times over at this pace."""

Features = dict[str, float]


@dataclass(frozen=True)
class Trouble:
    project: Path
    began: float
    last_failed_at: float
    minutes_since_break: float
    minutes_since_green: float
    failed_runs: int
    failed_in_window: int
    green_runs: float
    green_share: float
    same_failure: int
    """How many of the failures are known to be the same as the last, itself included."""
    same_file_edits: int
    same_place_edits: int
    undo_ratio: float
    commits: int
    hour: float
    is_machine_paced: bool

    @property
    def minutes_failing(self) -> float:
        return (self.last_failed_at - self.began) / 60

    @property
    def summary(self) -> str:
        """It holds no code, so it may go into a notification."""
        is_same = self.same_failure >= max(2, self.failed_runs / 2)
        what = f"The same failure {self.same_failure} times" if is_same else counted(self.failed_runs, "failed run")
        return what + (f" in {counted(round(self.minutes_failing), 'minute')}" if self.minutes_failing >= 1 else "")

    @property
    def features(self) -> Features:
        """Early in a spell, the best guide is how the day has gone. Later, it is the spell itself."""
        late = 1 - math.exp(-self.minutes_failing / _SETTLING_MIN)
        angle = 2 * math.pi * self.hour / 24
        return {
            "minutes_failing": late,
            "same_failure": late * math.log(self.same_failure),
            "red_odds": (1 - late) * math.log(1 / self.green_share - 1),
            "green_runs": (1 - late) * math.log1p(self.green_runs),
            "minutes_since_break": math.log1p(self.minutes_since_break),
            "minutes_since_green": math.log1p(self.minutes_since_green),
            "failed_runs": math.log1p(self.failed_runs),
            "failed_in_window": math.log1p(self.failed_in_window),
            "same_file_edits": math.log1p(self.same_file_edits),
            "same_place_edits": math.log(max(1, self.same_place_edits)),
            "undo_ratio": self.undo_ratio,
            "commits": math.log1p(self.commits),
            "hour_sine": math.sin(angle),
            "hour_cosine": math.cos(angle),
        }


def troubles(sitting: Sitting, now: float) -> list[Trouble]:
    """One for each project in which something has failed lately."""
    spells = ((project, work, failing_spell(work.runs)) for project, work in sitting.projects.items())
    return [
        _trouble(project, work, spell, sitting.began, now)
        for project, work, spell in spells
        if spell and now - spell[-1].t < BREAK_S
    ]


def _trouble(project: Path, work: Work, spell: list[Run], sat_down_at: float, now: float) -> Trouble:
    """Its minutes run to the last failure. Until the next run, nobody knows that it is still failing."""
    last, runs = spell[-1], runs_like(spell, work.runs)
    green_at = max((run.t for run in runs if run.ok), default=spell[0].t)
    record = [run.ok for run in runs_like(spell, work.record) if now - run.t < RECENT_S]
    weights = [_SHARE_MEMORY**age for age in reversed(range(len(record)))]
    greens = sum(compress(weights, record))
    changes = [change for change in work.edits if change.t > green_at]
    edits = [change for change in changes if isinstance(change, Edit)]
    placed = [edit for edit in edits if edit.line]
    clock = datetime.fromtimestamp(now)
    return Trouble(
        project=project,
        began=spell[0].t,
        last_failed_at=last.t,
        minutes_since_break=max(0, last.t - sat_down_at) / 60,
        minutes_since_green=max(0, last.t - green_at) / 60,
        failed_runs=len(spell),
        failed_in_window=sum(now - run.t <= WINDOW_S for run in spell),
        green_runs=greens,
        green_share=(1 + greens) / (3 + sum(weights)),
        same_failure=sum(run.signature == last.signature for run in spell) if last.signature else 1,
        same_file_edits=max(Counter(edit.file for edit in edits).values(), default=0),
        same_place_edits=sum(
            edit.file == placed[-1].file and abs(edit.line - placed[-1].line) <= _SAME_PLACE_LINES for edit in placed
        ),
        undo_ratio=sum(not isinstance(change, Edit) or bool(change.undone) for change in changes) / (len(changes) + 2),
        commits=sum(now - at <= _COMMIT_S for at in work.commits),
        hour=clock.hour + clock.minute / 60,
        is_machine_paced=_is_machine_paced(runs, edits),
    )


def _is_machine_paced(runs: list[Run], edits: list[Edit]) -> bool:
    cycles = [(first.t, second.t) for first, second in pairwise(runs[-_MACHINE_CYCLES - 1 :])]
    edited = [end - start for start, end in cycles if any(start < edit.t <= end for edit in reversed(edits))]
    return len(edited) == _MACHINE_CYCLES and median(edited) <= _MACHINE_CYCLE_S
