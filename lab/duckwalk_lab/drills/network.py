"""Drills in which the way between the two ends fails."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from duckwalk.link import mailbox
from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Breadcrumb, Brief, Turn, Walk
from duckwalk.storage.database import open_store, transaction
from duckwalk_lab.drills.staging.evidence import arrivals, count, rows
from duckwalk_lab.drills.staging.scene import Scene
from duckwalk_lab.drills.staging.walker import LINES
from duckwalk_lab.drills.verdict import CannotRun
from duckwalk_lab.radio import free_port

_BACKLOG, _BACKLOG_S, _BACKLOG_TURNS = 200, 60, 40
_RETURN_S = 10
_OUTAGES_S = {False: (0.5, 4, 9), True: (0.5, 3.5, 7, 13, 27)}
"""From the end of the walk, refused or silent. The silent ones end just after TCP has tried again, and backed off."""
_REST_S = 35 * 60
"""A walk earns half an hour without nudges."""
_DAEMONS = ("/usr/sbin", "/usr/local/sbin", "/opt/homebrew/sbin")


def broker_wiped(scene: Scene) -> None:
    """A Mosquitto takes a walk for an absent laptop, is killed, and comes back with nothing."""
    scene.prepare(broker_port=(port := free_port()))
    with _mosquitto(port):
        scene.start()
        scene.kill(scene.agent)
        carried = len(scene.radio.carried)
        scene.walk()
        scene.until("the broker to take the walk", lambda: len(scene.radio.carried) > carried + _walk_bytes(scene))
    scene.verdict.check("the duck kept a walk that only the broker had taken", scene.waiting_walks == 1)
    scene.let_pass(_REST_S)
    scene.start_agent()
    with _mosquitto(port):
        scene.settle()
        scene.get_stuck()
        scene.verdict.check("the next nudge buzzed", scene.duck.wait_for("buzzed"))
        scene.finish()


def backlog(scene: Scene) -> None:
    """200 walks of 40 turns wait in the outbox, and must all arrive, in order, within 60 s."""
    scene.prepare()
    turns = tuple(Turn(LINES[n % len(LINES)] * 3, "What happens then?", "trace") for n in range(_BACKLOG_TURNS))
    breadcrumb = Breadcrumb("A test fails.", diff="+    return len(orders) // per_page\n" * 150)
    names = [os.urandom(6).hex() for _ in range(_BACKLOG)]
    with closing(open_store(scene.duck_store, {"link": mailbox.MIGRATIONS})) as store, transaction(store):
        for name in names:
            Mailbox(store, "duck").post(Walk(name, breadcrumb, turns, Brief("Try first: print the total."), 1200))
    scene.radio.cut()
    scene.start_agent()
    scene.start_duck()
    took_s = _seconds_until_home(scene, _BACKLOG)
    arrived = arrivals(scene.laptop_store)
    scene.verdict.check("all arrived, once and in order", [walk.id for walk in arrived] == names)
    scene.verdict.check(
        "each is whole", all([t["heard"] for t in w.turns] == [t.heard for t in turns] for w in arrived)
    )
    scene.until("the duck's outbox to empty", lambda: not scene.waiting_walks)
    _hold_to(scene, "backlog_s", took_s, _BACKLOG_S)


def network_returns(scene: Scene) -> None:
    """After a cut that refuses, and after one that is silent, the draft must be on the laptop within 10 s."""
    scene.prepare()
    scene.start()
    for silently, outages_s in _OUTAGES_S.items():
        waits_s = []
        for outage_s in outages_s[: 1 if scene.form.is_short else None]:
            scene.walker.set_off(scene.duck)
            scene.walker.take_turn(scene.duck)
            scene.radio.cut(silently)
            scene.walker.come_home(scene.duck)
            scene.duck.look_for(timeout_s=outage_s)
            walks = len(scene.walker.diary)
            scene.verdict.check("nothing crossed during a cut", count(scene.laptop_store, "walks") == walks - 1)
            waits_s.append(_seconds_until_home(scene, walks))
            scene.settle()
        _hold_to(scene, f"slowest_after_{'silence' if silently else 'refusal'}_s", max(waits_s), _RETURN_S)
    scene.finish()


def _seconds_until_home(scene: Scene, walks: int) -> float:
    """From the network's return until `duckwalk brief` has the last of them to show."""
    scene.radio.restore()
    began_s = time.monotonic()
    scene.until("the walks to come home", lambda: count(scene.laptop_store, "walks") >= walks)
    return time.monotonic() - began_s


def _hold_to(scene: Scene, figure: str, took_s: float, limit_s: float) -> None:
    scene.verdict.figures[figure] = round(took_s, 1)
    if not scene.form.is_short:
        scene.verdict.check(f"{figure} is under {limit_s}", took_s < limit_s)


def _walk_bytes(scene: Scene) -> int:
    return int(rows(scene.duck_store, "SELECT coalesce(max(length(body)), 0) FROM outbox")[0][0])


@contextmanager
def _mosquitto(port: int) -> Iterator[None]:
    """With no config it listens on loopback, and saves nothing."""
    if not (program := shutil.which("mosquitto", path=os.pathsep.join([*os.get_exec_path(), *_DAEMONS]))):
        raise CannotRun("It needs Mosquitto. Install the package mosquitto.")
    with subprocess.Popen([program, "-p", str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as broker:
        try:
            yield
        finally:
            broker.kill()
