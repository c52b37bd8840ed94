"""Sound files, read as a microphone would give them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

from duckwalk.errors import DuckWalkError
from duckwalk.sound import HEARING_HZ, Samples, Sound

_MIN_RATE_HZ = 4_000


def stream_file(path: Path, rate_hz: int = HEARING_HZ) -> Iterator[Samples]:
    """A second at a time, so that a long file costs no more memory than a short one."""
    try:
        with path.open("rb") as opened, soundfile.SoundFile(opened.fileno(), closefd=False) as file:
            if file.samplerate < _MIN_RATE_HZ:
                raise DuckWalkError(f"{path} is sampled at {file.samplerate} Hz, too low for speech. Record it again.")
            resampler = soxr.ResampleStream(file.samplerate, rate_hz, 1)
            while len(block := file.read(file.samplerate, dtype="float32", always_2d=True)):
                yield resampler.resample_chunk(np.nan_to_num(block).clip(-1, 1).mean(axis=1))
            yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)
    except (OSError, soundfile.LibsndfileError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.error_string.rstrip(".")
        raise DuckWalkError(f"Cannot read {path} as sound: {cause}. Give a WAV, FLAC, Ogg or MP3 file.") from None


def read_file(path: Path, rate_hz: int = HEARING_HZ) -> Sound:
    return Sound(np.concatenate(list(stream_file(path, rate_hz))), rate_hz)


def write_file(path: Path, sound: Sound) -> None:
    with path.open("wb") as file:
        soundfile.write(file, sound.samples.clip(-1, 1), sound.rate_hz, "PCM_16", format="WAV")
