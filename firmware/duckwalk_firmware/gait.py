"""Tells walking from sitting: the duck is shaken hard enough, and to a beat."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from duckwalk_firmware.lis3dh import RATE_HZ, Acceleration

_WINDOW_SAMPLES = 4 * RATE_HZ
_MIN_SWAY_MS2 = 0.7
_STRIDE_LAGS = range(int(0.7 * RATE_HZ), int(1.6 * RATE_HZ))
"""Two steps. A duck on one hip feels left and right differently, so the stride repeats better than the step."""
_MIN_RHYTHM = 0.6
_SMOOTHING = np.array([0.25, 0.5, 0.25])


class Gait:
    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=_WINDOW_SAMPLES)

    def is_walking(self, new_samples: Iterable[Acceleration]) -> bool:
        """Uses only the size of each sample, so it does not matter which way up the duck hangs."""
        self._recent.extend(math.hypot(*sample) for sample in new_samples)
        if len(self._recent) < _WINDOW_SAMPLES:
            return False
        sway = np.convolve(self._recent, _SMOOTHING, "valid")
        if min(part.std() for part in np.array_split(sway, 4)) < _MIN_SWAY_MS2:
            return False
        rhythm = [np.corrcoef(sway[:-lag], sway[lag:])[0, 1] for lag in _STRIDE_LAGS]
        return bool(max(rhythm) >= _MIN_RHYTHM and min(rhythm) < 0)
