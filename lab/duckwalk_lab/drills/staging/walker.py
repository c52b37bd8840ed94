"""Takes the duck for walks, through its body alone, and keeps a diary of them to hold the stores against."""

import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from duckwalk.reports import Report
from duckwalk.sound import Sound
from duckwalk_lab.demo.soundtrack import voice_lines
from duckwalk_lab.drills.staging.script import LINE_FILE
from duckwalk_lab.program import Program
from duckwalk_lab.rig import Rig
from duckwalk_models.engines.loading import Engines

LINES = (
    "The morning report shows the wrong number.",
    "It only goes wrong when the last page is not full.",
    "I will print the total before the report runs.",
    "The same test passed on my other computer yesterday.",
    "Maybe the cache is holding on to an old value.",
    "It is not the database because the test uses a plain list.",
    "The error began after I changed the order of the steps.",
)
_ANY_SPEECH = "Hello there."
"""For the voice detector, which is never scripted."""
_PAUSE_S = 1.0
"""Ends the turn, and goes by in a hurry with the words."""


@dataclass
class Outing:
    """One walk, as the walker saw it."""

    began_s: float = field(default_factory=time.monotonic)
    said: list[str] = field(default_factory=list)
    heard: list[str] = field(default_factory=list)
    """Each phrase that the duck said it had committed."""
    replies: list[str] = field(default_factory=list)
    took_s: float = 0
    ended_at: float = 0
    """By the laptop's clock. 0 if the duck was killed just then."""


class Walker:
    def __init__(self, rig: Rig, engines: Engines, is_scripted: bool, now: Callable[[], float]) -> None:
        self.diary: list[Outing] = []
        self._rig, self._engines, self._is_scripted, self._now = rig, engines, is_scripted, now
        self._numbers = itertools.count()
        self._is_attentive = False

    def follow(self, report: Report) -> None:
        match report.event:
            case "ready" | "engaged" | "attentive":
                self._is_attentive = report.event == "attentive"
            case "began":
                self.diary.append(Outing())
            case "resumed" if not self.diary or self.diary[-1].took_s:
                self.diary.append(Outing())  # it was killed before it could tell of the walk
            case "heard":
                self.diary[-1].heard.append(report.content["text"])
            case "turn" if report.content["reply"]:
                self.diary[-1].replies.append(report.content["reply"])
            case "filed":
                self.diary[-1].ended_at = self._now()
                self.note_the_end()

    def note_the_end(self) -> None:
        self.diary[-1].took_s = time.monotonic() - self.diary[-1].began_s

    def set_off(self, duck: Program) -> None:
        duck.tell("press")
        duck.wait_for("began")
        self.wait_my_turn(duck)

    def wait_my_turn(self, duck: Program) -> None:
        while not self._is_attentive:
            duck.wait_for("attentive")

    def say(self, duck: Program, line: str = "") -> None:
        """The next of `LINES`, unless one is given. It returns once the duck has committed the words."""
        number = next(self._numbers)
        line = line or LINES[number % len(LINES)]
        if self._is_scripted:
            line = f"{line.removesuffix('.')} in case {number}."  # so that no other turn can pass for it
            (self._rig.folder / LINE_FILE).write_text(line)
        self.diary[-1].said.append(line)
        self._rig.say(duck, self._sound(line))
        awaited = {"said", "heard"}
        while awaited:
            awaited.remove(duck.wait_for(*awaited).event)

    def take_turn(self, duck: Program, line: str = "") -> None:
        self.say(duck, line)
        self.wait_my_turn(duck)

    def come_home(self, duck: Program) -> None:
        duck.tell("press")
        duck.wait_for("idle")

    def _sound(self, line: str) -> Sound:
        return _spoken(_ANY_SPEECH if self._is_scripted else line, self._engines)


@cache
def _spoken(line: str, engines: Engines) -> Sound:
    (sound,) = voice_lines([line], engines)
    return Sound(np.pad(sound.samples, (0, round(_PAUSE_S * sound.rate_hz))), sound.rate_hz)
