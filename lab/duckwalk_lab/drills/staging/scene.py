"""A laptop, a duck and a walker in a scratch folder, and the checks that are made on them."""

import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.reports import Report
from duckwalk.settings.config import MindConfig
from duckwalk.settings.folders import Folders
from duckwalk_agent.signals.kinds import Run
from duckwalk_agent.signals.store import record
from duckwalk_agent.storage.store import open_laptop_store
from duckwalk_lab.demo.shop import TEST_COMMAND, Shop
from duckwalk_lab.demo.soundtrack import WALKER_VOICE
from duckwalk_lab.drills import staging
from duckwalk_lab.drills.staging.clock import Clock
from duckwalk_lab.drills.staging.evidence import Arrival, arrivals, audit, count
from duckwalk_lab.drills.staging.script import LINE_FILE
from duckwalk_lab.drills.staging.walker import Walker
from duckwalk_lab.drills.verdict import CannotRun, Verdict
from duckwalk_lab.program import PATIENCE_S, Program, Stopped
from duckwalk_lab.rig import Rig, Settings
from duckwalk_models.catalogue import find_model
from duckwalk_models.engines.loading import Engines
from duckwalk_models.preparation import fetch
from duckwalk_models.profiles import choose_profile

_GLANCE_S = 0.02
_FAILURES, _FAILURE_GAP_S = 13, 120


@dataclass(frozen=True)
class Form:
    profile: str
    is_short: bool
    """Its engines are scripted."""
    is_real_time: bool = False

    @property
    def engines(self) -> Engines:
        return Engines(Folders.from_environment(), choose_profile(MindConfig(), self.profile), MindConfig())


class Scene(ExitStack):
    """Leaving it stops everything that it started."""

    agent: Program
    duck: Program

    def __init__(self, folder: Path, form: Form, verdict: Verdict) -> None:
        super().__init__()
        self.folder, self.form, self.verdict = folder, form, verdict
        self.laptop_store, self.duck_store = folder / "laptop" / "laptop.db", folder / "duck" / "duck.db"
        self._briefed: list[str] = []
        self._stopped: set[Program] = set()
        self._uncaught = 0

    def prepare(self, settings: Settings | None = None, broker_port: int | None = None) -> None:
        settings = {"walk": {"wait_for_walking": False}, **(settings or {})}
        mind = {"profile": self.form.profile, **settings.get("mind", {})}
        self.rig = rig = self.enter_context(Rig(self.folder, {**settings, "mind": mind}, broker_port))
        rig.module, self.radio = staging.__name__, rig.radio
        self.laptop_clock, self.duck_clock = Clock(rig.laptop_home), Clock(rig.duck_home)
        if self.form.is_short:
            (self.folder / LINE_FILE).touch()
        self.walker = Walker(rig, self.form.engines, self.form.is_short, lambda: self.laptop_clock.now)

    def start(self) -> None:
        """Both, until they have met."""
        self.agent = self.rig.start_agent(self._follow_agent)
        self.start_duck()
        self.agent.wait_for("ready")
        self.duck.wait_for("online")
        self.until("the duck's greeting", lambda: count(self.laptop_store, "applied WHERE slot = 'hello'"))

    def start_agent(self) -> None:
        self.agent = self.rig.start_agent(self._follow_agent)
        self.agent.wait_for("ready")

    def start_duck(self) -> None:
        self.duck = self.rig.start_duck(on_report=self.walker.follow, keeps_sound=False)
        self.duck.wait_for("ready")

    def kill(self, program: Program) -> None:
        """What it had reported by then still counts."""
        program.kill()
        self.stop(program)

    def stop(self, program: Program) -> None:
        program.close()
        self._stopped.add(program)
        with suppress(Stopped):
            program.look_for(timeout_s=PATIENCE_S)
        self._uncaught += program.errors.count("Traceback")
        self._uncaught += sum("The engines raised" in report.line for report in program.seen)

    def let_pass(self, seconds: float) -> None:
        """At once, on both programs' clocks."""
        for clock in (self.laptop_clock, self.duck_clock):
            clock.let_pass(seconds)

    def walk(self, turns: int = 1) -> None:
        self.walker.set_off(self.duck)
        for _ in range(turns):
            self.walker.take_turn(self.duck)
        self.walker.come_home(self.duck)

    @cached_property
    def shop(self) -> Shop:
        return Shop(self.folder / "shop")

    def get_stuck(self) -> None:
        """Writes down 24 minutes of one failure, as `duckwalk run` would have, and waits for the nudge."""
        home, now = self.rig.laptop_home, self.laptop_clock.now
        with closing(open_laptop_store(Folders(home, home, home))) as store, store:
            store.execute("BEGIN IMMEDIATE")
            store.execute("DELETE FROM signals WHERE kind = 'break'")  # a walk in that time would have ended the spell
            for ago in reversed(range(_FAILURES)):
                run = Run(now - ago * _FAILURE_GAP_S, False, TEST_COMMAND, "AssertionError: 2 != 3", "same", "unittest")
                record(store, self.shop.folder, run)
        self.agent.wait_for("nudged")

    @property
    def waiting_walks(self) -> int:
        """On the duck's card."""
        return count(self.duck_store, "outbox WHERE kind = 'walk'")

    def until(self, what: str, has_happened: Callable[[], object], timeout_s: float = PATIENCE_S) -> None:
        deadline_s = time.monotonic() + timeout_s
        while not has_happened():
            if time.monotonic() > deadline_s:
                raise DuckWalkError(f"Waited {timeout_s:.0f} s in vain for {what}.")
            for program in (self.agent, self.duck):
                if program not in self._stopped:
                    program.look_for(timeout_s=_GLANCE_S)  # which raises if it has stopped by itself

    def settle(self) -> None:
        self.until("the duck's outbox to empty", lambda: not self.waiting_walks)
        self.until("every brief", lambda: not count(self.laptop_store, "walks WHERE final IS NULL"))

    def finish(self) -> list[Arrival]:
        """Lets every walk come home, stops both programs, and checks what any drill must show."""
        self.settle()
        self.stop(self.duck)
        self.stop(self.agent)
        arrived = arrivals(self.laptop_store)
        for fault, times in (
            audit(self.walker.diary, arrived, self._briefed) | {"uncaught errors": self._uncaught}
        ).items():
            self.verdict.check(f"{fault}: {times}", not times)
        return arrived

    def _follow_agent(self, report: Report) -> None:
        if report.event == "brief":
            self._briefed.append(report.content["id"])


def play(name: str, act: Callable[[Scene], None], form: Form) -> Verdict:
    """Missing models are fetched first."""
    engines, verdict, began_s = form.engines, Verdict(name), time.monotonic()
    fetch(engines.cache, [*([] if form.is_short else engines.models), find_model(WALKER_VOICE)])
    with tempfile.TemporaryDirectory(prefix="duckwalk-") as scratch, Scene(Path(scratch), form, verdict) as scene:
        try:
            act(scene)
        except CannotRun as reason:
            verdict.skipped = str(reason)
        except (DuckWalkError, sqlite3.Error) as error:
            verdict.check(f"it ran to its end. {error}", False)
    verdict.took_s = round(time.monotonic() - began_s, 1)
    return verdict
