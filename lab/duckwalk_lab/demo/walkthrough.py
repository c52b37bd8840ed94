"""Plays the walker in the demo. It touches the duck only through its body, and tells only what the programs report."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from duckwalk.redaction.rules import REDACTED
from duckwalk.reports import Report
from duckwalk.sound import VOICE_HZ, Sound
from duckwalk.text import counted
from duckwalk_firmware.sound.files import read_file
from duckwalk_lab.demo.shop import TEST_COMMAND, Shop
from duckwalk_lab.demo.soundtrack import Soundtrack
from duckwalk_lab.memory import MemoryWatch
from duckwalk_lab.rig import Rig
from duckwalk_lab.story import Story
from duckwalk_lab.turn_taking import take_turn

_MAX_RUNS = 12
_MINUTES_A_TRY = 3
_SITTING_S = 1.0


class Walkthrough:
    def __init__(self, rig: Rig, story: Story, soundtrack: Soundtrack) -> None:
        self._rig, self._story, self._soundtrack = rig, story, soundtrack
        self._shop = Shop(rig.folder / "shop")
        self._agent = rig.start_agent(story.follow)
        self._agent.wait_for("ready")
        self._duck = rig.start_duck(hurry=not soundtrack.is_audible, on_report=self._follow_duck)
        self._memory = rig.enter_context(closing(MemoryWatch(self._duck.process.pid)))

    def play(self, lines: Sequence[Sound]) -> dict[str, Any]:
        self._duck.wait_for("online")
        at_the_desk = self._get_stuck()
        self._set_off()
        turns = self._talk(lines)
        return at_the_desk | turns | self._come_home() | {"peak_mib": self._memory.peak_mib}

    def _follow_duck(self, report: Report) -> None:
        self._story.follow(report)
        if report.event == "played":
            self._soundtrack.add("duck", read_file(Path(report.content["file"]), VOICE_HZ))

    def _get_stuck(self) -> dict[str, Any]:
        self._story.chapter("At the desk, with the minutes between tries skipped")
        for minute in range(0, _MAX_RUNS * _MINUTES_A_TRY, _MINUTES_A_TRY):
            self._rig.let_time_pass(_MINUTES_A_TRY)
            ran = self._shop.run_tests(self._rig.laptop_home)
            score = (scored := self._agent.wait_for("scored")).content["score"]
            verdict = ran.stderr.strip().rpartition("\n")[2]
            self._story.line(f"{minute} min", f"duckwalk run -- {TEST_COMMAND}   {verdict}   stuck score {score:.2f}")
            if scored.content["nudged"]:
                break
        nudge = self._agent.wait_for("nudged").line
        breadcrumb = self._agent.wait_for("breadcrumb").content
        self._story.line("agent", f"Breadcrumb: {breadcrumb['note']}")
        for line in breadcrumb["diff"].splitlines():
            if REDACTED in line:
                self._story.line("agent", f"A secret in the diff was left out: {line.lstrip('+')}")
        self._story.line("agent", f"Nudge: {nudge}")
        self._duck.wait_for("buzzed")
        self._story.line("duck", "(buzzes)")
        return {"score": score, "nudge": nudge, "breadcrumb": breadcrumb}

    def _set_off(self) -> None:
        self._story.chapter("Out of the door")
        self._duck.tell("press")
        self._duck.wait_for("waiting")
        self._story.line("you", "(press the button)")
        self._duck.look_for(timeout_s=_SITTING_S)
        self._rig.radio.in_range = False
        self._duck.wait_for("offline")
        self._story.line("radio", "Out of range. The duck has lost the broker, and keeps quiet.")
        self._duck.tell("walk")
        self._duck.wait_for("thinking")
        self._story.line("duck", "(feels you walking)")

    def _talk(self, lines: Sequence[Sound]) -> dict[str, Any]:
        self._story.chapter("On the walk")
        opening = self._duck.wait_for("turn").content
        self._duck.wait_for("attentive")
        for line in lines:
            self._soundtrack.add("you", line)
            if not self._take_turn(line):
                break
        else:
            self._story.line("you", "(press the button)")
            self._duck.tell("press")
        return {
            "opening": opening,
            "turns": [report.content for report in self._duck.seen if report.event == "turn"][1:],
        }

    def _take_turn(self, line: Sound) -> bool:
        """Says the line and lets the duck answer. False if that has ended the walk."""
        start = len(self._duck.seen)
        if not take_turn(self._rig, self._duck, line):
            return False
        if not any(report.event == "turn" for report in self._duck.seen[start:]):
            self._story.line("you", "(no words)")
        return True

    def _come_home(self) -> dict[str, Any]:
        draft = self._duck.wait_for("filed").content["draft"]
        self._duck.wait_for("idle")
        self._story.chapter("Back at the desk")
        self._rig.radio.in_range = True
        self._duck.wait_for("delivered")
        self._story.line("radio", "In range. The duck has pushed the walk, and the laptop has acknowledged it.")
        brief = self._agent.wait_for("brief").content
        self._story.line("brief", brief["shown"], "1")
        spoken = [turn for turn in brief["turns"] if turn["reply"]]
        fresh = sum(turn["source"] != "prepared" for turn in spoken)
        tally = f"{counted(len(spoken), 'question')}, {fresh} from the model"
        self._story.chapter(f"{tally}. The duck's memory peaked at {self._memory.peak_mib} MiB.")
        return {
            "draft": draft,
            "brief": {key: brief[key] for key in ("text", "next_step", "quotes", "claims", "source")},
        }
