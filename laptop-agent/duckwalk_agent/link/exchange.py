"""The agent's dealings with the duck: breadcrumbs go out, and walks and answers come in."""

import math
import time
from collections.abc import Callable

import msgspec

from duckwalk.link.link import Link, News
from duckwalk.messages import Hello, Later, Message, Walk, WalkStarted
from duckwalk.pairing.errands import Outcome
from duckwalk.reports import Report, Reporter
from duckwalk.storage.database import wipe_deleted
from duckwalk_agent.breadcrumb import make_breadcrumb
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.nudging.current import answer, current_project
from duckwalk_agent.nudging.policy import Event
from duckwalk_agent.pairing.errands import LastOutcome
from duckwalk_agent.signals.kinds import Break
from duckwalk_agent.signals.store import record
from duckwalk_agent.storage.memory import remember
from duckwalk_agent.walks.dating import date_of, is_forgotten, set_duck_clock
from duckwalk_agent.walks.setting_off import end_handover, with_handover
from duckwalk_agent.walks.store import keep_walk
from duckwalk_agent.walks.traces import Traces

_BREADCRUMB_S = 20
"""The press asks for a fresh one. These are for a press out of range, and cost a `git diff` each."""
_SWEEP_S = 60
_JUST_BACK_S = 30 * 60
"""A walk that ended longer ago was no answer to the trouble at the desk now."""


class Exchange:
    def __init__(
        self, laptop: Laptop, link: Link, traces: Traces, report: Reporter, wake: Callable[[], object]
    ) -> None:
        self._laptop, self._store, self._config = laptop, laptop.store, laptop.config.agent
        self._link, self._traces, self._report, self._wake = link, traces, report, wake
        self._work_signal = self._sent_signal = -1
        self._sent_at = -float(_BREADCRUMB_S)
        self._swept_s = -math.inf
        wipe_deleted(self._store)  # in case a reader was in the way of `duckwalk forget`

    def poll(self) -> News:
        self._sweep()
        news = self._link.poll(time.monotonic(), self._keep)
        for change in news.changes:
            self._report(change)
        for message in news.received:
            self._answer(message, time.time())
        return news

    def keep_breadcrumb_fresh(self, work_signal: int) -> None:
        self._work_signal = work_signal
        is_stale = work_signal != self._sent_signal and time.monotonic() - self._sent_at >= _BREADCRUMB_S
        if self._link.peer_online and is_stale:
            self.send_breadcrumb()

    def send_breadcrumb(self) -> None:
        self._sent_signal, self._sent_at = self._work_signal, time.monotonic()
        if project := current_project(self._store, now := time.time()):
            with self._traces.laptop.timing("breadcrumb"):
                breadcrumb = make_breadcrumb(self._store, project, now, self._laptop.privacy)
            self._link.mailbox.post(breadcrumb := with_handover(self._store, breadcrumb, now))
            self._report(Report("breadcrumb", "", msgspec.to_builtins(breadcrumb)))
            self._wake()

    def _sweep(self) -> None:
        """An errand whose command was killed may hold a Wi-Fi password."""
        if time.monotonic() - self._swept_s >= _SWEEP_S:
            self._swept_s = time.monotonic()
            if self._link.mailbox.expire(time.time()):
                wipe_deleted(self._store)

    def _keep(self, message: Message) -> None:
        now = time.time()
        if isinstance(message, Hello):
            set_duck_clock(self._store, message.now, now)
        elif isinstance(message, Outcome):
            remember(self._store, LastOutcome(message))
        elif isinstance(message, Walk):
            if not is_forgotten(self._store, ended_at := max(0, date_of(self._store, message.ended, now)), now):
                keep_walk(self._store, message, now, ended_at)
            if now - ended_at < _JUST_BACK_S:
                end_handover(self._store)
                answer(self._store, Event.ACCEPTED, now, self._config)  # the press may have been out of range
            record(self._store, None, Break(ended_at))

    def _answer(self, message: Message, now: float) -> None:
        if isinstance(message, WalkStarted):
            self.send_breadcrumb()
            answer(self._store, Event.ACCEPTED, now, self._config)
        elif isinstance(message, Later):
            answer(self._store, Event.SNOOZED, now, self._config, self._config.cooldown_min)
            self._report(Report("later", "The nudge was put off."))
        elif isinstance(message, Walk):
            self._traces.came_home(message, date_of(self._store, message.ended, now))
            self._report(Report("received", f"Walk {message.id} has come home.", {"id": message.id}))
