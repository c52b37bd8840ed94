"""The air around the duck: its microphone hears the walker, and its own speaker too."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from duckwalk.sound import HEARING_HZ, Samples, Sound
from duckwalk_firmware.sound.speaker import Speaker

_BLOCK_SAMPLES = 512
_HURRY = 20
"""How much faster than life hurried speech goes by. Listening counts samples, not seconds, so it hears the same."""
_ECHO_DELAY_BLOCKS = 2
_ECHO_GAIN = 0.3
_RING_SAMPLES = 40
_NOISE_FLOOR = 1e-4


class Echo:
    """From speaker to mic: late by the card's buffers, squashed by a small speaker, and ringing in the shell."""

    def __init__(self, gain: float = _ECHO_GAIN) -> None:
        ring = np.random.default_rng(0).normal(size=8 * _RING_SAMPLES) * np.exp(
            -np.arange(8 * _RING_SAMPLES) / _RING_SAMPLES
        )
        self._ring = (ring * gain / np.linalg.norm(ring)).astype(np.float32)
        self._coming: Samples = np.zeros(_ECHO_DELAY_BLOCKS * _BLOCK_SAMPLES + len(ring) - 1, np.float32)

    def of(self, played: Samples) -> Samples:
        coming = np.concatenate([self._coming, np.tanh(played)])
        self._coming = coming[len(played) :]
        return np.convolve(coming[: len(played) + len(self._ring) - 1], self._ring, "valid")


class SimulatedMicrophone:
    def __init__(self) -> None:
        self.is_lost = False
        self.hear: Callable[[Samples], None] | None = None

    def open(self, hear: Callable[[Samples], None]) -> None:
        self.hear = hear

    def close(self) -> None:
        self.hear = None


class SimulatedSpeaker(Speaker):
    """Hands over each whole sound that it is given. Cues are reported by name, and are not among them."""

    def __init__(self, played: Callable[[Sound], None], fell_silent: Callable[[], None]) -> None:
        super().__init__(HEARING_HZ)
        self.drain_s = (_ECHO_DELAY_BLOCKS + 1) * _BLOCK_SAMPLES / HEARING_HZ
        self.parts: list[Sound] = []
        self._played, self._fell_silent = played, fell_silent

    def add(self, part: Sound) -> None:
        self.parts.append(part)
        super().add(part)

    def finish(self, done: Callable[[], None]) -> None:
        def finished() -> None:
            done()
            self._fell_silent()

        if self.parts:
            self._played(Sound.joined(self.parts))
        super().finish(finished)

    def hush(self) -> None:
        super().hush()
        self.parts = []


class Air:
    def __init__(self, hurried: bool, played: Callable[[Sound], None], noticed: Callable[[str], None]) -> None:
        """`noticed` is told "sounding" at the first sample of each thing that the duck says, and "silent" after it."""
        self.microphone, self.speaker = SimulatedMicrophone(), SimulatedSpeaker(played, lambda: noticed("silent"))
        self._hurried, self._noticed = hurried, noticed
        self._coming: deque[Iterator[Samples]] = deque()
        threading.Thread(target=self._run, daemon=True).start()

    def say(self, sound: Sound, done: Callable[[], None]) -> None:
        self.say_in_parts([sound.at(HEARING_HZ)], done)

    def say_in_parts(self, parts: Iterable[Samples], done: Callable[[], None]) -> None:
        """Each is asked for only as it falls due, so a long file adds nothing to the duck's memory."""

        def blocks() -> Iterator[Samples]:
            spare = np.zeros(0, np.float32)
            for part in parts:
                *whole, spare = np.split(
                    stream := np.concatenate([spare, part]), range(0, len(stream), _BLOCK_SAMPLES)[1:]
                )
                yield from whole
            yield from [spare] * bool(len(spare))
            done()

        self._coming.append(blocks())

    def _run(self) -> None:
        due, echo, chance = time.monotonic(), Echo(), np.random.default_rng(0)
        sounding: list[Sound] | None = None
        while True:
            said = None
            while self._coming and (said := next(self._coming[0], None)) is None:
                self._coming.popleft()
            parts, is_playing = self.speaker.parts, self.speaker.is_playing
            if is_playing and parts is not sounding:
                sounding = parts
                self._noticed("sounding")
            played = self.speaker.draw(count := _BLOCK_SAMPLES if said is None else len(said))
            due += count / HEARING_HZ / (_HURRY if self._hurried and (is_playing or said is not None) else 1)
            time.sleep(max(0, due - time.monotonic()))
            if (hear := self.microphone.hear) and not self.microphone.is_lost:
                heard = echo.of(np.zeros(count, np.float32) if played is None else played)
                heard += chance.standard_normal(count, np.float32) * np.float32(_NOISE_FLOOR)
                hear(heard if said is None else (heard + said).clip(-1, 1))
