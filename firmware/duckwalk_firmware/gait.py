"""Tells walking from sitting, and counts steps: the duck is shaken hard enough, and to a beat.

Steps are the beat multiplied by the time. Counting peaks goes wrong in a pocket, where one step makes several.
"""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from duckwalk_firmware.chips.lis3dh import RATE_HZ, Acceleration

_WINDOW_S = 4
_HOP_SAMPLES = RATE_HZ // 2
_MIN_SWAY_MS2 = 0.7
_STRIDE_LAGS = range(int(0.7 * RATE_HZ), int(1.7 * RATE_HZ))
"""Two steps. A duck on one hip feels left and right differently, so the stride repeats better than the step."""
_STARTING_RHYTHM, _KEEPING_RHYTHM = 0.6, 0.3
"""A kerb or a corner upsets the beat of a walk that goes on."""
_NEARLY = 0.85
_SLOWEST_STEP_S = 0.85
_SMOOTHING = np.array([0.25, 0.5, 0.25])


class Gait:
    def __init__(self) -> None:
        self.steps = 0.0
        self.walking_s = 0.0
        self.first_walking_s: float | None = None
        self._recent: deque[float] = deque(maxlen=_WINDOW_S * RATE_HZ)
        self._count = 0
        self._counted_to_s = 0.0
        self._is_walking = False

    def is_walking(self, new_samples: Iterable[Acceleration]) -> bool:
        """Uses only the size of each sample, so it does not matter which way up the duck hangs."""
        for sample in new_samples:
            self._recent.append(math.hypot(*sample))
            self._count += 1
            if self._count >= _WINDOW_S * RATE_HZ and self._count % _HOP_SAMPLES == 0:
                self._judge(self._count / RATE_HZ)
        return self._is_walking

    def _judge(self, now_s: float) -> None:
        sway = np.convolve(self._recent, _SMOOTHING, "valid")
        steps_hz = _cadence_hz(sway, _KEEPING_RHYTHM if self._is_walking else _STARTING_RHYTHM)
        self._is_walking = steps_hz > 0
        if self._is_walking:
            fresh_s = min(now_s - self._counted_to_s, _WINDOW_S)
            self.steps += steps_hz * fresh_s
            self.walking_s += fresh_s
            self._counted_to_s = now_s
            self.first_walking_s = self.first_walking_s or now_s


def _cadence_hz(sway: NDArray[np.float64], least_rhythm: float) -> float:
    """Steps a second, or 0 if this is not walking."""
    if min(part.std() for part in np.array_split(sway, _WINDOW_S)) < _MIN_SWAY_MS2:
        return 0
    rhythm = np.array([np.corrcoef(sway[:-lag], sway[lag:])[0, 1] for lag in _STRIDE_LAGS])
    peaks = [at for at in range(1, len(rhythm) - 1) if rhythm[at - 1] < rhythm[at] >= rhythm[at + 1]]
    if not peaks or (best := rhythm[peaks].max()) < least_rhythm or rhythm.min() >= 0:
        return 0
    at = next(at for at in peaks if rhythm[at] >= _NEARLY * best)  # the later ones are its multiples
    before, peak, after = rhythm[at - 1 : at + 2]
    period_s = (_STRIDE_LAGS[at] + (before - after) / (before - 2 * peak + after) / 2) / RATE_HZ

    def strength(hz: float) -> float:
        return float(abs(np.exp(2j * np.pi * hz * np.arange(len(sway)) / RATE_HZ) @ (sway - sway.mean())))

    # A slow walker's one step takes as long as a runner's two.
    is_one_step = period_s <= _SLOWEST_STEP_S and strength(1 / period_s) > strength(2 / period_s)
    return float((1 if is_one_step else 2) / period_s)
