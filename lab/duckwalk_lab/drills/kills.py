"""Drills in which a process dies."""

import sys
from contextlib import suppress

import psutil

from duckwalk_lab.drills.staging.evidence import count
from duckwalk_lab.drills.staging.scene import Scene

_PLAN = "I will print the total before the report runs."
_ORPHAN_S = 10


def model_down(scene: Scene) -> None:
    """Neither end's language model loads, and the duck's worker is killed in mid-walk."""
    (broken := scene.folder / "broken.gguf").write_bytes(b"GGUF" + bytes(99))
    scene.prepare({"mind": {"model": str(broken)}})
    scene.start()
    scene.walker.set_off(scene.duck)
    scene.walker.take_turn(scene.duck)
    _worker(scene).kill()
    scene.walker.take_turn(scene.duck, _PLAN)
    scene.walker.come_home(scene.duck)
    for walk in scene.finish():
        answers = [turn for turn in walk.turns if turn["heard"]]
        scene.verdict.check("both turns were answered with a question", [t["reply"][-1:] for t in answers] == ["?"] * 2)
        scene.verdict.check("each answer records why it was a prepared one", all(turn["fallback"] for turn in answers))
        next_step = ((walk.final or {}).get("next_step") or "").lower()
        scene.verdict.check("the brief has the next step, in the walker's words", "print the total" in next_step)


def duck_killed(scene: Scene) -> None:
    """SIGKILL after an answer, before one, and with the walk in the outbox; once while the worker hangs."""
    scene.prepare()
    scene.start()
    walker = scene.walker
    walker.set_off(scene.duck)
    walker.take_turn(scene.duck)
    worker = _worker(scene)
    if sys.platform == "linux":  # elsewhere only a working worker notices
        worker.suspend()
    scene.kill(scene.duck)
    scene.start_duck()
    scene.verdict.check("the dead duck left no worker behind", _has_ended(worker))
    announcement = scene.duck.wait_for("says").content["text"]
    scene.verdict.check(
        "it said so, and asked its question again", announcement.endswith(f". {walker.diary[0].replies[-1]}")
    )
    walker.wait_my_turn(scene.duck)

    walker.say(scene.duck)
    scene.kill(scene.duck)
    scene.radio.cut()
    scene.start_duck()
    walker.wait_my_turn(scene.duck)
    walker.come_home(scene.duck)
    scene.kill(scene.duck)
    scene.radio.restore()
    scene.start_duck()
    for walk in scene.finish():
        scene.verdict.check("it answered all that it had heard", [bool(t["move"]) for t in walk.turns] == [True] * 3)


def agent_killed(scene: Scene) -> None:
    """SIGKILL of the agent and its broker in mid-walk, and again between a walk's arrival and its brief."""
    scene.prepare()
    scene.start()
    scene.walker.set_off(scene.duck)
    scene.kill(scene.agent)
    scene.walker.take_turn(scene.duck)
    scene.walker.come_home(scene.duck)
    scene.verdict.check("the walk waited on the duck", scene.waiting_walks == 1)
    scene.start_agent()
    scene.agent.wait_for("received")
    scene.kill(scene.agent)
    scene.verdict.check("a walk that was taken in is on the laptop's disk", count(scene.laptop_store, "walks") == 1)
    scene.start_agent()
    scene.finish()


def _worker(scene: Scene) -> psutil.Process:
    children = psutil.Process(scene.duck.process.pid).children()
    return next(child for child in children if any("engines.worker" in word for word in child.cmdline()))


def _has_ended(worker: psutil.Process) -> bool:
    """If not, it is ended now. A container may have no process to collect the dead."""
    with suppress(psutil.NoSuchProcess):
        for _ in range(_ORPHAN_S * 10):
            if worker.status() == psutil.STATUS_ZOMBIE or psutil.wait_procs([worker], 0.1)[0]:
                return True
        worker.kill()
        return False
    return True
