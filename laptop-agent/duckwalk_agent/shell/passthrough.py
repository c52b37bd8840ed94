"""Runs a command as the shell would have, and keeps the end of what it printed."""

import fcntl
import os
import pty
import selectors
import signal
import subprocess
import termios
import tty
from collections.abc import Sequence
from contextlib import suppress

from duckwalk.errors import DuckWalkError

KEPT_BYTES = 64_000
_POLL_S = 0.2
_DRAIN_READS = 64
"""Enough for what is in the pipes. A daemon that the command left behind may hold them open for ever."""


def watch(command: Sequence[str]) -> tuple[int, bytes]:
    """The exit status, negative for a signal, and the last of both streams."""
    (out_ours, out_theirs), (err_ours, err_theirs) = _channel(1), _channel(2)
    try:
        child = subprocess.Popen(command, stdout=out_theirs, stderr=err_theirs)
    except OSError as error:
        raise DuckWalkError(
            f"Cannot run {command[0]!r}: {error.strerror}. Give a program on PATH, then its arguments."
        ) from None
    finally:
        os.close(out_theirs)
        os.close(err_theirs)
    # The terminal sends Ctrl-C to the command too, and it is for the command to decide.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda number, _: child.send_signal(number))
    tail = _relay(child, {out_ours: 1, err_ours: 2})
    return child.wait(), tail


def _channel(stream: int) -> tuple[int, int]:
    """A terminal where the command would have had one, so that it keeps its colours and progress bars."""
    if not os.isatty(stream):
        return os.pipe()
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, fcntl.ioctl(stream, termios.TIOCGWINSZ, bytes(8)))
    return ours, theirs


def _relay(child: subprocess.Popen[bytes], routes: dict[int, int]) -> bytes:
    tail, was_cut, reads_left = b"", False, _DRAIN_READS
    with selectors.DefaultSelector() as selector:
        for source in routes:
            selector.register(source, selectors.EVENT_READ)
        while selector.get_map() and reads_left:
            has_ended = child.poll() is not None
            ready = selector.select(0 if has_ended else _POLL_S)
            reads_left = (reads_left - 1 if ready else 0) if has_ended else reads_left
            for key, _ in ready:
                if data := _copy(key.fd, routes[key.fd]):
                    was_cut |= len(tail) + len(data) > KEPT_BYTES
                    tail = (tail + data)[-KEPT_BYTES:]
                else:
                    selector.unregister(key.fd)
                    os.close(key.fd)
    # Half a line could be the half of a secret that does not say what it is.
    return tail.partition(b"\n")[2] if was_cut else tail


def _copy(source: int, target: int) -> bytes:
    """Empty once either side has closed."""
    with suppress(OSError):
        data = left = os.read(source, 65536)
        while left:
            left = left[os.write(target, left) :]
        return data
    return b""
