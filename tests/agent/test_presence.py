import json
import os
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from duckwalk_agent.presence import activitywatch, linux, macos
from duckwalk_agent.presence.attendance import Attendance
from duckwalk_agent.signals.kinds import Activity, Break
from duckwalk_agent.signals.store import recent
from tests.support.desk import NOON, open_store
from tests.support.world import program, until, web_server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs D-Bus and PulseAudio")
IDLE = "org.gnome.Mutter.IdleMonitor.GetIdletime"


@pytest.fixture
def store(home):
    with open_store(home) as opened:
        yield opened


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a program on PATH that prints this text."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def put(name, text):
        (tmp_path / name).write_text(f"#!/bin/sh\ncat <<'END'\n{text}\nEND\n")
        (tmp_path / name).chmod(0o755)

    return put


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("org.freedesktop.login1.Session.LockedHint", "the screen is locked"),
        ("org.gnome.ScreenSaver.GetActive", "the screen is locked"),
        ("org.freedesktop.Notifications.Inhibited", "Do Not Disturb is on"),
        ("org.dunstproject.cmd0.paused", "Do Not Disturb is on"),
        ("org.erikreider.swaync.cc.GetDnd", "Do Not Disturb is on"),
    ],
)
def test_each_desktop_s_lock_and_do_not_disturb_is_heeded(desktop, store, name, reason):
    attendance = Attendance(store, linux, 0)
    for value in (False, True):
        desktop.answers[name] = ("b", value)
        assert attendance.busy() == reason * value


def test_a_shared_screen_is_heeded(desktop, store, stand_in):
    for state, is_busy in (("suspended", False), ("running", True)):
        stand_in(
            "pw-dump", json.dumps([{}, {"info": {"state": state, "props": {"media.class": "Stream/Input/Video"}}}])
        )
        assert bool(Attendance(store, linux, 0).busy()) == is_busy


def test_recording_a_microphone_is_a_call_and_recording_what_is_played_is_not(desktop, tmp_path):
    path = os.environ["PULSE_SERVER"].removeprefix("unix:")
    modules = [
        f"native-protocol-unix auth-anonymous=1 socket={path}",
        "null-sink sink_name=out",
        "null-source source_name=mic",
    ]
    command = [program("pulseaudio"), "-n", "--exit-idle-time=-1", *(f"--load=module-{module}" for module in modules)]
    started = [subprocess.Popen(command, env=os.environ | {"HOME": str(tmp_path)}, stderr=subprocess.DEVNULL)]

    def listed(what):
        return subprocess.run(["pactl", "list", "short", what], capture_output=True).stdout.splitlines()

    try:
        until(lambda: len(listed("sources")) == 2)
        for device, is_call in (("out.monitor", False), ("mic", True)):
            started.append(subprocess.Popen(["parec", f"--device={device}"], stdout=subprocess.DEVNULL))
            until(lambda: len(listed("source-outputs")) == len(started) - 1)
            assert linux.is_mic_in_use() == is_call
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.mark.parametrize(("away_min", "breaks"), [(3, 0), (6, 1)])
def test_a_long_absence_is_a_break_and_reading_is_sitting(desktop, store, away_min, breaks):
    attendance = Attendance(store, linux, 0)
    for tick, idle_s in enumerate([5] * 20 + list(range(30, 60 * away_min, 30)) + [5]):
        desktop.answers[IDLE] = ("t", 1000 * idle_s)
        attendance.tick(NOON + 30 * tick)
    kinds = [type(signal) for _, signal in recent(store, NOON + 3600)]
    assert (kinds.count(Break), kinds[:3]) == (breaks, [Activity] * 3)


def test_waking_from_sleep_is_a_break_even_with_no_desktop(desktop, store, monkeypatch):
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nowhere")
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", "rubbish")
    attendance = Attendance(store, linux, 0)
    for seconds in (0, 1, 300):
        attendance.tick(NOON + seconds)
    assert (recent(store, NOON + 300), attendance.idle_s) == ([(None, Break(NOON + 300))], None)


@pytest.mark.parametrize(("status", "ago_s", "idle_s"), [("afk", 400, 400), ("not-afk", 400, 100), ("afk", 9000, None)])
def test_activitywatch_tells_how_long_you_have_been_idle(status, ago_s, idle_s):
    began = datetime.fromtimestamp(time.time() - ago_s, UTC).isoformat()
    pages = {
        "/api/0/buckets/": {"windows": {"type": "currentwindow"}, "afk at home": {"type": "afkstatus"}},
        "/api/0/buckets/afk%20at%20home/events?limit=1": [
            {"timestamp": began, "duration": 300, "data": {"status": status}}
        ],
    }
    with web_server(pages) as (port, _):
        assert activitywatch.idle_s(port) == (idle_s and pytest.approx(idle_s, abs=30))
    assert activitywatch.idle_s(port) is None


def test_what_a_mac_s_tools_print_is_read(stand_in, tmp_path, monkeypatch):
    """The texts are written from the tools' documented form, and were not recorded on a Mac."""
    monkeypatch.setenv("HOME", str(tmp_path))
    questions = macos.idle_s, macos.is_locked, macos.is_mic_in_use, macos.is_not_to_be_disturbed
    stand_in("ioreg", '"IOConsoleLocked" = No')
    stand_in("pmset", "   Resources: audio-out BuiltInSpeakerDevice")
    assert [ask() for ask in questions] == [None, False, False, False]
    stand_in("ioreg", '"HIDIdleTime" = 2500000000\n"IOConsoleUsers" = ({"CGSSessionScreenIsLocked"=Yes})')
    stand_in("pmset", "   Resources: audio-in BuiltInMicrophoneDevice")
    (folder := tmp_path / "Library/DoNotDisturb/DB").mkdir(parents=True)
    (folder / "Assertions.json").write_text('{"data": [{"storeAssertionRecords": [{}]}]}')
    assert [ask() for ask in questions] == [2.5, True, True, True]
