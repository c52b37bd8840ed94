"""What the duck tells systemd: that it is ready, that it is making progress, and its log lines.

Outside systemd all of this does nothing, and systemd-python need not be installed.
"""

import os
import sys
import syslog
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from types import ModuleType

from duckwalk.errors import DuckWalkError
from duckwalk.reports import Report, Reporter

_FEEDS_PER_TIMEOUT = 4
"""systemd asks for two. Four leave room for a slow turn of the loop just before one is due."""

_PRIORITY_BY_EVENT = {"trouble": syslog.LOG_WARNING, "low": syslog.LOG_WARNING, "off": syslog.LOG_NOTICE}


class Service:
    def __init__(self) -> None:
        self._notify: Callable[[str], bool] | None = None
        self._feed_every_s = _watchdog_timeout_s() / _FEEDS_PER_TIMEOUT
        self._fed_s: float | None = None
        if os.environ.get("NOTIFY_SOCKET"):
            self._notify = _systemd("daemon").notify

    def ready(self) -> None:
        self._tell("READY=1")

    def progress(self, now_s: float) -> None:
        """Feeds the watchdog, if that is due. Call it only while the duck really works, with monotonic time."""
        is_due = self._fed_s is None or now_s - self._fed_s >= self._feed_every_s
        if self._feed_every_s and is_due and self._tell("WATCHDOG=1"):
            self._fed_s = now_s

    def status(self, text: str) -> None:
        """One line for `systemctl status`, which any user can read: never speech or code."""
        self._tell(f"STATUS={' '.join(text.split())}")  # a line break would start another command

    def stopping(self) -> None:
        self._tell("STOPPING=1")

    def _tell(self, message: str) -> bool:
        # The socket is gone for a moment while systemd upgrades itself, which is no reason to end a walk.
        with suppress(OSError):
            return self._notify is not None and self._notify(message)
        return False


def journal_reporter() -> Reporter | None:
    """Sends each report's line, and never its content, to the journal. None unless that is where our log goes."""
    if not _logs_to_journal():
        return None
    journal = _systemd("journal")

    def report(news: Report) -> None:
        if not news.line:
            return
        priority = _PRIORITY_BY_EVENT.get(news.event, syslog.LOG_INFO)
        try:
            journal.sendv(
                f"MESSAGE={news.line}",
                f"PRIORITY={priority}",
                f"DUCKWALK_EVENT={news.event}",
                "SYSLOG_IDENTIFIER=duckwalk",
            )
        except OSError:
            with suppress(OSError):
                print(f"<{priority}>{news.line}", file=sys.stderr)

    return report


def _watchdog_timeout_s() -> float:
    """Zero if there is no watchdog, or if it watches another process."""
    timeout_us, watched = os.environ.get("WATCHDOG_USEC", ""), os.environ.get("WATCHDOG_PID")
    return int(timeout_us) / 1e6 if timeout_us.isdecimal() and watched in (None, str(os.getpid())) else 0


def _logs_to_journal() -> bool:
    """A desktop's terminals inherit JOURNAL_STREAM, so it counts only if it names our own standard error."""
    try:
        stream = os.fstat(2)
    except OSError:
        return False
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"


def _systemd(name: str) -> ModuleType:
    try:
        return import_module(f"systemd.{name}")
    except ImportError:
        raise DuckWalkError(
            'Under systemd the duck needs systemd-python. Install python3-systemd, or run: pip install ".[service]"'
        ) from None
