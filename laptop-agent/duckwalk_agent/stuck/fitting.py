"""Fits a model: logistic regression, with each weight drawn towards what was believed before the data."""

from collections.abc import Mapping, Sequence

import numpy as np

from duckwalk_agent.stuck.model import BIAS, Model
from duckwalk_agent.stuck.trouble import Features

Prior = Mapping[str, tuple[float, float]]
"""For each weight, its value with no data, and how far from that it is likely to be."""

# A thousand runs from a few dozen people can settle only a few weights, so the rest are held near small values of the
# obvious sign. The traces have no commits, no line numbers and no local time: those weights stay as they are here,
# until a user's own answers move them.
DEFAULT_PRIOR: Prior = {
    BIAS: (0, 10),
    "red_odds": (0, 1),
    "minutes_failing": (1, 0.5),
    "green_runs": (0, 0.2),
    "minutes_since_break": (0, 0.1),
    "minutes_since_green": (0.05, 0.03),
    "failed_runs": (0.05, 0.03),
    "failed_in_window": (0, 0.03),
    "same_failure": (0.6, 0.1),
    "same_file_edits": (0.05, 0.03),
    "undo_ratio": (0.5, 0.1),
    "same_place_edits": (0.1, 1e-4),
    "commits": (-0.7, 1e-4),
    "hour_sine": (0, 1e-4),
    "hour_cosine": (0, 1e-4),
}
_NEWTON_STEPS = 30
_LONGEST_STEP = 1.0


def table(rows: Sequence[Features], names: Sequence[str]) -> np.ndarray:
    values = [[1.0 if name == BIAS else row.get(name, 0.0) for name in names] for row in rows]
    inputs = np.array(values, dtype=float).reshape(len(rows), len(names))
    return np.where(np.isfinite(inputs), inputs, 0)


def fit(rows: Sequence[Features], labels: Sequence[bool], prior: Prior = DEFAULT_PRIOR) -> Model:
    inputs, wanted = table(rows, list(prior)), np.array(labels, dtype=float)
    believed, spread = np.array(list(prior.values()), dtype=float).T
    weights = believed.copy()
    for _ in range(_NEWTON_STEPS):
        odds = 0.5 + np.tanh(inputs @ weights / 2) / 2
        slope = inputs.T @ (odds - wanted) + (weights - believed) / spread**2
        step = np.linalg.solve((inputs.T * odds * (1 - odds)) @ inputs + np.diag(spread**-2), slope)
        weights -= step / max(1, np.abs(step).max() / _LONGEST_STEP)
        if np.abs(step).max() < 1e-6:
            break
    return Model({name: round(float(weight), 3) + 0.0 for name, weight in zip(prior, weights, strict=True)})
