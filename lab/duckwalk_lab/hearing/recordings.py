"""Recorded speech, with what is said in it where that is known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from duckwalk.errors import DuckWalkError
from duckwalk.sound import HEARING_HZ, Samples
from duckwalk.text import decode
from duckwalk_firmware.sound.files import stream_file

_SOUND_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3")
_LONGEST_S = 600
_EDGE_SAMPLES = HEARING_HZ // 50
_SPEECH_DB = 35
"""Within this of the loudest moment, and above the background, a moment is part of the speech."""
_APART_EDGES = 8
"""No gap inside a word is this long."""
_PITCH_LAGS, _PITCHED = slice(HEARING_HZ // 400, HEARING_HZ // 70), 0.2


@dataclass(frozen=True)
class Clip:
    name: str
    samples: Samples
    text: str | None = None
    speaker: str = ""

    @property
    def duration_s(self) -> float:
        return len(self.samples) / HEARING_HZ


def shared_data(name: str) -> Path | None:
    """The project's test data, which lies beside a checkout."""
    places = (root.parent / "shared" / "data" / name for root in (Path.cwd(), Path(__file__).parents[3]))
    return next((place for place in places if place.is_dir()), None)


def sound_files(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the sound files in and under it."""
    files = []
    for path in paths:
        inside = sorted(file for file in path.rglob("*") if file.suffix.lower() in _SOUND_SUFFIXES)
        if path.is_dir() and not inside:
            raise DuckWalkError(f"{path} holds no sound. Give WAV, FLAC, Ogg or MP3 files, or a folder of them.")
        files += inside or [path]
    return files


def read_turn(path: Path) -> Samples:
    seconds = []
    for second in stream_file(path):
        seconds.append(second)
        if len(seconds) > _LONGEST_S + 1:
            raise DuckWalkError(f"{path} is over {_LONGEST_S // 60} minutes long. Give one turn of talk a file.")
    return np.concatenate(seconds)


def read_clip(path: Path) -> Clip:
    """Its words come from a .txt of the same name, or from a transcripts.tsv in its folder or the one above."""
    if not (samples := read_turn(path)).any():
        raise DuckWalkError(f"{path} is silent. Give a recording with something in it.")
    if (beside := path.with_suffix(".txt")).is_file():
        return Clip(path.name, samples, decode(beside.read_bytes()))
    rows = (_transcripts(folder).get(path.name.lower(), {}) for folder in path.absolute().parents[:2])
    row = next(filter(None, rows), {})
    return Clip(path.name, samples, row.get("text"), row.get("speaker", ""))


def speech_span(samples: Samples) -> slice:
    """From the first sample of speech to the last, by loudness and pitch, so that no recogniser has a say."""
    padded = np.pad(samples, (0, -len(samples) % _EDGE_SAMPLES))
    levels = np.diff(padded, prepend=padded[0]).reshape(-1, _EDGE_SAMPLES).std(axis=1)  # the difference drops any hum
    least = min(levels.max() / 4, max(levels.max() * 10 ** (-_SPEECH_DB / 20), 3 * np.percentile(levels, 5)))
    loud = np.flatnonzero(levels >= least)
    stretches = np.split(loud, np.flatnonzero(np.diff(loud) > _APART_EDGES) + 1)
    sounds = [slice(one[0] * _EDGE_SAMPLES, min(len(samples), (one[-1] + 1) * _EDGE_SAMPLES)) for one in stretches]
    words = [sound for sound in sounds if _has_pitch(samples[sound])] or sounds
    return slice(words[0].start, words[-1].stop)


def _has_pitch(sound: Samples) -> bool:
    """Every word has a vowel. A breath or a click has none."""
    size = 2 * _EDGE_SAMPLES
    frames = np.pad(np.diff(sound), (0, size))[: (len(sound) // size or 1) * size].reshape(-1, size)
    likeness = np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * size)))
    return bool((likeness[:, _PITCH_LAGS].max(axis=1) > _PITCHED * likeness[:, 0]).any())


@cache
def _transcripts(folder: Path) -> dict[str, dict[str, str]]:
    if not (path := folder / "transcripts.tsv").is_file():
        return {}
    lines = [line for line in decode(path.read_bytes()).splitlines() if line.strip()] or [""]
    separator = next((mark for mark in "\t;," if mark in lines[0]), "\t")
    header = [name.strip(' "').lower() for name in lines[0].split(separator)]
    if not {"file", "text"} <= set(header):
        raise DuckWalkError(f"{path} does not name its columns. Begin it with the line: file, a tab, text")
    cells = ([cell.strip(' "') for cell in line.split(separator, len(header) - 1)] for line in lines[1:])
    rows = (dict(zip(header, row, strict=False)) for row in cells)
    return {re.split(r"[/\\]", row.get("file", ""))[-1].lower(): row for row in rows}
