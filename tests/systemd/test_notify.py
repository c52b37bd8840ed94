import os
import socket
import subprocess
import sys
from contextlib import suppress

import pytest

from duckwalk_appliance.upkeep.service import Service, journal_reporter
from tests.support.world import program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")


def heard_on(listener):
    messages = []
    with suppress(BlockingIOError):
        while True:
            messages.append(listener.recv(4096, socket.MSG_DONTWAIT).decode())
    return messages


@pytest.fixture
def manager(home, monkeypatch):
    """The socket that systemd would listen on."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(str(home / "notify"))
        monkeypatch.setenv("NOTIFY_SOCKET", str(home / "notify"))
        monkeypatch.setenv("WATCHDOG_USEC", "40000000")
        monkeypatch.setenv("WATCHDOG_PID", str(os.getpid()))
        yield listener


def test_systemd_hears_of_the_start_the_status_and_the_stop(manager):
    service = Service()
    service.ready()
    service.status("on a walk\nMAINPID=1")
    service.stopping()
    assert heard_on(manager) == ["READY=1", "STATUS=on a walk MAINPID=1", "STOPPING=1"]


def test_the_watchdog_is_fed_at_once_and_then_four_times_in_its_timeout(manager):
    service, fed_s = Service(), []
    for now_s in range(35):
        service.progress(now_s)
        fed_s += [now_s for message in heard_on(manager) if message == "WATCHDOG=1"]
    assert fed_s == [0, 10, 20, 30]


@pytest.mark.parametrize(("name", "value"), [("WATCHDOG_PID", "1"), ("WATCHDOG_USEC", ""), ("WATCHDOG_USEC", "soon")])
def test_a_watchdog_that_is_not_ours_is_not_fed(manager, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    Service().progress(0)
    assert heard_on(manager) == []


def test_a_feed_that_did_not_arrive_is_sent_again_at_once(manager, home):
    service = Service()
    (home / "notify").rename(home / "away")
    service.progress(0)
    (home / "away").rename(home / "notify")
    service.progress(1)
    assert heard_on(manager) == ["WATCHDOG=1"]


def test_outside_systemd_its_library_is_not_needed(monkeypatch):
    monkeypatch.delenv("NOTIFY_SOCKET", raising=False)
    monkeypatch.setenv("JOURNAL_STREAM", "1:1")  # as a desktop's terminal inherits it
    for name in ("systemd", "systemd.daemon", "systemd.journal"):
        monkeypatch.setitem(sys.modules, name, None)
    service = Service()
    service.ready()
    service.progress(0)
    assert journal_reporter() is None


# libsystemd knows one path for the journal's socket, so this runs with a /run of its own.
_LOG_TO_OUR_OWN_JOURNAL = """
import os, socket
from duckwalk.reports import Report
from duckwalk_appliance.upkeep.service import journal_reporter

os.makedirs("/run/systemd/journal")
journal = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
journal.bind("/run/systemd/journal/socket")
os.environ["JOURNAL_STREAM"] = f"{os.fstat(2).st_dev}:{os.fstat(2).st_ino}"
report = journal_reporter()
report(Report("heard", "", {"text": "my secret"}))
report(Report("turn", "Turn 1.", {"heard": "my secret"}))
report(Report("trouble", "The card is full."))
for _ in range(2):
    print(journal.recv(4096, socket.MSG_DONTWAIT).decode(), end="")
"""


def test_the_journal_gets_lines_with_a_priority_and_no_content():
    private = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs run /run && exec "$@"', ""]
    if subprocess.run([*private, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a mount namespace")
    done = subprocess.run([*private, sys.executable, "-c", _LOG_TO_OUR_OWN_JOURNAL], capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        *("MESSAGE=Turn 1.", "PRIORITY=6", "DUCKWALK_EVENT=turn", "SYSLOG_IDENTIFIER=duckwalk"),
        *("MESSAGE=The card is full.", "PRIORITY=4", "DUCKWALK_EVENT=trouble", "SYSLOG_IDENTIFIER=duckwalk"),
    ], done.stderr
