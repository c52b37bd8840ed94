"""Plays each test recording to the wake word, through the class that the duck uses."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from tqdm import tqdm

from duckwalk.errors import DuckWalkError
from duckwalk.sound import HEARING_HZ, Samples
from duckwalk_firmware.sound.files import read_file
from duckwalk_lab.hearing.recordings import sound_files
from duckwalk_lab.wake.script import script
from duckwalk_models.engines.wake import WakeWord, runtime_for
from duckwalk_models.profiles import engine_threads
from duckwalk_models.wake.speech.readings import record
from duckwalk_models.wake.speech.voices import DUCK, TEST
from duckwalk_models.wake.training.noise import with_rms

_NORMAL_RMS, _QUIET_RMS = 10 ** (-24 / 20), 10 ** (-50 / 20)
_SNRS_DB = (10, 5)


@dataclass(frozen=True)
class Trial:
    kind: str
    source: str
    line: str
    condition: str


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    seconds: float
    wakes: int


def run_trials(voices: Sequence[str] | None, speech: Sequence[Path], noise: Path | None, work: Path) -> list[Outcome]:
    if unknown := sorted(set(voices or ()) - set(TEST)):
        raise DuckWalkError(f"{unknown[0]} is not a test voice. Use one of: {', '.join(TEST)}.")
    noises = _recordings(noise) if noise else []
    clips = [("noise", "noise", "", clip) for clip in noises]
    clips += [("people", str(folder), "", clip) for folder in speech for clip in _recordings(folder)]
    readings = [reading for reading in script(TEST) if not voices or reading.voice in voices]
    for reading, said in record(readings, work).items():
        kind: str = "own voice" if reading.voice == DUCK else reading.kind
        clips += [(kind, reading.voice, line, clip) for line, clip in zip(reading.lines, said, strict=True)]

    trials, sounds = [], []
    for index, (kind, source, line, clip) in enumerate(clips):
        for condition, sound in _conditions(kind, clip, noises, np.random.default_rng(index)):
            trials.append(Trial(kind, source, line, condition))
            sounds.append(sound)
    with ProcessPoolExecutor(engine_threads(), get_context("spawn")) as pool:
        wakes = list(tqdm(pool.map(_count_wakes, sounds, chunksize=8), "listening", len(sounds), disable=None))
    return [Outcome(one, len(sound) / HEARING_HZ, n) for one, sound, n in zip(trials, sounds, wakes, strict=True)]


def _recordings(folder: Path) -> list[Samples]:
    clips = [read_file(path).samples for path in sound_files([folder])]
    if not (clips := [clip for clip in clips if len(clip)]):
        raise DuckWalkError(f"There is no sound in {folder}. Give a folder of WAV, FLAC, Ogg or MP3 files.")
    return clips


def _conditions(
    kind: str, clip: Samples, noises: Sequence[Samples], rng: np.random.Generator
) -> Iterator[tuple[str, Samples]]:
    """A clean clip is the whole stream: it starts with its first sound and ends with its last."""
    yield "clean", clip if kind in ("noise", "people") else with_rms(clip, _NORMAL_RMS)
    if kind == "wake":
        yield "quiet", with_rms(clip, _QUIET_RMS)
    if kind == "noise" or not noises:
        return
    for snr_db in _SNRS_DB if kind == "wake" else _SNRS_DB[:1]:
        around = (int(rng.integers(HEARING_HZ, 3 * HEARING_HZ // 2)), HEARING_HZ // 2) if kind == "wake" else (0, 0)
        speech = np.pad(with_rms(clip, _NORMAL_RMS), around)
        noise = noises[int(rng.integers(len(noises)))]
        noise = noise.take(rng.integers(len(noise)) + np.arange(len(speech)), mode="wrap")
        yield f"noise at {snr_db} dB", speech + with_rms(noise, _NORMAL_RMS * 10 ** (-snr_db / 20))


@cache
def _wake_word() -> WakeWord:
    return WakeWord(runtime_for("laptop"))


def _count_wakes(sound: Samples) -> int:
    return len(_wake_word().wakes_in([sound]))
