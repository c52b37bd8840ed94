"""Talks to a running duck at the pace of life, and times it by what reaches the air."""

import time
from dataclasses import dataclass

import psutil

from duckwalk.reports import Report
from duckwalk.sound import HEARING_HZ, Samples, Sound
from duckwalk_lab.bench.throttle import bytes_read
from duckwalk_lab.memory import MemoryWatch
from duckwalk_lab.program import Program
from duckwalk_lab.rig import Rig
from duckwalk_lab.turn_taking import take_turn

_STAGES = {"Hear": "hear_s", "Reply": "think_s", "first part of Say": "speak_s"}


@dataclass(frozen=True)
class DuckTurn:
    speech_s: float
    heard: str
    reply: str
    source: str
    fallback: str
    wait_s: float | None
    """From the last sample of speech to the first of the question. None if the duck chose to keep quiet."""
    stages: dict[str, float]
    cut_short: bool
    peak_mib: int
    disk_mb: float


class Walker:
    def __init__(self, rig: Rig, duck: Program, memory: MemoryWatch) -> None:
        self._rig, self._duck, self._memory = rig, duck, memory
        self._process = psutil.Process(duck.process.pid)

    def idle_cpu_percent(self, watch_s: float) -> float:
        while self._duck.wait_for("job").content["job"] != "Rest":
            pass
        began_s, used_s = time.monotonic(), self._cpu_s()
        self._duck.look_for(timeout_s=watch_s)
        return round(100 * (self._cpu_s() - used_s) / (time.monotonic() - began_s), 2)

    def set_off(self) -> float:
        """The seconds from the button going down to the first word, with no waiting for steps."""
        pressed_s = time.monotonic()
        self._duck.tell("press")
        first_word_s = float(self._duck.wait_for("sounding").content["at_s"])
        self._duck.wait_for("attentive")
        return round(first_word_s - pressed_s, 2)

    def take_turn(self, samples: Samples) -> DuckTurn:
        duck, start, read = self._duck, len(self._duck.seen), self._bytes_read()
        goes_on = take_turn(self._rig, duck, Sound(samples, HEARING_HZ))
        said_at = next(number for number in range(start, len(duck.seen)) if duck.seen[number].event == "said")
        said_s = duck.seen[said_at].content["at_s"]
        before, after = duck.seen[start:said_at], duck.seen[said_at:]
        turn = next((report.content for report in after if report.event == "turn"), {})
        sounding_s = next((report.content["at_s"] for report in after if report.event == "sounding"), None)
        if not goes_on:  # the words sounded like a goodbye
            duck.wait_for("idle")
            self.set_off()
        return DuckTurn(
            speech_s=round(len(samples) / HEARING_HZ, 1),
            heard=" ".join(report.content["text"] for report in before + after if report.event == "heard"),
            reply=turn.get("reply", ""),
            source=turn.get("source", ""),
            fallback=turn.get("fallback", ""),
            wait_s=round(sounding_s - said_s, 3) if sounding_s and turn.get("reply") else None,
            stages=_stages(before + after),
            cut_short=any(report.event == "turn" for report in before),
            peak_mib=self._memory.lap(),
            disk_mb=round((self._bytes_read() - read) / 1e6, 1),
        )

    def come_home(self) -> None:
        self._duck.tell("press")
        self._duck.wait_for("idle")

    def _family(self) -> list[psutil.Process]:
        return [self._process, *self._process.children()]

    def _cpu_s(self) -> float:
        return float(sum(sum(one.cpu_times()[:2]) for one in self._family()))

    def _bytes_read(self) -> int:
        return sum(map(bytes_read, self._family()))


def _stages(reports: list[Report]) -> dict[str, float]:
    """The last of each, which is the one that the answer waited for."""
    jobs = [report.content for report in reports if report.event == "job" and "_time" not in report.content["urgency"]]
    return {_STAGES[job["job"]]: job["took_s"] for job in jobs if job["job"] in _STAGES}
