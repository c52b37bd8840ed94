"""Sound as it passes between the body and the engines: mono, float32, from -1 to 1."""

from dataclasses import dataclass

import numpy as np
import soxr
from numpy.typing import NDArray

Samples = NDArray[np.float32]

HEARING_HZ = 16_000
VOICE_HZ = 22_050


@dataclass(frozen=True)
class Sound:
    samples: Samples
    rate_hz: int

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz

    def at(self, rate_hz: int) -> Samples:
        if rate_hz == self.rate_hz:
            return self.samples
        return np.asarray(soxr.resample(self.samples, self.rate_hz, rate_hz), dtype=np.float32)
