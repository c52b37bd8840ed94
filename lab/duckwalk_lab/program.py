"""A `duckwalk` command running as a process of its own, and the events that it reports."""

import os
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from duckwalk.errors import DuckWalkError
from duckwalk.reports import Report

PATIENCE_S = 180
_STOP_S = 10


class Stopped(DuckWalkError):
    """The program has ended, and all its reports have been passed."""


def command_line(*arguments: str, module: str = "duckwalk") -> list[str]:
    return [sys.executable, "-P", "-m", module, *arguments]


def environment(home: Path) -> dict[str, str]:
    """With no desktop: a simulated walk sends you no notification, and does not wait for your call to end."""
    return {**os.environ, "DUCKWALK_HOME": str(home), "DUCKWALK_DESKTOP": "none"}


class Program:
    def __init__(
        self,
        home: Path,
        *arguments: str,
        on_report: Callable[[Report], None] = lambda _: None,
        wrapper: Sequence[str] = (),
        module: str = "duckwalk",
    ) -> None:
        """`on_report` sees every report, in order, as `wait_for` passes it. `wrapper` is a command that execs it."""
        self.name = arguments[0]
        self.seen: list[Report] = []
        self._on_report = on_report
        self._reports: queue.SimpleQueue[Report | None] = queue.SimpleQueue()
        self._errors = home / f"{self.name}.stderr"
        with self._errors.open("wb") as errors:
            self.process = subprocess.Popen(
                [*wrapper, *command_line(*arguments, "--events", module=module)],
                env=environment(home),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                bufsize=0,
            )
        threading.Thread(target=self._read, daemon=True).start()

    def tell(self, line: str) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # the next wait says why
            self.process.stdin.write(f"{line}\n".encode())

    @property
    def errors(self) -> str:
        """What it has written to standard error."""
        return self._errors.read_text(errors="replace").strip()

    def wait_for(self, *events: str, timeout_s: float = PATIENCE_S) -> Report:
        if (report := self.look_for(*events, timeout_s=timeout_s)) is None:
            raise DuckWalkError(
                f"The {self.name} did not get to `{events[0]}` in {timeout_s:.0f} s. Try again on a quieter machine."
            )
        return report

    def look_for(self, *events: str, timeout_s: float) -> Report | None:
        """The next report of one of these events, if it comes in time."""
        deadline = time.monotonic() + timeout_s
        while True:
            try:
                report = self._reports.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                return None
            if report is None:
                self._reports.put(None)  # for the next look
                status, cause = self.process.wait(), self.errors.rpartition("\n")[2].removeprefix("duckwalk: ")
                raise Stopped(cause or f"The {self.name} stopped with status {status}. Check the free memory.")
            self.seen.append(report)
            self._on_report(report)
            if report.event in events:
                return report

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(_STOP_S)
        except subprocess.TimeoutExpired:
            self.kill()
        assert self.process.stdin
        self.process.stdin.close()

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout, open(self.process.stdout.fileno(), "rb", closefd=False) as lines:
            for line in lines:
                if line.endswith(b"}\n"):
                    self._reports.put(msgspec.json.decode(line, type=Report))
        self._reports.put(None)
