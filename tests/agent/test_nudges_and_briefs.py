"""What reaches you at the desk, from a running agent."""

import os
import time
from contextlib import closing

from duckwalk.messages import Breadcrumb, Brief, Turn, Walk
from duckwalk.settings.config import Config
from duckwalk_agent.assembly import ConfigWatch
from duckwalk_agent.laptop import this_laptop
from duckwalk_agent.notices import leave_at_prompt
from duckwalk_agent.nudging.policy import Phase, PolicyState
from duckwalk_agent.presence import linux
from duckwalk_agent.presence.attendance import Attendance
from duckwalk_agent.signals.kinds import Run
from duckwalk_agent.signals.store import record
from duckwalk_agent.storage.memory import remember
from duckwalk_agent.stuck.personal import all_answers
from duckwalk_agent.walks.homecoming import Homecoming
from duckwalk_agent.walks.store import keep_walk
from duckwalk_lab import program
from duckwalk_lab.rig import Rig
from tests.support.desk import Desk, get_stuck, open_store, post
from tests.support.world import duckwalk, printed, until, web_server

REASON = "The same failure 13 times in 24 minutes. Walk it over?"


def test_with_no_duck_a_nudge_waits_out_do_not_disturb_then_goes_to_the_desktop_and_ntfy(
    desktop, home, shop, monkeypatch
):
    monkeypatch.setattr(program, "environment", lambda _: dict(os.environ))
    desktop.answers["org.freedesktop.Notifications.Inhibited"] = ("b", True)
    with (
        web_server({}) as (port, posts),
        closing(Desk(home, ntfy_url=f"http://127.0.0.1:{port}/walks", ntfy_token="tk_1").start()) as desk,
    ):
        get_stuck(home, shop.folder)
        until(lambda: desk.status()["nudges"] == "one is held, since Do Not Disturb is on")
        assert desktop.notified == posts == []
        desktop.answers["org.freedesktop.Notifications.Inhibited"] = ("b", False)
        post(home, {"kind": "run", "folder": str(shop.folder), "command": "ls", "status": 0})
        ((path, headers, body),) = until(lambda: posts)
    assert (path, headers["Authorization"], body) == ("/walks", "Bearer tk_1", REASON)
    assert [title for title, _ in desktop.notified] == [REASON]


def test_with_no_desktop_either_it_comes_at_the_prompt_and_can_be_questioned_and_answered(desk, shop):
    with desk.terminal("bash", shop.folder) as terminal:
        get_stuck(desk.home, shop.folder)
        desk.agent.wait_for("nudged")
        assert REASON in terminal.enter("")
    why = duckwalk("why").stdout
    assert all(part in why for part in (REASON, "edits to one file", "Resting until", "The default."))
    assert ("No green run lately" in why, "since green" in why) == (True, False)
    assert "No more nudges" in duckwalk("not-stuck").stdout
    assert "No nudges until" in duckwalk("snooze", "2", "hours").stdout
    assert "Snoozed until" in duckwalk("status").stdout
    duckwalk("snooze", "off")
    desk.close()
    assert "not stuck" in desk.start().status()["nudges"]
    with open_store(desk.home) as store:
        assert [answer.stuck for answer in all_answers(store)] == [False]


def test_a_nudge_that_was_not_seen_is_withdrawn_when_the_tests_pass(desk, shop):
    get_stuck(desk.home, shop.folder)
    until((desk.home / "prompt-nudge").exists)
    with open_store(desk.home) as store:
        record(store, shop.folder, Run(time.time(), True, job="pytest"))
    until(lambda: not (desk.home / "prompt-nudge").exists())


def test_a_nudge_still_waits_at_the_prompt_after_some_minutes_in_the_editor(home, shop):
    get_stuck(home, shop.folder)
    with open_store(home) as store:
        remember(store, PolicyState(Phase.NUDGED, time.time() - 5 * 60, REASON))
    leave_at_prompt(home, "nudge", REASON)
    with closing(Desk(home).start()) as desk:
        desk.agent.wait_for("scored")
    assert (home / "prompt-nudge").exists()


def test_the_agent_follows_a_config_that_is_deleted(home):
    (home / "config.toml").write_text("agent.daily_nudges = 0")
    with this_laptop() as laptop:
        watch = ConfigWatch(laptop, print)
        (home / "config.toml").rename(home / "aside")
        assert not watch.has_changed(watch.seen_s + 1)  # as when an editor saves it
        assert (watch.has_changed(watch.seen_s + 60), watch.config) == (True, Config())
        (home / "aside").rename(home / "config.toml")
        assert (watch.has_changed(watch.seen_s + 61), watch.config.agent.daily_nudges) == (True, 0)


def test_old_signals_expire(home, shop):
    with open_store(home) as store:
        record(store, shop.folder, Run(time.time() - 8 * 86400, False, "swordfish"))
    Desk(home).start().close()
    assert b"swordfish" not in Desk(home).everything_kept()


def test_the_brief_waits_until_you_are_back_and_is_shown_once_with_your_place(desktop, home):
    said = (Turn("I will check whether a <b> tag is left open."),)
    desktop.answers["org.gnome.ScreenSaver.GetActive"] = ("b", True)
    with open_store(home) as store:
        keep_walk(store, Walk("a", Breadcrumb(file="page.py", line=12), said, Brief(""), 60), time.time())
        attendance = Attendance(store, linux, 0)
        homecoming = Homecoming(store, home, "zero2", lambda _: None, lambda: None)
        attendance.look(time.time())
        homecoming.start_brief()
        until(lambda: homecoming.tick(attendance) or (home / "prompt-brief").exists())
        assert desktop.notified == []
        desktop.answers["org.gnome.ScreenSaver.GetActive"] = ("b", False)
        attendance.look(time.time())
        homecoming.tick(attendance)
        Homecoming(store, home, "zero2", lambda _: None, lambda: None).tick(attendance)
    ((_, body),) = desktop.notified
    assert body == "Try first: Check whether a &lt;b&gt; tag is left open.\nYou left off at page.py:12"
    assert "page.py:12" in (home / "prompt-brief").read_text()
    assert "page.py:12" in duckwalk("brief").stdout
    assert not (home / "prompt-brief").exists()


def test_walk_buzzes_the_duck_and_the_press_gets_a_breadcrumb_that_is_fresher_still(tmp_path, shop):
    with Rig(tmp_path, {"mind": {"profile": "zero2"}}) as rig:
        agent, duck = rig.start_agent(), rig.start_duck()
        until(lambda: printed(duckwalk("status", "--json", DUCKWALK_HOME=rig.laptop_home))[0]["duck_online"])
        assert "buzzing" in duckwalk("walk", cwd=shop.folder, DUCKWALK_HOME=rig.laptop_home).stdout
        duck.wait_for("buzzed")
        (shop.folder / "later.py").write_text("def just_written():\n    pass\n")
        duck.tell("press")
        until(lambda: "just_written" in agent.wait_for("breadcrumb").content["functions"])


def test_walk_with_no_duck_starts_talk(home):
    (home / "config.toml").write_text('[body]\nmicrophone = "no such thing"')
    done = duckwalk("walk")
    assert ("talk it through here" in done.stdout, "No microphone" in done.stderr) == (True, True)
