"""A real agent at a scratch desk, and signals to feed one with."""

import socket
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import msgspec

from duckwalk.settings.folders import Folders
from duckwalk_agent.signals.kinds import Edit, Run
from duckwalk_agent.signals.store import recent, record
from duckwalk_agent.storage.store import open_laptop_store
from duckwalk_lab.program import Program, environment
from duckwalk_lab.radio import free_port
from duckwalk_lab.rig import write_config
from duckwalk_lab.terminal import Terminal
from tests.support.world import duckwalk, printed, program, until

NOON = time.mktime((2026, 3, 4, 12, 0, 0, 0, 0, -1))


def open_store(home):
    return closing(open_laptop_store(Folders(home, home, home)))


def failing(minutes, start=NOON, job="pytest", signature="same", **more):
    """An edit and a failed run at each of these minutes."""
    for minute in minutes:
        yield Edit(start + 60 * minute - 5, "cart.py", 2, 1, line=10, undone=False)
        yield Run(start + 60 * minute, False, job, "KeyError: 7", signature, job, **more)


def get_stuck(home, project):
    """Twenty-four minutes of one failure, ending now."""
    with open_store(home) as store:
        store.execute("BEGIN")
        for signal in failing(range(-24, 1, 2), time.time()):
            record(store, project, signal)
        store.execute("COMMIT")


def post(home, signal, route="/v1/signals"):
    connection = HTTPConnection("agent")
    connection.sock = socket.socket(socket.AF_UNIX)
    connection.sock.connect(str(home / "agent.sock"))
    with closing(connection):
        connection.request("POST", route, signal if isinstance(signal, bytes) else msgspec.json.encode(signal))
        response = connection.getresponse()
        return response.status, msgspec.json.decode(response.read())


class Desk:
    def __init__(self, home, **agent_settings):
        self.home, self.port = home, free_port()
        self.configure(**agent_settings)

    def configure(self, **agent_settings):
        write_config(self.home, {"link": {"port": self.port}, "agent": {"activitywatch_port": 0, **agent_settings}})

    def start(self):
        self.agent = Program(self.home, "agent")
        self.agent.wait_for("ready")
        return self

    def close(self):
        self.agent.close()
        assert "Traceback" not in (self.home / "agent.stderr").read_text()

    def terminal(self, shell, folder):
        program(shell)
        terminal = Terminal(shell, folder, environment(self.home))
        terminal.install_hook()
        return terminal

    def signals(self, kind):
        with open_store(self.home) as store:
            return [signal for _, signal in recent(store, time.time()) if isinstance(signal, kind)]

    def wait_for(self, kind, count=1, where=lambda _: True):
        until(lambda: sum(map(where, self.signals(kind))) >= count)
        return self.signals(kind)

    def status(self):
        return printed(duckwalk("status", "--json", DUCKWALK_HOME=self.home))[0]

    def watch(self, project):
        post(self.home, {"kind": "typing", "file": str(project / "any.py")})
        until(lambda: str(project) in self.status()["watching"])

    def everything_kept(self):
        return b"".join(path.read_bytes() for path in Path(self.home).iterdir() if path.is_file())
