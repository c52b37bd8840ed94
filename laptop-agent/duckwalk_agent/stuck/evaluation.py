"""Measures the stuck score and its nudges on public traces. Nobody is scored by a model that has seen them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from duckwalk.settings.config import AgentConfig
from duckwalk.text import aligned
from duckwalk_agent.nudging.moment import Scorer
from duckwalk_agent.signals.kinds import Run, Signal
from duckwalk_agent.stuck.fitting import fit
from duckwalk_agent.stuck.model import Model
from duckwalk_agent.stuck.replay import replay
from duckwalk_agent.stuck.trouble import Trouble

HORIZON_S = 10 * 60
LONG_SPELL_S = 20 * 60
_SESSION_GAP_S = 30 * 60
_FOLDS = 10
_RESAMPLES = 200
_BANDS = (0, 0.2, 0.4, 0.6, 0.8, 1.01)
_TIMER_MIN = 10

People = Mapping[str, Sequence[Signal]]


@dataclass(frozen=True)
class Row:
    """A failing run whose next ten minutes are known."""

    person: str
    trouble: Trouble
    minutes_red: float
    """Since its spell's first failure, counted from the trace alone."""
    still_failing: bool


@dataclass(frozen=True)
class Figures:
    auc: float
    auc_interval: tuple[float, float]
    nudges: int | None = None
    gentle: int | None = None
    precision: float | None = None
    recall: float | None = None
    nudges_per_hour: float | None = None
    brier: float | None = None
    calibration: list[dict[str, float]] | None = None


@dataclass(frozen=True)
class SetReport:
    people: int
    rows: int
    still_failing: float
    predictors: dict[str, Figures]


class _Truth:
    """What happened next. It shares nothing with the score."""

    def __init__(self, signals: Sequence[Signal]) -> None:
        self._runs = runs = [signal for signal in signals if isinstance(signal, Run)]
        starts = [0, *(index for index in range(1, len(runs)) if runs[index].t - runs[index - 1].t > _SESSION_GAP_S)]
        self.sessions = [runs[start:end] for start, end in pairwise([*starts, len(runs)]) if runs]
        self._times, self._starts = [run.t for run in runs], [session[0].t for session in self.sessions]
        self.spells = [
            (red[0].t, red[-1].t)
            for session in self.sessions
            for red in (list(group) for ok, group in groupby(session, lambda run: run.ok) if not ok)
        ]

    def still_failing(self, t: float) -> bool | None:
        """None if the trace stops before it is known."""
        soon = self._runs[bisect_left(self._times, t) : bisect_right(self._times, t + HORIZON_S)]
        if any(run.ok for run in soon):
            return False
        return self.sessions[bisect_right(self._starts, t) - 1][-1].t - t >= HORIZON_S or None

    def minutes_red(self, t: float) -> float:
        return (t - self.spells[bisect_right(self.spells, (t, np.inf)) - 1][0]) / 60


def labelled_rows(people: People) -> Iterator[Row]:
    for person, signals in people.items():
        truth = _Truth(signals)
        for signal, step in zip(signals, replay(signals, lambda _: 0, AgentConfig()), strict=True):
            if isinstance(signal, Run) and not signal.ok and step.moment.trouble:
                label = truth.still_failing(signal.t)
                if label is not None:
                    yield Row(person, step.moment.trouble, truth.minutes_red(signal.t), label)


def fitted(rows: Sequence[Row]) -> Model:
    return fit([row.trouble.features for row in rows], [row.still_failing for row in rows])


def evaluate(sets: Mapping[str, People], shipped: Model) -> dict[str, SetReport]:
    report = {}
    for name, people in sets.items():
        rows = list(labelled_rows(people))
        fold = {person: index % _FOLDS for index, person in enumerate(sorted(people))}
        models = [fitted([row for row in rows if fold[row.person] != left_out]) for left_out in range(_FOLDS)]
        unseen = {person: _scorer(models[fold[person]]) for person in people}
        predictors = {"model, split by person": _judged(people, rows, unseen, calibrated=True)}
        if name != "cyber-dojo":
            predictors["shipped model"] = _judged(people, rows, dict.fromkeys(people, _scorer(shipped)), True)
        predictors["time since green"] = _judged(people, rows, dict.fromkeys(people, _timer), ranks=_minutes_red)
        predictors["minutes since a break"] = _ranked(rows, lambda row: row.trouble.minutes_since_break)
        predictors["failed runs in five minutes"] = _ranked(rows, lambda row: row.trouble.failed_in_window)
        share = round(float(np.mean([row.still_failing for row in rows] or [False])), 3)
        report[name] = SetReport(len(people), len(rows), share, predictors)
    return report


def as_text(report: Mapping[str, SetReport]) -> str:
    def shown(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    parts = []
    for name, one in report.items():
        table = [("predictor", "AUC", "nudges", "precision", "recall", "an hour", "Brier")]
        notes = []
        for predictor, it in one.predictors.items():
            ranking = "{:.3f} ({:.2f}-{:.2f})".format(it.auc, *it.auc_interval)
            nudges = shown(it.nudges, "d"), shown(it.precision, ".0%"), shown(it.recall, ".0%")
            table.append((predictor, ranking, *nudges, shown(it.nudges_per_hour, ".2f"), shown(it.brier, ".3f")))
            bands = [
                f"{band['score']:.2f} -> {band['still_failing']:.0%} of {band['rows']}" for band in it.calibration or ()
            ]
            notes += [f"Calibration, {predictor}: {', '.join(bands)}"] * bool(bands)
        title = f"{name}: {one.rows} failing runs by {one.people} people, {one.still_failing:.0%} still failing later"
        parts.append("\n".join([title, *aligned(table), *notes]))
    return "\n\n".join(parts)


def _scorer(model: Model) -> Scorer:
    return lambda trouble: model.score(trouble.features)


def _timer(trouble: Trouble) -> float:
    return float(trouble.minutes_failing >= _TIMER_MIN)


def _minutes_red(row: Row) -> float:
    return row.minutes_red


def _ranked(rows: Sequence[Row], rank: Callable[[Row], float]) -> Figures:
    """With a 95% interval, from resampling people."""
    scores, labels = np.array([rank(row) for row in rows]), np.array([row.still_failing for row in rows], dtype=bool)
    people = np.unique([row.person for row in rows], return_inverse=True)[1]
    count, chance = people.max(initial=0) + 1, np.random.default_rng(0)
    draws = (np.bincount(chance.integers(count, size=count), minlength=count)[people] for _ in range(_RESAMPLES))
    low, high = np.percentile([auc(scores, labels, weights) for weights in draws], [2.5, 97.5]).round(3)
    return Figures(round(auc(scores, labels, np.ones(len(rows))), 3), (float(low), float(high)))


def auc(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """How often a stuck row outranks another, with ties as half."""
    levels = np.unique(scores, return_inverse=True)[1]
    stuck, fine = (np.bincount(levels, weights * (labels == side)) for side in (True, False))
    pairs = stuck.sum() * fine.sum()
    return float((stuck * (fine.cumsum() - fine / 2)).sum() / pairs) if pairs else 0.5


def _judged(
    people: People,
    rows: Sequence[Row],
    scorers: Mapping[str, Scorer],
    calibrated: bool = False,
    ranks: Callable[[Row], float] | None = None,
) -> Figures:
    """Its nudges go through the default policy, with nobody answering them. The gentle ones count too."""
    right: list[bool | None] = []
    reached: list[bool] = []
    hours, gentle = 0.0, 0
    for person, signals in people.items():
        truth = _Truth(signals)
        sent = [nudge for step in replay(signals, scorers[person], AgentConfig()) for nudge in step.nudges]
        nudges = [nudge.nudged_at for nudge in sent]
        gentle += sum(nudge.gentle for nudge in sent)
        right += map(truth.still_failing, nudges)
        long_spells = [(start, end) for start, end in truth.spells if end - start >= LONG_SPELL_S]
        reached += [any(start <= t <= end for t in nudges) for start, end in long_spells]
        hours += sum(session[-1].t - session[0].t for session in truth.sessions) / 3600
    known = [verdict for verdict in right if verdict is not None]
    ranking = _ranked(rows, ranks or (lambda row: scorers[row.person](row.trouble)))
    scores = np.array([scorers[row.person](row.trouble) for row in rows])
    labels = np.array([row.still_failing for row in rows])
    bands = [band for low, high in pairwise(_BANDS) if (band := (low <= scores) & (scores < high)).any()]
    return Figures(
        ranking.auc,
        ranking.auc_interval,
        nudges=len(right),
        gentle=gentle,
        precision=_mean(known),
        recall=_mean(reached),
        nudges_per_hour=round(len(right) / hours, 2) if hours else None,
        brier=_mean((scores - labels) ** 2) if calibrated else None,
        calibration=[
            {"rows": int(band.sum()), "score": _mean(scores[band]) or 0, "still_failing": _mean(labels[band]) or 0}
            for band in bands * calibrated
        ],
    )


def _mean(values: Sequence[bool] | np.ndarray) -> float | None:
    return round(float(np.mean(values)), 3) if len(values) else None
