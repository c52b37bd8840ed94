"""What the agent reads at the desk: the shell's spool, the editors' socket, ActivityWatch and D-Bus."""

import json
import os
import socket
import socketserver
import sys
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from jeepney import new_method_return
from jeepney.bus_messages import message_bus

from duckwalk_agent.breadcrumb import make_breadcrumb
from duckwalk_agent.editors.endpoint import Posted
from duckwalk_agent.notices import notify_desktop
from duckwalk_agent.nudging.current import current_moment
from duckwalk_agent.presence import activitywatch, linux
from duckwalk_agent.presence.bus import Bus
from duckwalk_agent.projects.privacy import Privacy
from duckwalk_agent.signals.commands import Commands
from duckwalk_agent.signals.recorder import Recorder
from duckwalk_agent.signals.senses import Senses
from tests.support.desk import open_store, post
from tests.support.desktop import Desktop
from tests.support.fuzzing import FLOATS, INTEGERS, JSON, TEXTS, examples, extremes, mangled

COMMANDS = TEXTS | st.sampled_from(["pytest -x a.py", "make | tail", "python loop/x ~/y", "a/" * 3000, "tox \0/x", "&"])


@pytest.fixture
def places(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    return st.sampled_from(["", "/a.py", "/loop", "/loop/a.py", "/" + "n" * 300, "/a" * 1900, "/\n\x1b"]).map(
        f"{tmp_path}{{}}".format
    )


@pytest.fixture
def gather(home, tmp_path):
    """Takes in what has come. At the end it is scored and made into a breadcrumb."""
    with open_store(home) as store, Senses(Recorder(store, Commands(), Privacy()), home, print, lambda: None) as senses:

        def gather():
            senses.gather()
            assert 0 <= current_moment(store, time.time()).score <= 1

        yield gather
        make_breadcrumb(store, tmp_path, time.time(), Privacy())
        assert not store.mend()
        assert store.execute("SELECT count(*) FROM signals WHERE kind = 'run'").fetchone()[0]


def test_nothing_in_the_spool_stops_the_agent(home, gather, places):
    statuses = st.lists(st.just(1) | INTEGERS, max_size=3).map(lambda codes: " ".join(map(str, codes)))
    fields = st.tuples(
        statuses, INTEGERS.map(str) | st.just("9" * 300), st.just(""), st.just(""), places, COMMANDS, COMMANDS
    )
    records = fields.map(lambda fields: os.fsencode("\0".join(["\x1e1", *fields, "\x1d"])))

    @examples(60)
    @given(records | mangled(records).filter(lambda record: b"%" not in record and b"\0/\0" not in record))
    def append(record):
        with (home / "spool").open("ab") as spool:
            spool.write(record)
        gather()

    append()


def test_no_signal_from_an_editor_stops_the_agent(home, gather, places):
    @examples(60)
    @given(extremes(Posted, folder=places, file=places, command=COMMANDS) | JSON)
    def send(signal):
        assert post(home, json.dumps(signal).encode())[0] in (202, 400)
        gather()

    send()


def test_no_request_and_no_dawdler_keeps_the_next_editor_out(home, gather, tmp_path):
    signal = json.dumps({"kind": "run", "folder": str(tmp_path), "command": "tox", "status": 1}).encode()
    head = b"POST /v1/signals HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % len(signal)

    @examples(100)
    @given(mangled(st.just(head)))
    @example(b"POST / HTTP/1.1\r\n" + b"A: b\r\n" * 500)
    def send(request):
        with socket.socket(socket.AF_UNIX) as editor, suppress(ConnectionError):
            editor.connect(str(home / "agent.sock"))
            editor.sendall(request + signal)
            editor.shutdown(socket.SHUT_WR)
            editor.recv(99)
        gather()

    send()
    with socket.socket(socket.AF_UNIX) as dawdler:
        dawdler.connect(str(home / "agent.sock"))
        threading.Thread(target=dribble, args=[dawdler], daemon=True).start()
        assert post(home, signal)[0] == 202
    gather()


def dribble(connection):
    with suppress(OSError):
        while True:
            connection.send(b"x")
            time.sleep(0.1)


@contextmanager
def serving(answer, address=("127.0.0.1", 0)):
    kind = socketserver.UnixStreamServer if isinstance(address, str) else socketserver.TCPServer
    with kind(address, lambda connection, *_: answer(connection)) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server.server_address
        server.shutdown()


def test_no_reply_of_activitywatch_stops_the_agent():
    replies, now = [], datetime.now(UTC).isoformat()
    times = st.sampled_from([now, "0001-01-01T00:00:00", "9999-12-31T23:59:59-23:59"]) | JSON
    data = st.fixed_dictionaries({"status": st.sampled_from(["afk", "not-afk"])}) | JSON
    durations = FLOATS | INTEGERS | st.sampled_from([float("nan"), float("inf"), "1e999"])
    events = st.fixed_dictionaries({"timestamp": times, "duration": durations, "data": data}).map(lambda event: [event])
    buckets = st.dictionaries(TEXTS, st.just({"type": "afkstatus"}), min_size=1, max_size=2)
    head = b"HTTP/1.0 200 OK\r\n\r\n"

    def pages(sound):
        whole = (sound | sound | JSON).map(lambda page: head + json.dumps(page).encode())
        return whole | mangled(whole)

    def answer(connection):
        connection.recv(1 << 20)
        return connection.sendall(replies.pop(0)) if replies else dribble(connection)

    with serving(answer) as (_, port):

        @examples(80)
        @given(pages(buckets), pages(events))
        @example(head + b"[" * 900_000, b"")
        @example(
            head + b'{"a": {"type": "afkstatus"}}',
            head + json.dumps([{"timestamp": now, "duration": 10**400}]).encode(),
        )
        def ask(first, second):
            replies[:] = first, second
            assert 0 <= (activitywatch.idle_s(port) or 0) < 1e12

        ask()
        replies.clear()
        assert activitywatch.idle_s(port) is None


VALUES = st.sampled_from(
    [
        ("t", 2**64 - 1),
        ("i", -1),
        ("d", float("nan")),
        ("s", "x"),
        ("b", True),
        ("as", ["x"]),
        ("a{sv}", {}),
        ("(i)", (1,)),
        ("ay", b"x"),
    ]
)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs D-Bus")
def test_no_reply_on_d_bus_stops_the_agent(home, monkeypatch):
    names = ["org.gnome.Mutter.IdleMonitor.GetIdletime", "org.gnome.ScreenSaver.GetActive"]
    names += ["org.freedesktop.login1.Session.LockedHint", "org.freedesktop.Notifications.GetCapabilities"]
    with Desktop(home) as desktop:
        monkeypatch.delenv("DUCKWALK_DESKTOP")
        monkeypatch.delenv("DISPLAY", raising=False)
        for bus in ("SESSION", "SYSTEM"):
            monkeypatch.setenv(f"DBUS_{bus}_BUS_ADDRESS", desktop.address)

        @examples(30)
        @given(st.fixed_dictionaries(dict.fromkeys(names, VALUES | VALUES.map(lambda value: ("v", value)))))
        def ask(answers):
            desktop.answers |= answers
            assert abs(linux.idle_s() or 0) < 1e17
            linux.is_locked()
            assert notify_desktop("Title", "A brief")

        ask()


def test_a_bus_that_talks_rubbish_or_falls_silent_is_as_no_bus(home, monkeypatch):
    def reply(serial, signature, value):
        (call := message_bus.Hello()).header.serial = serial
        return new_method_return(call, signature, (value,)).serialise(serial)

    replies = []

    def answer(connection):
        connection.recv(1)
        connection.recv(4096)
        connection.sendall(b"OK 0123456789abcdef0123456789abcdef\r\n")
        connection.recv(4096)
        if replies:
            connection.sendall(replies.pop())
            connection.shutdown(socket.SHUT_WR)
        while connection.recv(4096):
            pass

    def ask():
        with Bus("SESSION") as bus:
            return bus.get(("org.example", "/"), "org.example.Number")

    with serving(answer, str(home / "bus")):
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={home / 'bus'}")
        sound = reply(1, "s", ":1.1") + reply(2, "v", ("u", 7))

        @examples(80)
        @given(mangled(st.just(sound)))
        def mangle(stream):
            replies[:] = [stream]
            ask()

        mangle()
        replies[:] = [sound]
        assert (ask(), ask()) == (7, None)
