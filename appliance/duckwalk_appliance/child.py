"""Runs one of our modules as a child process, with a pipe between the two."""

import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe


def start_child(module: str, stderr: int | None = None) -> tuple[subprocess.Popen[bytes], Connection]:
    ours, theirs = Pipe()
    with theirs:
        # -P, or a numpy.py in the user's repository would be imported.
        command, nowhere = [sys.executable, "-P", "-m", module, str(theirs.fileno())], subprocess.DEVNULL
        return subprocess.Popen(command, pass_fds=[theirs.fileno()], stdin=nowhere, stdout=nowhere, stderr=stderr), ours


@contextmanager
def pipe_to_parent() -> Iterator[Connection]:
    """In the child, which ends quietly when its parent has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which may still want an answer
    with suppress(EOFError, ConnectionError), Connection(int(sys.argv[1])) as pipe:
        yield pipe
