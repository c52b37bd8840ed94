"""Where the marks of a day's chart go. `x` is in thousandths of its width, and `y` in hundredths of its height."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from duckwalk.text import counted
from duckwalk_agent.journal.history import SLOT_MIN, History
from duckwalk_agent.journal.weeks import Stretch, midnight

WIDTH = 1000
_WORKING_HOURS = (9, 18)
"""Shown on every day, so that one day's shape can be compared with the next's."""
_TICK_HOURS = 3


def clock(t: float) -> str:
    return f"{datetime.fromtimestamp(t):%H:%M}"


@dataclass(frozen=True)
class Chart:
    day: Stretch
    history: History
    start: float
    end: float

    @classmethod
    def of(cls, day: Stretch, history: History) -> "Chart":
        start, end, step_s = midnight(day.start), midnight(day.start + timedelta(1)), _TICK_HOURS * 3600
        times = [*(start + 3600 * hour for hour in _WORKING_HOURS), *history.scores, *history.nudges]
        times += [t for one in day.outings for t in (one.ended_at - one.duration_s, one.ended_at)]
        first, last = math.floor((min(times) - start) / step_s), math.ceil((max(times) - start) / step_s)
        return cls(day, history, start + max(0, first) * step_s, min(end, start + last * step_s))

    def x(self, t: float) -> float:
        return round(WIDTH * min(1, max(0, (t - self.start) / (self.end - self.start))), 1)

    @property
    def hours(self) -> range:
        return range(int(self.start), int(self.end) + 1, _TICK_HOURS * 3600)

    @property
    def hills(self) -> str:
        """The score, as a path. It is 0 wherever none was kept."""
        scores, slot_s, steps = self.history.scores, SLOT_MIN * 60, []
        for t, score in scores.items():
            steps += [f"M{self.x(t)} 100"] * (t - slot_s not in scores)
            steps.append(f"L{self.x(t + slot_s / 2)} {100 - round(100 * score)}")
            steps += [f"L{self.x(t + slot_s)} 100"] * (t + slot_s not in scores)
        return "".join(steps)

    @property
    def in_words(self) -> str:
        scores, nudges = self.history.scores, self.history.nudges
        worst = max(scores, key=scores.__getitem__, default=None)
        lines = [f"The stuck score peaked at {clock(worst)} ({scores[worst]:.2f})" if worst else "No trouble was seen"]
        lines += [f"You were nudged at {' and '.join(map(clock, nudges))}"] * bool(nudges)
        lines += [f"You were outside for {counted(self.day.minutes, 'minute')}"] * bool(self.day.outings)
        return ". ".join(lines) + "."
