"""The agent's loop: gather signals, judge them, keep the duck's breadcrumb fresh, and take walks in."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import msgspec

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import Keys
from duckwalk.link.link import Link
from duckwalk.link.mailbox import Mailbox
from duckwalk.link.mqtt import MqttTransport
from duckwalk.link.topics import Topics
from duckwalk.link.transport import Roads
from duckwalk.messages import Hello, Later, Message, Walk, WalkStarted
from duckwalk.pairing.errands import Outcome
from duckwalk.reports import Broadcast, Report, Reporter
from duckwalk_agent.bluetooth.radio import Radio
from duckwalk_agent.breadcrumb import make_breadcrumb
from duckwalk_agent.home_assistant.bridge import Bridge
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.memory import remember
from duckwalk_agent.notices import Notices
from duckwalk_agent.nudging.desk import answer, current_project
from duckwalk_agent.nudging.explanation import AgentView
from duckwalk_agent.nudging.nudger import Nudger
from duckwalk_agent.nudging.policy import Event
from duckwalk_agent.pairing.errands import LastOutcome
from duckwalk_agent.presence.activitywatch import activitywatch_port
from duckwalk_agent.presence.attendance import Attendance, this_system
from duckwalk_agent.senses import Senses
from duckwalk_agent.signals.commands import Commands
from duckwalk_agent.signals.kinds import Break
from duckwalk_agent.signals.recorder import Recorder, safe
from duckwalk_agent.signals.store import expire, newest_number, newest_work_number, record
from duckwalk_agent.walks.dating import date_of, set_duck_clock
from duckwalk_agent.walks.forgetting import is_forgotten
from duckwalk_agent.walks.homecoming import Homecoming
from duckwalk_agent.walks.setting_off import end_handover, with_handover
from duckwalk_agent.walks.store import keep_walk

_TICK_S = 0.4
_BREADCRUMB_S = 20
"""The press asks for a fresh one. These are for a press out of range, and cost a `git diff` each."""
_AFTER_TROUBLE_S = 5
_JUST_BACK_S = 30 * 60
"""A walk that ended longer ago was no answer to the trouble at the desk now."""


class Agent:
    def __init__(self, laptop: Laptop, keys: Keys, profile: str | None, log: Reporter) -> None:
        self._store = store = laptop.store
        self._config, self._folders = config, folders = laptop.config.agent, laptop.folders
        self._recorder = Recorder(store, Commands(folders.config), laptop.privacy)
        self._report = report = Broadcast(log)
        self._wake = threading.Event()
        topics, radio = Topics(keys.duck, "laptop"), Radio(keys, laptop.config.link, report)
        mqtt = MqttTransport(laptop.config.link, topics, keys)
        self._link = link = Link(Mailbox(store, "laptop"), keys, topics, Roads(topics, [mqtt, *radio.roads]))
        self._bridge = Bridge(mqtt, link, laptop, self._wake.set)
        report.listeners.append(self._bridge.follow)
        port = activitywatch_port(config.activitywatch_port)
        self._attendance = Attendance(store, this_system(), port, radio.duck_is_near)
        notices = Notices(folders.state, config, report)
        self._nudger = Nudger(link, self._attendance, notices, config, folders, report, self._wake.set)
        self._homecoming = Homecoming(store, folders.state, profile, report, self._wake.set)
        self._judged_signal = self._work_signal = self._sent_signal = -1
        self._sent_at = -float(_BREADCRUMB_S)
        self._view: AgentView | None = None
        self._roots: tuple[Path, ...] = ()
        self._watching: tuple[str, ...] = ()

    def run(self, stopping: Callable[[], bool]) -> None:
        expire(self._store, time.time())
        with Senses(self._recorder, self._folders.state, self._report, self._wake.set) as senses, closing(self._link):
            self._link.open(self._wake.set)
            self._homecoming.start_brief()
            self._report(Report("ready", "The agent is ready."))
            while not stopping():
                self._wake.clear()
                try:
                    self._tick(senses)
                except (DuckWalkError, OSError, sqlite3.OperationalError) as error:
                    cause = error.strerror if isinstance(error, OSError) else error
                    self._report(Report("trouble", f"The agent skipped a step: {cause}"))
                    time.sleep(_AFTER_TROUBLE_S)
                self._wake.wait(_TICK_S)

    def _tick(self, senses: Senses) -> None:
        self._attendance.tick(time.time())
        senses.gather()
        self._exchange()
        if has_news := (newest := newest_number(self._store)) != self._judged_signal:
            self._judged_signal = newest
            self._work_signal, project = newest_work_number(self._store)
            if project:
                senses.projects.use(project)  # `duckwalk run` writes straight to the store
        is_stale = self._work_signal != self._sent_signal and time.monotonic() - self._sent_at >= _BREADCRUMB_S
        if self._link.peer_online and is_stale:
            self._send_breadcrumb()
        if self._nudger.tick(has_news):
            self._send_breadcrumb()
        self._homecoming.tick(self._attendance)
        if (roots := tuple(senses.projects.watching)) != self._roots:
            self._roots, self._watching = roots, tuple(safe(os.fspath(root)) for root in roots)
        self._bridge.tick(time.time())
        link = self._link
        route = link.transport.route if link.peer_online else ""
        view = AgentView(link.peer_online, self._watching, self._nudger.busy, senses.trouble, route, dict(link.dropped))
        if view != self._view:
            remember(self._store, view)
            self._view = view

    def _send_breadcrumb(self) -> None:
        self._sent_signal, self._sent_at = self._work_signal, time.monotonic()
        if project := current_project(self._store, now := time.time()):
            breadcrumb = with_handover(
                self._store, make_breadcrumb(self._store, project, now, self._recorder.privacy), now
            )
            self._link.mailbox.post(breadcrumb)
            self._report(Report("breadcrumb", "", msgspec.to_builtins(breadcrumb)))
            self._wake.set()

    def _exchange(self) -> None:
        news = self._link.poll(time.monotonic(), self._keep)
        for change in news.changes:
            self._report(change)
            self._nudger.publish_score()
        for message in news.received:
            if isinstance(message, WalkStarted):
                self._send_breadcrumb()
                answer(self._store, Event.ACCEPTED, time.time(), self._config)
            elif isinstance(message, Later):
                answer(self._store, Event.SNOOZED, time.time(), self._config, self._config.cooldown_min)
                self._report(Report("later", "The nudge was put off."))
            elif isinstance(message, Walk):
                self._report(Report("received", f"Walk {message.id} has come home.", {"id": message.id}))
                self._homecoming.start_brief()

    def _keep(self, message: Message) -> None:
        now = time.time()
        if isinstance(message, Hello):
            set_duck_clock(self._store, message.now, now)
        elif isinstance(message, Walk):
            if not is_forgotten(self._store, ended_at := date_of(self._store, message.ended, now), now):
                keep_walk(self._store, message, now, ended_at)
            end_handover(self._store)
            if now - ended_at < _JUST_BACK_S:
                answer(self._store, Event.ACCEPTED, now, self._config)  # the press may have been out of range
            record(self._store, None, Break(ended_at))
        elif isinstance(message, Outcome):
            remember(self._store, LastOutcome(message))
