"""The soak: walks with faults of every kind, then walks with cuts alone, over which nothing may grow."""

import random
import sys
import threading
import time
from collections import Counter

import psutil

from duckwalk_lab.drills.staging.evidence import rows
from duckwalk_lab.drills.staging.scene import Scene
from duckwalk_lab.program import Stopped
from duckwalk_lab.soak.growth import Growth

_KILLS, _CUTS = ("duck_kills", "agent_kills"), ("refusing_cuts", "silent_cuts")
_STORMY_SHARE = 0.55
"""A kill starts a process afresh, and would hide its leak. So the rest of the walks have none."""
_FEWEST_FAULTS, _FAULTY_SHARE = 10, 0.3
"""Of the stormy walks. The calm ones have half as many, all cuts."""
_HOMECOMING_S = 0.35
"""From the last press. Half the faults fall in here, where the walk is filed, sent, acknowledged and briefed."""
_MOST_TURNS = 3
_LASTS_ANOTHER_WALK = 0.4


def soak(scene: Scene, walks: int, seed: int) -> None:
    chance, stormy = random.Random(seed), round(walks * _STORMY_SHARE)
    faults = _schedule(chance, range(stormy), _KILLS + _CUTS, max(_FEWEST_FAULTS, stormy * _FAULTY_SHARE))
    faults |= _schedule(chance, range(stormy, walks), _CUTS, (walks - stormy) * _FAULTY_SHARE / 2)
    scene.prepare()
    scene.start()
    storm, growth = _Storm(scene, chance), Growth()
    for number in range(walks):
        if number in faults or number == stormy or chance.random() > _LASTS_ANOTHER_WALK:
            storm.clear()
        if number in faults:
            scene.settle()  # the two have met again, so that the fault has traffic to land in
        storm.walk(faults.get(number, ""))
        if number >= stormy:
            while not scene.form.is_short and scene.duck.wait_for("job").content["job"] != "Rest":
                pass  # a real engine at work holds 10 MiB more or less, from one moment to the next
            duck, agent = (psutil.Process(program.process.pid) for program in (scene.duck, scene.agent))
            growth.sample("duck", [duck, *duck.children()])
            growth.sample("agent", [agent])  # its children each write one brief, and end
        if sys.stderr.isatty():
            print(f"Walk {number + 1} of {walks}", end="\r", file=sys.stderr, flush=True)
    storm.clear()
    scene.verdict.check("every walk was taken", len(scene.finish()) == walks)
    committed = sum(len(outing.heard) for outing in scene.walker.diary)
    scene.verdict.figures |= {
        "walks": walks,
        "seed": seed,
        "committed_turns": committed,
        **Counter(sorted(faults.values())),
    }
    growth.judge(scene.verdict)


def _schedule(chance: random.Random, walks: range, kinds: tuple[str, ...], faults: float) -> dict[int, str]:
    """The kinds take turns, so that even a short soak has each."""
    struck = chance.sample(walks, min(len(walks), round(faults)))
    return {number: kinds[index % len(kinds)] for index, number in enumerate(struck)}


class _Storm:
    def __init__(self, scene: Scene, chance: random.Random) -> None:
        self._scene, self._chance = scene, chance
        self._turn_s = 1.0
        self._fault = ""
        """The last to strike, until it is cleared."""

    def walk(self, fault: str) -> None:
        chance, began_s = self._chance, time.monotonic()
        turns, is_at_homecoming, moment = chance.randint(1, _MOST_TURNS), chance.random() < 0.5, chance.random()
        blow = threading.Timer(
            moment * (_HOMECOMING_S if is_at_homecoming else self._turn_s * turns), self._strike, [fault]
        )
        if not is_at_homecoming:
            blow.start()
        self._survive(turns, blow)
        blow.join()
        if self._fault == "duck_kills":  # after the walk was over
            self._revive_duck()
        elif not fault:
            self._turn_s = (time.monotonic() - began_s) / turns

    def clear(self) -> None:
        self._scene.radio.restore()
        if self._fault == "agent_kills":
            self._scene.stop(self._scene.agent)
            self._scene.start_agent()
        self._fault = ""

    def _strike(self, fault: str) -> None:
        self._fault = fault or self._fault
        if fault in _KILLS:
            (self._scene.duck if fault == "duck_kills" else self._scene.agent).kill()
        elif fault:
            self._scene.radio.cut(silently=fault == "silent_cuts")

    def _survive(self, turns: int, blow: threading.Timer) -> None:
        """Takes the walk to its end, from wherever a restarted duck takes it up."""
        scene, walker, stage, walks = self._scene, self._scene.walker, "", len(self._scene.walker.diary)
        while stage or len(walker.diary) == walks:
            try:
                if stage == "closing":
                    scene.duck.wait_for("idle")
                    return
                if not stage:
                    walker.set_off(scene.duck)
                elif stage == "waiting":
                    scene.duck.tell("hold")
                walker.wait_my_turn(scene.duck)
                while len(walker.diary[-1].said) < turns:
                    walker.take_turn(scene.duck)
                if blow.ident is None:
                    blow.start()
                walker.come_home(scene.duck)
                return
            except Stopped:
                if self._fault != "duck_kills":
                    raise
                stage = self._revive_duck()
        walker.note_the_end()

    def _revive_duck(self) -> str:
        """The stage of the walk that it has open, if any."""
        scene, self._fault = self._scene, ""
        scene.stop(scene.duck)
        stages = rows(scene.duck_store, "SELECT stage FROM walk")
        scene.start_duck()
        return stages[0][0] if stages else ""
