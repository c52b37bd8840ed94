"""Learns the user's own pattern from their answers. The agent runs it as a short-lived process.

Each challenger learns from earlier answers and is judged on later ones, and takes over only if it clearly does better.
"""

import os
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np

from duckwalk_agent.stuck.fitting import fit, table
from duckwalk_agent.stuck.model import BIAS, Model, default_model
from duckwalk_agent.stuck.personal import Answer, Lesson, Personal
from duckwalk_agent.stuck.trouble import Features

MIN_ANSWERS, MIN_OF_EACH = 16, 3
_ROUNDS = (0.5, 0.75, 1)
"""Learn from the first half and guess the third quarter; then learn from three quarters and guess the last."""
_SURE = 1.64
"""Standard errors of the gain: luck alone gets there one time in twenty."""
_SPREAD, _BIAS_SPREAD = 0.4, 1.0

Learner = Callable[[Sequence[Answer], Sequence[Features]], Sequence[float]]


def contest(answers: Sequence[Answer], weights: Path) -> Personal:
    stuck = sum(answer.stuck for answer in answers)
    if len(answers) < MIN_ANSWERS or min(stuck, len(answers) - stuck) < MIN_OF_EACH:
        reason = f"Your own needs {MIN_ANSWERS} answers, {MIN_OF_EACH} of each kind"
        return Personal(len(answers), reason=f"{reason}: so far {stuck} stuck, {len(answers) - stuck} not.")
    best = _errors(answers, lambda _, rows: [default_model().score(row) for row in rows])
    personal = Personal(len(answers), reason=f"Nothing learnt from your {len(answers)} answers does better.")
    if _is_better(errors := _errors(answers, lambda past, rows: list(map(tuned(past).score, rows))), best):
        best, personal = errors, Personal(len(answers), "tuned", "It does best on your later answers.", tuned(answers))
    aside = tabpfn_is_missing(weights)
    try:
        if not aside and _is_better(_errors(answers, lambda past, rows: tabpfn(past, rows, weights)), best):
            return Personal(len(answers), "tabpfn", "It does best on your later answers.", personal.tuned)
    except Exception as error:  # noqa: BLE001 - whatever is wrong with it, the others stand
        aside = f"TabPFN raised {type(error).__name__}."
    return msgspec.structs.replace(personal, reason=f"{personal.reason} {aside}".strip())


def tuned(answers: Sequence[Answer]) -> Model:
    """The default model, moved as far as the answers warrant."""
    weights = default_model().weights
    prior = {name: (weight, _BIAS_SPREAD if name == BIAS else _SPREAD) for name, weight in weights.items()}
    return fit([answer.features for answer in answers], [answer.stuck for answer in answers], prior)


def tabpfn_is_missing(weights: Path) -> str:
    if find_spec("tabpfn") is None:
        return "TabPFN is not installed."
    return "" if weights.is_file() else "TabPFN's weights have not been downloaded."


def tabpfn(answers: Sequence[Answer], rows: Sequence[Features], weights: Path) -> list[float]:
    if len({answer.stuck for answer in answers}) < 2:
        return list(map(tuned(answers).score, rows))
    os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", TABPFN_DISABLE_TELEMETRY="1")
    from tabpfn import TabPFNClassifier

    names = [name for name in default_model().weights if name != BIAS]
    model = TabPFNClassifier(model_path=weights, device="cpu", n_estimators=4, ignore_pretraining_limits=True)
    model.fit(table([answer.features for answer in answers], names), [int(answer.stuck) for answer in answers])
    return [float(odds) for odds in model.predict_proba(table(rows, names))[:, 1]]


def _errors(answers: Sequence[Answer], learner: Learner) -> np.ndarray:
    """The squared error on each answer of the later half."""
    cuts = [round(share * len(answers)) for share in _ROUNDS]
    guesses = [learner(answers[:start], [one.features for one in answers[start:end]]) for start, end in pairwise(cuts)]
    return np.square(np.concatenate(guesses) - [answer.stuck for answer in answers[cuts[0] :]])  # type: ignore[no-any-return]


def _is_better(errors: np.ndarray, than: np.ndarray) -> bool:
    gain = than - errors
    return bool(gain.mean() > _SURE * gain.std(ddof=1) / np.sqrt(len(gain)))


if __name__ == "__main__":
    lesson = msgspec.json.decode(sys.stdin.buffer.read(), type=Lesson)
    result: float | Personal
    if lesson.question is None:
        result = contest(lesson.answers, Path(lesson.weights))
    elif missing := tabpfn_is_missing(Path(lesson.weights)):
        sys.exit(missing)
    else:
        result = tabpfn(lesson.answers, [lesson.question], Path(lesson.weights))[0]
    print("\n" + msgspec.json.encode(result).decode())
