"""Feeds the engine worker from a thread, so that the body never waits, and replaces a worker that dies or hangs.

If it was the language model that failed, the new worker goes without it until the next walk. On a small board the
worker is also replaced between a notice walk and the next question, since nothing else gives back all that it took.
"""

import itertools
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import IntEnum, auto

from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Turn
from duckwalk.reports import Report, Reporter
from duckwalk.sound import Sound
from duckwalk_appliance.engines import jobs
from duckwalk_appliance.engines.jobs import Failed, Interrupt, Job, Result
from duckwalk_appliance.engines.process import Process
from duckwalk_models.engines.loading import Engines

DEADLINE_S = 120.0
"""Several times the estimate for the slowest job on a Zero 2."""
REPLY_DEADLINE_S = 60.0
_REST_AFTER_S = 5
_STUCK_S = 2 * DEADLINE_S
"""Even killing the worker has not ended its job, as when it is waiting on a dead card."""


class Urgency(IntEnum):
    """Jobs are done in this order, and otherwise as they came."""

    SPEAKING = auto()
    HEARING = auto()
    THINKING = auto()
    SPARE_TIME = auto()
    """This and the next are interrupted for any job that is more urgent, and begun again afterwards."""
    IDLE_TIME = auto()


def _ignore(*_: object) -> None:
    pass


@dataclass(eq=False)
class Ticket:
    job: Job
    urgency: Urgency
    done: Callable[[Result], None] = _ignore
    part: Callable[[int, Sound], None] = _ignore
    """Parts are numbered from 0, and from 0 again if the job has to be begun again."""
    cancelled: bool = False
    took_s: float = 0


class Supervisor:
    def __init__(self, engines: Engines, report: Reporter, reply_deadline_s: float = REPLY_DEADLINE_S) -> None:
        self._engines = engines
        self._report = report
        self._reply_deadline_s = reply_deadline_s
        self._tickets: list[Ticket] = []
        self._changed = threading.Condition()
        self._without_language = ""
        self._closed, self._is_roused, self._has_noticed = False, True, False
        self._worked_s: float | None = time.monotonic()
        self._busy_since_s: float | None = None
        if failure := self._start():
            raise DuckWalkError(failure.cause)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def is_stuck(self) -> bool:
        since_s = self._busy_since_s
        return since_s is not None and time.monotonic() - since_s > _STUCK_S

    def submit(self, ticket: Ticket) -> Ticket:
        """Its callbacks are called from the supervisor's thread. Setting `cancelled` stops it even in mid-job."""
        with self._changed:
            self._tickets = [*self._tickets, ticket]
            self._changed.notify()
        return ticket

    def rest(self, now_s: float) -> None:
        """Has the worker give its memory back, if it has been without work for a while."""
        if not self._tickets and self._worked_s is not None and now_s - self._worked_s >= _REST_AFTER_S:
            self._is_roused = False
            self.submit(Ticket(jobs.Rest(), Urgency.THINKING))

    def rouse(self, retry_language: bool = False) -> None:
        """Loads what `rest` let go of."""
        if not self._is_roused:
            self.submit(Ticket(jobs.LoadSenses(), Urgency.HEARING))
        if retry_language if self._without_language else not self._is_roused:
            self.submit(Ticket(jobs.LoadLanguage(), Urgency.THINKING))
        self._is_roused = True

    def close(self) -> None:
        """Its thread ends too, or it would hold the whole duck at exit, which soxr reports as a leak."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._process.stop()
        self._thread.join(1)

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._tickets or self._closed)
                if self._closed:
                    return
                ticket = min(self._tickets, key=lambda ticket: ticket.urgency)
            began_s = time.monotonic()
            result = None if ticket.cancelled else self._do(ticket)
            ticket.took_s, self._busy_since_s = time.monotonic() - began_s, None
            self._worked_s = None if isinstance(ticket.job, jobs.Rest) else time.monotonic()
            if isinstance(result, Interrupt):
                continue
            if not ticket.cancelled:
                self._report_time(ticket, ticket.took_s)
                ticket.done(result)
            ticket.done = ticket.part = _ignore  # they hold the ticket, and that cycle would keep a turn's sound
            with self._changed:
                self._tickets = [other for other in self._tickets if other is not ticket]

    def _do(self, ticket: Ticket) -> Result | Interrupt:
        job = ticket.job
        if self._has_noticed and isinstance(job, jobs.LoadLanguage | jobs.Reply | jobs.ReadAhead | jobs.Draft):
            self._process.stop()
            self._has_noticed = False
        self._has_noticed |= self._engines.profile.frugal and isinstance(job, jobs.Mission | jobs.Note | jobs.Recall)
        if not self._process.alive and (failure := self._start()):
            return failure
        if isinstance(job, jobs.LoadLanguage):
            return self._load_language()
        result = self._run(ticket, self._reply_deadline_s if isinstance(job, jobs.Reply) else DEADLINE_S)
        if isinstance(result, Failed) and not self._closed:
            if isinstance(job, jobs.Reply | jobs.ReadAhead | jobs.Draft):
                self._give_up_language(result)
            self._process.stop()
            result = self._start() or self._run(ticket, DEADLINE_S)
        if isinstance(result, Turn) and self._without_language:
            return replace(result, fallback=self._without_language)
        return result

    def _run(self, ticket: Ticket, deadline_s: float) -> Result | Interrupt:
        def should_stop() -> bool:
            is_outranked = any(other.urgency < ticket.urgency and not other.cancelled for other in self._tickets)
            return ticket.cancelled or (ticket.urgency >= Urgency.SPARE_TIME and is_outranked)

        def part(sound: Sound) -> None:
            if not (number := next(numbers)):
                self._report_time(ticket, time.monotonic() - began_s, "first part of ")
            ticket.part(number, sound)

        numbers = itertools.count()
        began_s = self._busy_since_s = time.monotonic()
        return self._process.do(ticket.job, deadline_s, part, should_stop)

    def _report_time(self, ticket: Ticket, took_s: float, of: str = "") -> None:
        timing = {
            "job": of + type(ticket.job).__name__,
            "urgency": ticket.urgency.name.lower(),
            "took_s": round(took_s, 3),
        }
        self._report(Report("job", "", timing | (asdict(spent) if (spent := self._process.spent) else {})))

    def _start(self) -> Failed | None:
        if self._closed:
            return Failed("The duck is stopping.")
        self._process = Process(self._engines)
        if failure := self._load(jobs.LoadSenses()):
            self._process.stop()
            return failure
        if not self._without_language:
            self._load_language()
        return None if self._process.alive else self._start()

    def _load_language(self) -> Failed | None:
        if failure := self._load(jobs.LoadLanguage()):
            self._give_up_language(failure)
        else:
            self._without_language = ""
        return failure

    def _load(self, job: Job) -> Failed | None:
        self._busy_since_s = time.monotonic()
        result, self._busy_since_s = self._process.do(job, DEADLINE_S), None
        return result if isinstance(result, Failed) else None

    def _give_up_language(self, failure: Failed) -> None:
        if failure.cause != self._without_language:
            self._report(Report("trouble", f"Going on with prepared questions. {failure.cause}"))
        self._without_language = failure.cause
