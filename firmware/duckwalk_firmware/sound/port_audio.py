"""Finds a sound device by name through PyAudio, and opens it in whatever format it will give."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np
import pyaudio

from duckwalk.errors import DuckWalkError
from duckwalk.sound import Samples

BUFFER_S = 0.032
_SAMPLE_TYPES = {pyaudio.paInt16: np.int16, pyaudio.paInt32: np.int32}
_RATES_HZ = (48_000, 44_100, 32_000, 16_000, 8_000)
_LIVELIER = 4
"""Two real channels differ by less, so there is no flitting between them."""
_SIDES = {"microphone": "input", "speaker": "output"}

Part = Literal["microphone", "speaker"]


@dataclass(frozen=True)
class Device:
    part: Part
    index: int
    rate_hz: int
    channels: int
    encoding: int
    is_first_choice: bool

    def decode(self, data: bytes) -> Samples:
        """A column for each channel."""
        frames = np.frombuffer(data, _SAMPLE_TYPES[self.encoding]).reshape(-1, self.channels)
        return frames.astype(np.float32) / np.float32(self._full_scale)

    def encode(self, samples: Samples | None, frames: int) -> bytes:
        if samples is None:
            return bytes(frames * self.channels * pyaudio.get_sample_size(self.encoding))
        scaled = samples.astype(np.float64) * self._full_scale
        return scaled.astype(_SAMPLE_TYPES[self.encoding]).repeat(self.channels).tobytes()

    @property
    def _full_scale(self) -> int:
        return (1 << 8 * pyaudio.get_sample_size(self.encoding) - 1) - 1


class LiveChannel:
    """Picks the channel that has the mic on it. An I2S mic drives only one of the two."""

    def __init__(self, channels: int) -> None:
        self._activity = np.zeros(channels)
        self._channel = 0

    def __call__(self, frames: Samples) -> Samples:
        self._activity += frames.std(axis=0)
        if self._activity.max() > _LIVELIER * self._activity[self._channel]:
            self._channel = int(self._activity.argmax())
        return np.ascontiguousarray(frames[:, self._channel])


class PortAudio:
    """It knows the devices that were there when it was made, and only one made after its `close` sees newer ones."""

    def __init__(self) -> None:
        with _without_native_chatter():
            self._audio = pyaudio.PyAudio()

    def find(self, part: Part, names: Sequence[str], best_hz: int) -> Device:
        """The first of the names that can be used. An empty name is the system's default."""
        for name in names[:-1]:
            with suppress(DuckWalkError):
                return self._negotiate(part, self._index(part, name), best_hz, name == names[0])
        return self._negotiate(part, self._index(part, names[-1]), best_hz, len(names) == 1)

    def open(self, device: Device, callback: Callable[[bytes, int], bytes | None]) -> pyaudio.Stream:
        side = _SIDES[device.part]
        settings: dict[str, Any] = {
            side: True,
            f"{side}_device_index": device.index,
            "frames_per_buffer": round(BUFFER_S * device.rate_hz),
            "stream_callback": lambda data, frames, *_: (callback(data, frames), pyaudio.paContinue),
        }
        try:
            with _without_native_chatter():
                return self._audio.open(device.rate_hz, device.channels, device.encoding, **settings)
        except OSError as error:
            raise DuckWalkError(
                f"The {device.part} will not open: {error.strerror}. Check that it is plugged in and free."
            ) from None

    def close(self) -> None:
        with suppress(OSError), _without_native_chatter():
            self._audio.terminate()

    def _negotiate(self, part: Part, index: int, best_hz: int, is_first_choice: bool) -> Device:
        side = _SIDES[part]
        for rate_hz, channels, encoding in product((best_hz, *_RATES_HZ), (1, 2), _SAMPLE_TYPES):
            with suppress(ValueError), _without_native_chatter():
                self._audio.is_format_supported(
                    rate_hz, **{f"{side}_device": index, f"{side}_channels": channels, f"{side}_format": encoding}
                )
                return Device(part, index, rate_hz, channels, encoding, is_first_choice)
        raise DuckWalkError(
            f"The {part} is busy, or offers no format that we can use. Free it, or set `{part}` under [body]."
        )

    def _index(self, part: Part, name: str) -> int:
        """By a piece of its name, since indexes change from boot to boot."""
        audio, side = self._audio, _SIDES[part]
        found = (audio.get_device_info_by_index(index) for index in range(audio.get_device_count()))
        devices = {str(one["name"]): int(one["index"]) for one in found if one[f"max{side.title()}Channels"]}
        if not devices:
            raise DuckWalkError(f"No {part} was found. Plug one in, and check that this user is allowed to use it.")
        if not name:
            with suppress(OSError):
                return int(getattr(audio, f"get_default_{side}_device_info")()["index"])
        for known in sorted(devices, key=len):
            if name.strip().lower() in known.lower():
                return devices[known]
        raise DuckWalkError(f"No {part} is named {name!r}. Set `{part}` under [body] to one of: {', '.join(devices)}.")


def close_stream(stream: pyaudio.Stream) -> None:
    with suppress(OSError), _without_native_chatter():  # its device may have been pulled out
        stream.close()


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
