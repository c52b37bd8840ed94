"""The real things that tests work against: the command, git, servers, and the shared data."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from duckwalk.messages import Turn
from duckwalk_lab.program import command_line

ROOT = Path(__file__).parents[2]


def shared(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the recordings and labels in ../shared/data/{name} are not here")
    return path


def duckwalk(*arguments, stdin=b"", cwd=None, **environment):
    stdin = stdin if isinstance(stdin, bytes) else "".join(f"{json.dumps(line)}\n" for line in stdin).encode()
    settings = os.environ | {name: str(value) for name, value in environment.items()}
    done = subprocess.run(command_line(*map(str, arguments)), input=stdin, cwd=cwd, env=settings, capture_output=True)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def printed(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def refusal(done):
    """The one line that a refused command prints."""
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    return done.stderr


def turns(*said):
    """You, duck, you, …"""
    return [Turn(*said[index : index + 2]) for index in range(0, len(said), 2)]


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=", "-c", "init.defaultBranch=main"]
    settings = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=settings, check=True, capture_output=True)


def until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def program(name):
    places = [os.environ["PATH"], "/usr/sbin", "/usr/local/sbin", "/opt/homebrew/sbin", *ROOT.glob(".venv/*/bin")]
    path = shutil.which(name, path=os.pathsep.join(map(str, places)))
    if path is None:
        pytest.skip(f"{name} is not installed")
    return path


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def server(command, port):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        until(lambda: is_listening(port))
        yield process
    finally:
        process.kill()
        process.wait()


def mosquitto(port):
    return server([program("mosquitto"), "-p", str(port)], port)


@contextmanager
def web_server(pages):
    """Its port, and what was posted to it."""
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(pages.get(self.path)).encode())

        def do_POST(self):
            posts.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"])).decode()))
            self.do_GET()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield running.server_port, posts
        finally:
            running.shutdown()
