"""How a long-running program tells what it is doing, and learns that it should stop.

A report's `line` is safe for a log: it never holds code or speech. Its `content` is only for a listener that the
user is watching, such as the demo's story.
"""

import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec import Struct, json


class Report(Struct, frozen=True):
    event: str
    line: str
    content: dict[str, Any] = {}


Reporter = Callable[[Report], None]


class Broadcast:
    """A reporter that passes each report to several."""

    def __init__(self, *listeners: Reporter) -> None:
        self.listeners = list(listeners)

    def __call__(self, news: Report) -> None:
        for listener in self.listeners:
            listener(news)


def reporter(with_content: bool) -> Reporter:
    """Log lines on standard error, or else whole reports as JSON on standard output. Any thread may call it."""
    lock = threading.Lock()

    def report(news: Report) -> None:
        with lock:
            if with_content:
                print(json.encode(news).decode())
            elif news.line:
                with suppress(OSError):  # a log on a full disk must not stop the program
                    print(news.line, file=sys.stderr)

    return report


def until_stopped() -> Callable[[], bool]:
    """Whether Ctrl-C or SIGTERM has come, so that a program can stop between two steps."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _frame: signals.append(received))
    return lambda: bool(signals)
