"""The microphone and the speaker, through PyAudio, in whatever format the card will give."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np
import pyaudio
import soxr

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import BodyConfig
from duckwalk.sound import HEARING_HZ, VOICE_HZ, Samples, Sound

_BUFFER_S = 0.032
_SAMPLE_TYPES = {pyaudio.paInt16: np.int16, pyaudio.paInt32: np.int32}

Part = Literal["microphone", "speaker"]


@dataclass(frozen=True)
class _Format:
    device: int
    rate_hz: int
    channels: int
    encoding: int

    @property
    def full_scale(self) -> int:
        return (1 << 8 * pyaudio.get_sample_size(self.encoding) - 1) - 1


def open_sound_card(config: BodyConfig) -> tuple["CardMicrophone", "CardSpeaker"]:
    audio = _port_audio()
    return CardMicrophone(audio, config.microphone), CardSpeaker(audio, config.speaker)


def find_speaker(name: str) -> "CardSpeaker | None":
    try:
        return CardSpeaker(_port_audio(), name)
    except DuckWalkError:
        return None


class CardMicrophone:
    def __init__(self, audio: pyaudio.PyAudio, name: str) -> None:
        self._audio = audio
        self._format = _negotiate(audio, "microphone", name, HEARING_HZ)
        self._stream: pyaudio.Stream | None = None

    def open(self, hear: Callable[[Samples], None]) -> None:
        form = self._format
        resampler = soxr.ResampleStream(form.rate_hz, HEARING_HZ, 1)

        def recorded(data: bytes, *_: object) -> tuple[None, int]:
            frames = np.frombuffer(data, _SAMPLE_TYPES[form.encoding]).reshape(-1, form.channels)
            hear(resampler.resample_chunk(frames.mean(axis=1, dtype=np.float32) / np.float32(form.full_scale)))
            return None, pyaudio.paContinue

        self.close()
        self._stream = _open_stream(self._audio, "microphone", form, recorded)

    def close(self) -> None:
        if self._stream is not None:
            with suppress(OSError):  # it may have been pulled out
                self._stream.close()
            self._stream = None


class CardSpeaker:
    """Its stream stays open and plays silence between sounds, since opening one makes an I2S amplifier click."""

    def __init__(self, audio: pyaudio.PyAudio, name: str) -> None:
        self._format = _negotiate(audio, "speaker", name, VOICE_HZ)
        self._lock = threading.Lock()
        self._left: Samples = np.zeros(0, np.float32)
        self._chime = self._left
        self._done: Callable[[], None] | None = None
        self._stream = _open_stream(audio, "speaker", self._format, self._next_buffer)

    def play(self, sound: Sound, done: Callable[[], None]) -> None:
        # The card's buffer has to drain before it is done, or the mic would open on the duck's last word.
        drain = round((self._stream.get_output_latency() + 2 * _BUFFER_S) * self._format.rate_hz)
        samples = np.pad(sound.at(self._format.rate_hz), (0, drain))
        with self._lock:
            self._left, self._done = samples, done

    def chime(self, sound: Sound) -> None:
        samples = sound.at(self._format.rate_hz)
        with self._lock:
            self._chime = samples

    def hush(self) -> None:
        with self._lock:
            self._left, self._done = self._left[:0], None

    def close(self) -> None:
        with suppress(OSError):
            self._stream.close()

    def _next_buffer(self, _data: None, frames: int, *_: object) -> tuple[bytes, int]:
        with self._lock:
            now, self._left = self._left[:frames], self._left[frames:]
            chime, self._chime = self._chime[:frames], self._chime[frames:]
            done, self._done = (None, self._done) if len(now) else (self._done, None)
        if done:
            done()
        mixed = np.pad(now, (0, frames - len(now))) + np.pad(chime, (0, frames - len(chime)))
        scaled = mixed.astype(np.float64).clip(-1, 1) * self._format.full_scale
        return scaled.astype(_SAMPLE_TYPES[self._format.encoding]).repeat(
            self._format.channels
        ).tobytes(), pyaudio.paContinue


def _port_audio() -> pyaudio.PyAudio:
    with _without_native_chatter():
        return pyaudio.PyAudio()


def _negotiate(audio: pyaudio.PyAudio, part: Part, name: str, best_hz: int) -> _Format:
    side = "input" if part == "microphone" else "output"
    device = _find_device(audio, part, name)
    for rate_hz, channels, encoding in product((best_hz, 48_000, 44_100, 32_000, 16_000, 8_000), (1, 2), _SAMPLE_TYPES):
        with suppress(ValueError), _without_native_chatter():
            audio.is_format_supported(
                rate_hz, **{f"{side}_device": device, f"{side}_channels": channels, f"{side}_format": encoding}
            )
            return _Format(device, rate_hz, channels, encoding)
    raise DuckWalkError(
        f"The {part} is busy, or offers no format that we can use. Free it, or set `{part}` under [body]."
    )


def _find_device(audio: pyaudio.PyAudio, part: Part, name: str) -> int:
    """By a piece of its name, since indexes change from boot to boot."""
    channels = "maxInputChannels" if part == "microphone" else "maxOutputChannels"
    found = (audio.get_device_info_by_index(index) for index in range(audio.get_device_count()))
    devices = {str(device["name"]): int(device["index"]) for device in found if device[channels]}
    if not devices:
        raise DuckWalkError(f"No {part} was found. Plug one in, and check that this user is allowed to use it.")
    if not name:
        with suppress(OSError):
            default = (
                audio.get_default_input_device_info if part == "microphone" else audio.get_default_output_device_info
            )
            return int(default()["index"])
    for known in sorted(devices, key=len):
        if name.strip().lower() in known.lower():
            return devices[known]
    raise DuckWalkError(f"No {part} is named {name!r}. Set `{part}` under [body] to one of: {', '.join(devices)}.")


def _open_stream(audio: pyaudio.PyAudio, part: Part, form: _Format, callback: Any) -> pyaudio.Stream:
    side = "input" if part == "microphone" else "output"
    direction: dict[str, Any] = {side: True, f"{side}_device_index": form.device}
    try:
        with _without_native_chatter():
            frames = round(_BUFFER_S * form.rate_hz)
            return audio.open(
                form.rate_hz,
                form.channels,
                form.encoding,
                frames_per_buffer=frames,
                stream_callback=callback,
                **direction,
            )
    except OSError as error:
        raise DuckWalkError(
            f"The {part} will not open: {error.strerror}. Check that it is plugged in and free."
        ) from None


@contextmanager
def _without_native_chatter() -> Iterator[None]:
    """ALSA and JACK print a screenful about every device that they do not find."""
    saved = os.dup(2)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
