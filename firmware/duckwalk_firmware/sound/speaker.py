"""What the speaker has yet to play. The duck fills it, and the sound card, real or simulated, draws on it."""

import threading
from collections.abc import Callable

import numpy as np
import soxr

from duckwalk.sound import Samples, Sound

_NOTHING: Samples = np.zeros(0, np.float32)
_INAUDIBLE = 0.003


class Speaker:
    def __init__(self, rate_hz: int) -> None:
        self.rate_hz = rate_hz
        self.is_lost = False
        self.tap: Callable[[Sound], None] | None = None
        """Is given all that goes to the card, silence too, on the card's thread."""
        self.drain_s = 0.0
        """From here to the air. Until then a sound is not done, or the mic would open on the duck's last word."""
        self._lock = threading.Lock()
        self._left = self._chime = _NOTHING
        self._resampler: soxr.ResampleStream | None = None
        self._done: Callable[[], None] | None = None

    @property
    def is_playing(self) -> bool:
        return len(self._left) > 0

    def play(self, sound: Sound, done: Callable[[], None]) -> None:
        """In place of whatever is playing."""
        self.hush()
        self.add(sound)
        self.finish(done)

    def add(self, part: Sound) -> None:
        """The next part of a sound that is still being made."""
        with self._lock:
            self._resampler = self._resampler or soxr.ResampleStream(part.rate_hz, self.rate_hz, 1)
            self._left = np.concatenate([self._left, self._resampler.resample_chunk(part.samples)])

    def finish(self, done: Callable[[], None]) -> None:
        """Calls `done`, from any thread, once the last of the parts has been heard."""
        with self._lock:
            rest = self._resampler.resample_chunk(_NOTHING, last=True) if self._resampler else _NOTHING
            left = np.concatenate([self._left, rest])
            end = np.flatnonzero(np.abs(left) > _INAUDIBLE).max(initial=0)
            self._left = np.pad(left[:end], (0, round(self.drain_s * self.rate_hz)))
            self._resampler, self._done = None, done

    def chime(self, sound: Sound) -> None:
        """Over whatever is playing."""
        samples = sound.at(self.rate_hz)
        with self._lock:
            self._chime = samples

    def hush(self) -> None:
        with self._lock:
            self._left, self._resampler, self._done = _NOTHING, None, None

    def close(self) -> None:
        self.hush()

    def retune(self, rate_hz: int) -> None:
        """For another card. What was to be played on the last one is passed over."""
        with self._lock:
            self.rate_hz, self._left, self._chime, self._resampler = rate_hz, _NOTHING, _NOTHING, None
        self.draw(0)

    def draw(self, frames: int) -> Samples | None:
        """The card's next buffer, or None for silence, which is all that it plays for most of the day."""
        with self._lock:
            done, self._done = (None, self._done) if self.is_playing else (self._done, None)
            now, self._left = self._left[:frames], self._left[frames:]
            chime, self._chime = self._chime[:frames], self._chime[frames:]
        mixed = None
        if len(now) or len(chime):
            mixed = (np.pad(now, (0, frames - len(now))) + np.pad(chime, (0, frames - len(chime)))).clip(-1, 1)
        if tap := self.tap:
            tap(Sound(np.zeros(frames, np.float32) if mixed is None else mixed, self.rate_hz))
        if done:
            done()
        return mixed
