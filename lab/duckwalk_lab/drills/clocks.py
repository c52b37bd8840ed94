"""Drills in which time passes, or jumps."""

import time

from duckwalk_lab.drills.staging.evidence import Arrival, count
from duckwalk_lab.drills.staging.scene import Scene

_OFFLINE_MIN, _STEPS = 90, 3
_NOTICE_S = 1.2
"""After each step, so that both ends' keep-alives see it as they would see a real wait."""
_DATED_WITHIN_S, _SHORT_DATED_WITHIN_S = 5, 120
"""The second tells a right date from a wrong one on however busy a machine."""
_DAY_S = 86400
_BOOTED_IN_1970, _IN_2040 = 30, 70 * 365.25 * _DAY_S


def offline(scene: Scene) -> None:
    """A walk ends, a nudge is sent, and the network is silent for 90 minutes."""
    scene.prepare()
    scene.start()
    scene.radio.cut(silently=True)
    scene.walk()
    scene.get_stuck()
    if scene.form.is_real_time:
        scene.duck.look_for(timeout_s=_OFFLINE_MIN * 60)
    else:
        for _ in range(_STEPS):
            scene.let_pass(_OFFLINE_MIN * 60 / _STEPS)
            scene.duck.look_for(timeout_s=_NOTICE_S)
    scene.until("the duck to notice", lambda: any(report.event == "offline" for report in scene.duck.seen))
    scene.verdict.figures["minutes_really_waited" if scene.form.is_real_time else "minutes_on_moved_clocks"] = (
        _OFFLINE_MIN
    )
    scene.verdict.check("the walk waited on the duck", scene.waiting_walks == 1)
    _come_back_to_an_old_nudge(scene)
    scene.get_stuck()
    scene.verdict.check("a new nudge buzzed", scene.duck.wait_for("buzzed"))
    _check_times(scene, scene.finish())


def clock_jump(scene: Scene) -> None:
    """Each end's date jumps forward, back and to 1970: at boot, in mid-walk, and while a nudge waits."""
    scene.prepare()
    laptop, duck, walker = scene.laptop_clock, scene.duck_clock, scene.walker
    duck.set_to(_BOOTED_IN_1970)
    scene.start()
    scene.radio.cut()
    scene.get_stuck()
    laptop.set_to(time.time() - 2 * _DAY_S)
    _come_back_to_an_old_nudge(scene)
    for duck_at, laptop_at in [(_IN_2040, time.time() + _DAY_S), (_BOOTED_IN_1970,) * 2, (time.time(),) * 2]:
        walker.set_off(scene.duck)
        walker.take_turn(scene.duck)
        duck.set_to(duck_at)
        laptop.set_to(laptop_at)
        walker.take_turn(scene.duck)
        walker.come_home(scene.duck)
        scene.settle()
    _check_times(scene, scene.finish())


def _come_back_to_an_old_nudge(scene: Scene) -> None:
    """Its breadcrumb was posted after it, so once that has arrived the nudge has had its chance."""
    scene.radio.restore()
    scene.duck.wait_for("breadcrumb")
    scene.settle()
    scene.verdict.check(
        "the old nudge never reached the duck", not count(scene.duck_store, "applied WHERE slot = 'nudge'")
    )


def _check_times(scene: Scene, arrived: list[Arrival]) -> None:
    within_s = _SHORT_DATED_WITHIN_S if scene.form.is_short else _DATED_WITHIN_S
    for outing, walk in zip(scene.walker.diary, arrived, strict=False):
        scene.verdict.check("each walk is dated when it ended", abs(walk.ended_at - outing.ended_at) <= within_s)
        scene.verdict.check("each walk's length is right", abs(walk.duration_s - outing.took_s) <= within_s)
