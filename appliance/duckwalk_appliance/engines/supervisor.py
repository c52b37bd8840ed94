"""Feeds the engine worker from a thread, so that the body never waits, and replaces a worker that dies or hangs.

If it was the language model that failed, the new worker goes without it until the next walk.
"""

import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import Pipe

from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Turn
from duckwalk.reports import Report, Reporter
from duckwalk_appliance.engines.jobs import Draft, Failed, Job, LoadLanguage, LoadSenses, Reply, Result
from duckwalk_models.engines.loading import Engines

DEADLINE_S = 120.0
"""Several times the estimate for the slowest job on a Zero 2."""
REPLY_DEADLINE_S = 60.0


@dataclass
class Ticket:
    job: Job
    done: Callable[[Result], None]
    cancelled: bool = False


class _Process:
    def __init__(self, engines: Engines) -> None:
        self._pipe, theirs = Pipe()
        # -P, or a numpy.py in the user's repository would be imported. Native code may print what it was reading.
        command = [sys.executable, "-P", "-m", "duckwalk_appliance.engines.worker", str(theirs.fileno())]
        nowhere = subprocess.DEVNULL
        self._child = subprocess.Popen(
            command, pass_fds=[theirs.fileno()], stdin=nowhere, stdout=nowhere, stderr=nowhere
        )
        theirs.close()
        self._pipe.send(engines)

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def do(self, job: Job, deadline_s: float) -> Result:
        watchdog = threading.Timer(deadline_s, self._child.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            self._pipe.send(job)
            result: Result = self._pipe.recv()
        except (EOFError, OSError):
            if (status := self._child.wait()) == -signal.SIGILL:
                return Failed("An engine was built for another processor. Install it with scripts/setup.")
            return Failed(f"The engines hung or were stopped (status {status}). If it recurs, check the free memory.")
        finally:
            watchdog.cancel()
        return result

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()


class Supervisor:
    def __init__(self, engines: Engines, report: Reporter, reply_deadline_s: float = REPLY_DEADLINE_S) -> None:
        self._engines = engines
        self._report = report
        self._reply_deadline_s = reply_deadline_s
        self._tickets: queue.SimpleQueue[Ticket] = queue.SimpleQueue()
        self._without_language = ""
        self._closed = False
        if failure := self._start():
            raise DuckWalkError(failure.cause)
        threading.Thread(target=self._serve, daemon=True).start()

    def submit(self, job: Job, done: Callable[[Result], None]) -> Ticket:
        """Jobs run in order. `done` is called from the supervisor's thread."""
        self._tickets.put(ticket := Ticket(job, done))
        return ticket

    def try_language_again(self) -> None:
        if self._without_language:
            self.submit(LoadLanguage(), lambda _: None)

    def close(self) -> None:
        self._closed = True
        self._process.stop()

    def _serve(self) -> None:
        while not self._closed:
            ticket = self._tickets.get()
            if not ticket.cancelled:
                ticket.done(self._do(ticket.job))

    def _do(self, job: Job) -> Result:
        if not self._process.alive and (failure := self._start()):
            return failure
        if isinstance(job, LoadLanguage):
            return self._load_language()
        result = self._process.do(job, self._reply_deadline_s if isinstance(job, Reply) else DEADLINE_S)
        if isinstance(result, Failed) and not self._closed:
            if isinstance(job, Reply | Draft):
                self._give_up_language(result)
            self._process.stop()
            result = self._start() or self._process.do(job, DEADLINE_S)
        if isinstance(result, Turn) and self._without_language:
            return replace(result, fallback=self._without_language)
        return result

    def _start(self) -> Failed | None:
        if self._closed:
            return Failed("The duck is stopping.")
        self._process = _Process(self._engines)
        if isinstance(result := self._process.do(LoadSenses(), DEADLINE_S), Failed):
            self._process.stop()
            return result
        if not self._without_language:
            self._load_language()
        return None if self._process.alive else self._start()

    def _load_language(self) -> Failed | None:
        if isinstance(result := self._process.do(LoadLanguage(), DEADLINE_S), Failed):
            self._give_up_language(result)
            return result
        self._without_language = ""
        return None

    def _give_up_language(self, failure: Failed) -> None:
        self._without_language = failure.cause
        self._report(Report("trouble", f"Going on with prepared questions. {failure.cause}"))
