"""The demo's sound: the walker's lines going in, and both voices coming out to a speaker or a folder."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from duckwalk.errors import DuckWalkError
from duckwalk.sound import HEARING_HZ, Sound
from duckwalk_appliance.speaking.pronunciation import load_lines, pronounce
from duckwalk_firmware.sound.files import write_file
from duckwalk_firmware.sound.speaker import Speaker
from duckwalk_lab.hearing.recordings import read_turn
from duckwalk_models.engines.loading import Engines

WALKER_VOICE = "walker-voice"
MAX_LINE_CHARACTERS = 5000
_GAP_S = 0.6


def check_lines(lines: Sequence[str | Path]) -> list[str | Sound]:
    """Reads the files, so that a bad one is reported before any slow work."""
    if any(isinstance(line, str) and len(line) > MAX_LINE_CHARACTERS for line in lines):
        raise DuckWalkError(f"A --say line is over {MAX_LINE_CHARACTERS} characters. Split it into several.")
    return [line if isinstance(line, str) else Sound(read_turn(line), HEARING_HZ) for line in lines]


def voice_lines(lines: Sequence[str | Sound], engines: Engines) -> list[Sound]:
    if all(isinstance(line, Sound) for line in lines):
        return [line for line in lines if isinstance(line, Sound)]
    voice, wording = engines.voice(WALKER_VOICE, steady=True), load_lines(None)
    return [voice.speak(pronounce(line, wording)) if isinstance(line, str) else line for line in lines]


class Soundtrack:
    def __init__(self, speaker: Speaker | None, folder: Path | None) -> None:
        self._speaker = speaker
        self._folder = folder
        self._sounds: list[Sound] = []
        self._finished = threading.Event()
        if folder:
            folder.mkdir(parents=True, exist_ok=True)

    @property
    def is_audible(self) -> bool:
        return self._speaker is not None

    def add(self, who: str, sound: Sound) -> None:
        if self._speaker:
            if self._sounds:
                self._finished.wait(1)  # the card runs a little behind the simulated speaker
            self._finished.clear()
            self._speaker.play(sound, self._finished.set)
        self._sounds.append(sound)
        if self._folder:
            write_file(self._folder / f"{len(self._sounds):02}-{who}.wav", sound)

    def close(self) -> None:
        if self._speaker:
            self._speaker.close()
        if self._folder and self._sounds:
            rate_hz = self._sounds[0].rate_hz
            parts = [np.pad(sound.at(rate_hz), (0, int(_GAP_S * rate_hz))) for sound in self._sounds]
            write_file(self._folder / "walk.wav", Sound(np.concatenate(parts), rate_hz))
