"""Engines that cost nothing: hearing reads the walker's line from a file, and the voice is a beep.

They run in the duck's real worker, behind its real voice detector, planner and guard.
"""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from duckwalk.messages import Brief, Walk
from duckwalk.sound import HEARING_HZ, Samples, Sound
from duckwalk_models.engines.loading import Engines
from duckwalk_models.engines.protocols import Chat, Checkpoint, Hearing, LanguageModel, Voice, carry_on

LINE_FILE = "line.txt"
"""Beside the two homes. The engines are scripted if it is there."""
_BEEP = Sound((np.sin(np.arange(HEARING_HZ // 10) / 6) / 10).astype(np.float32), HEARING_HZ)
_BRIEF_S = 0.1
"""Long enough for a kill to land in."""


class _Script:
    def __init__(self, line_file: Path) -> None:
        self._line_file = line_file

    def transcribe(self, samples: Samples, names: Sequence[str] = ()) -> str:
        return self._line_file.read_text()

    def speak(self, text: str) -> Sound:
        return _BEEP

    def stream(self, text: str, stretch: float = 1) -> Iterator[Sound]:
        yield _BEEP

    def chat(self, messages: Chat, max_tokens: int, temperature: float = 0) -> str:
        return "What did you expect the report to show?"


class ScriptedEngines(Engines):
    def hearing(self, checkpoint: Checkpoint = carry_on) -> Hearing:
        return self._script

    def voice(self, name: str = "", steady: bool = False, checkpoint: Checkpoint = carry_on) -> Voice:
        return self._script

    def language(self, checkpoint: Checkpoint = carry_on) -> LanguageModel:
        """One that the config names is really loaded."""
        return super().language(checkpoint) if self.config.model else self._script

    @property
    def _script(self) -> _Script:
        return _Script(self.folders.config.parent / LINE_FILE)


def scripted_brief(walk: Walk, profile: str | None = None) -> tuple[Brief, str]:
    time.sleep(_BRIEF_S)
    return walk.draft, ""
