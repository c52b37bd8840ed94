"""A microphone that hears what it is handed, and a speaker that hands over what it plays."""

import threading
import time
from collections import deque
from collections.abc import Callable

import numpy as np

from duckwalk.sound import HEARING_HZ, Samples, Sound

_BLOCK_SAMPLES = HEARING_HZ // 20
_HURRY = 20
"""How much faster than life a hurried walker talks. Listening counts samples, not seconds, so it hears the same."""


class SimulatedMicrophone:
    def __init__(self, hurried: bool) -> None:
        self._hurried = hurried
        self._coming: deque[Samples | Callable[[], None]] = deque()
        self._hear: Callable[[Samples], None] | None = None
        threading.Thread(target=self._run, daemon=True).start()

    def open(self, hear: Callable[[Samples], None]) -> None:
        self._hear = hear

    def close(self) -> None:
        self._hear = None

    def say(self, sound: Sound, done: Callable[[], None]) -> None:
        samples = sound.at(HEARING_HZ)
        self._coming.extend(
            [*(samples[at : at + _BLOCK_SAMPLES] for at in range(0, len(samples), _BLOCK_SAMPLES)), done]
        )

    def _run(self) -> None:
        due = time.monotonic()
        while True:
            speed = _HURRY if self._hurried and self._coming else 1
            block = self._coming.popleft() if self._coming else np.zeros(_BLOCK_SAMPLES, np.float32)
            if callable(block):
                block()
                continue
            due += len(block) / HEARING_HZ / speed
            time.sleep(max(0, due - time.monotonic()))
            if hear := self._hear:
                hear(block)


class SimulatedSpeaker:
    def __init__(self, hurried: bool, played: Callable[[Sound], None]) -> None:
        self._hurried = hurried
        self._played = played
        self._playing: threading.Timer | None = None

    def play(self, sound: Sound, done: Callable[[], None]) -> None:
        self.hush()
        self._played(sound)
        self._playing = threading.Timer(sound.duration_s / (_HURRY if self._hurried else 1), done)
        self._playing.start()

    def chime(self, sound: Sound) -> None:
        """Cues are reported by name, and are not among the saved sounds."""

    def hush(self) -> None:
        if self._playing:
            self._playing.cancel()

    close = hush
