"""Drills in which a disk fails."""

import resource
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import psutil

from duckwalk_lab.drills.staging.evidence import count
from duckwalk_lab.drills.staging.scene import Scene
from duckwalk_lab.drills.verdict import CannotRun
from duckwalk_lab.program import Program

_PAGE_BYTES = 4096


def full_disk(scene: Scene) -> None:
    """Both ends' disks take no more writes, from the middle of a walk."""
    scene.prepare()
    scene.start()
    walker = scene.walker
    walker.set_off(scene.duck)
    _fill(scene.duck, scene.agent)
    walker.take_turn(scene.duck)
    scene.verdict.check("the duck said so", _has_said(scene, "card"))
    walker.take_turn(scene.duck)
    walker.come_home(scene.duck)
    scene.verdict.check("the agent said so", scene.agent.wait_for("trouble"))
    scene.verdict.check("neither disk took the walk", not scene.waiting_walks + count(scene.laptop_store, "walks"))
    _fill(scene.duck, is_full=False)
    scene.stop(scene.duck)
    scene.verdict.check("the duck saved it once there was room", scene.waiting_walks == 1)
    _fill(scene.agent, is_full=False)
    scene.start_duck()
    scene.settle()

    walker.set_off(scene.duck)
    _fill(scene.duck)
    walker.take_turn(scene.duck)
    walker.come_home(scene.duck)
    scene.until("a walk from a card that is still full", lambda: count(scene.laptop_store, "walks") == 2)
    scene.finish()


def corrupt_store(scene: Scene) -> None:
    """Each end's store loses its first page while it is down, and another while it runs; and a row is spoilt."""
    scene.prepare()
    scene.start()
    walker = scene.walker
    scene.walk()
    scene.settle()
    scene.radio.cut()
    scene.walk()
    scene.walk()
    walker.set_off(scene.duck)
    walker.take_turn(scene.duck)
    for program, path in ((scene.duck, scene.duck_store), (scene.agent, scene.laptop_store)):
        scene.kill(program)
        _spoil_page(path, "sqlite_master")
    scene.start_duck()
    scene.start_agent()
    walker.wait_my_turn(scene.duck)
    scene.verdict.check("the duck said so", _has_said(scene, "damaged"))
    scene.verdict.check("the agent said so", "damaged" in scene.agent.errors)

    _spoil_page(scene.duck_store, "turns")
    _spoil_page(scene.laptop_store, "signals")
    walker.take_turn(scene.duck)
    walker.come_home(scene.duck)
    scene.verdict.check("the agent said so", "damaged" in scene.agent.wait_for("trouble").line)

    with closing(sqlite3.connect(scene.duck_store, timeout=10)) as store, store:
        store.execute(
            "UPDATE outbox SET body = substr(body, 1, 99) WHERE sequence = (SELECT min(sequence) FROM outbox)"
        )
    del walker.diary[1]  # the walk in that row is beyond saving, and must not hold up the rest
    scene.radio.restore()
    scene.until("the other walks", lambda: count(scene.laptop_store, "walks") == len(walker.diary))
    scene.finish()
    kept = [len(list(path.parent.glob("*.damaged-?"))) for path in (scene.duck_store, scene.laptop_store)]
    scene.verdict.check("each damaged file was set aside", kept == [3, 2])


def _fill(*programs: Program, is_full: bool = True) -> None:
    """By a limit of nothing on the size of their files. No real disk is filled."""
    if sys.platform != "linux":
        raise CannotRun("It limits another process's files, which only Linux can.")
    for process in (psutil.Process(program.process.pid) for program in programs):
        _, most = process.rlimit(resource.RLIMIT_FSIZE)
        process.rlimit(resource.RLIMIT_FSIZE, (0 if is_full else most, most))


def _spoil_page(path: Path, table: str) -> None:
    """The one from which the table hangs."""
    with closing(sqlite3.connect(path, timeout=10)) as store:
        (page,) = store.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone() or (1,)
        store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with path.open("r+b") as file:
        file.seek((page - 1) * _PAGE_BYTES)
        file.write(b"\xa5" * _PAGE_BYTES)
    if page > 1:
        with closing(sqlite3.connect(path, timeout=10)) as store:
            store.execute("PRAGMA user_version = 0")  # any write makes a running program read its pages again


def _has_said(scene: Scene, word: str) -> bool:
    return any(word in report.content["text"] for report in scene.duck.seen if report.event == "says")
