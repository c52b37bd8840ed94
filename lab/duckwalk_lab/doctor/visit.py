"""All that a check has to work with."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import Keys
from duckwalk.link.topics import End
from duckwalk.settings.config import Config
from duckwalk.sound import Sound
from duckwalk_lab.doctor import engine_process
from duckwalk_lab.doctor.builder import Builder
from duckwalk_lab.doctor.engine_process import EngineProcess
from duckwalk_lab.doctor.findings import Finding, Verdict
from duckwalk_lab.doctor.machine import Machine
from duckwalk_lab.doctor.parts import Parts
from duckwalk_models.engines.loading import Engines


@dataclass
class Visit:
    config: Config
    engines: Engines
    process: EngineProcess
    machine: Machine
    parts: Parts
    builder: Builder
    has_body: bool
    end: End
    keys: Sequence[Keys]
    """One set for each of a duck's laptops. Where the file is missing or bad, a set that is nobody's."""
    has_voice: bool = False
    """Until the voice has passed its check, and after it fails, lines are only printed."""
    slack_s: float = 5
    """How late the sound card may be."""

    @property
    def is_running(self) -> bool:
        """Whether this end's program is."""
        if self.end == "duck":
            return self.machine.is_pi and self.machine.running_duck() is not None
        from duckwalk_agent.shell.spool import agent_is_running

        return agent_is_running(self.engines.folders.state)

    def play(self, sound: Sound) -> None:
        """To its end."""
        done = threading.Event()
        self.parts.speaker.play(sound, done.set)
        if not done.wait(sound.duration_s + self.slack_s) or self.parts.speaker.is_lost:
            raise DuckWalkError("The speaker is there, but takes no sound. Plug it in again, or stop what has it.")

    def say(self, text: str) -> None:
        had_voice, self.has_voice = self.has_voice, False
        if had_voice:
            with suppress(DuckWalkError, ImportError):  # the checks of the speaker and the voice report it
                _ = self.parts.speaker
                self.play(self.process.run(engine_process.speak, text))
                self.has_voice = True

    def button(self) -> Any:
        """From now on, a press answers a question."""
        device = self.parts.pin("button_pin")
        device.when_pressed = self.builder.press
        return device

    def confirm(self, key: str, what: str, remedy: str, meanwhile: Callable[[], None] = lambda: None) -> Finding:
        """Asks the builder whether a part works. `what` names the part."""
        if not self.builder.is_there:
            return Finding(Verdict.UNCHECKED, f"{what} opens, but nobody was asked whether it works.")
        hint = f"yes: {'the button or ' * self.has_body}Enter; no: n"
        if self.builder.ask(key, hint, meanwhile).agrees:
            return Finding(Verdict.OK, f"{what} works.")
        return Finding(Verdict.FAILED, f"{what} opens, but you did not confirm that it works.", remedy)


Check = Callable[[Visit], Finding]
