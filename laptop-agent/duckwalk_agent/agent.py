"""The agent's loop: gather signals, judge them, keep the duck's breadcrumb fresh, and take walks in."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing, nullcontext
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import Keys
from duckwalk.link.link import Link
from duckwalk.link.mailbox import Mailbox
from duckwalk.link.mqtt import MqttTransport
from duckwalk.link.topics import Topics
from duckwalk.link.transport import Roads
from duckwalk.messages import Walk
from duckwalk.reports import Broadcast, Report, Reporter
from duckwalk_agent.bluetooth.radio import Radio
from duckwalk_agent.home_assistant.bridge import Bridge
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.link.exchange import Exchange
from duckwalk_agent.notices import Notices
from duckwalk_agent.nudging.explanation import AgentView
from duckwalk_agent.nudging.nudger import Nudger
from duckwalk_agent.presence.activitywatch import activitywatch_port
from duckwalk_agent.presence.attendance import Attendance, this_system
from duckwalk_agent.signals.commands import Commands
from duckwalk_agent.signals.recorder import Recorder, safe
from duckwalk_agent.signals.senses import Senses
from duckwalk_agent.signals.store import expire, newest_number, newest_work_number
from duckwalk_agent.storage.memory import remember
from duckwalk_agent.walks.homecoming import Homecoming
from duckwalk_agent.walks.traces import Traces

_TICK_S = 0.4
_AFTER_TROUBLE_S = 5


class Agent:
    def __init__(self, laptop: Laptop, keys: Keys, profile: str | None, log: Reporter) -> None:
        self._store = store = laptop.store
        self._folders = folders = laptop.folders
        config = laptop.config.agent
        self._recorder = Recorder(store, Commands(folders.config), laptop.privacy)
        self._report = report = Broadcast(log)
        store.say = lambda line: report(Report("trouble", line))
        self._wake = threading.Event()
        topics = Topics(keys.duck, "laptop")
        mqtt = MqttTransport(laptop.config.link, topics, keys)
        radio = Radio(keys, laptop.config.link, report, broker_reaches_duck=lambda: roads.reaches_by(mqtt))
        roads: Roads = Roads(topics, [mqtt, *radio.roads])
        self._link = link = Link(Mailbox(store, "laptop"), keys, topics, roads)
        self._bridge = Bridge(mqtt, link, laptop)
        self._traces = Traces(laptop.config.tracing, report)
        report.listeners += [self._bridge.follow, self._traces.follow]
        self._exchange = Exchange(laptop, link, self._traces, report, self._wake.set)
        port = activitywatch_port(config.activitywatch_port)
        self._attendance = Attendance(store, this_system(), port, radio.duck_is_near)
        notices = Notices(folders.state, config, report)
        self._nudger = Nudger(link, self._attendance, notices, config, folders, report, self._wake.set)
        self._homecoming = Homecoming(store, folders.state, profile, report, self._wake.set)
        self._judged_signal = self._work_signal = -1
        self._view: AgentView | None = None
        self._roots: tuple[Path, ...] = ()
        self._watching: tuple[str, ...] = ()

    def run(self, stopping: Callable[[], bool]) -> None:
        expire(self._store, time.time())
        with (
            Senses(self._recorder, self._folders.state, self._report, self._wake.set) as senses,
            closing(self._traces),
            closing(self._link),
        ):
            self._link.open(self._wake.set)
            self._homecoming.start_brief()
            self._report(Report("ready", "The agent is ready."))
            while not stopping():
                self._wake.clear()
                try:
                    with self._store.mending():
                        self._tick(senses)
                except (DuckWalkError, OSError, sqlite3.OperationalError) as error:
                    cause = error.strerror if isinstance(error, OSError) else error
                    self._report(Report("trouble", f"The agent skipped a step: {cause}"))
                    time.sleep(_AFTER_TROUBLE_S)
                self._wake.wait(_TICK_S)

    def _tick(self, senses: Senses) -> None:
        self._attendance.tick(time.time())
        senses.gather()
        news = self._exchange.poll()
        if news.changes:
            self._nudger.publish_score()
        if any(isinstance(message, Walk) for message in news.received):
            self._homecoming.start_brief()
        if has_news := (newest := newest_number(self._store)) != self._judged_signal:
            self._judged_signal = newest
            self._work_signal, project = newest_work_number(self._store)
            if project:
                senses.projects.use(project)  # `duckwalk run` writes straight to the store
        self._exchange.keep_breadcrumb_fresh(self._work_signal)
        with self._traces.laptop.timing("score") if has_news else nullcontext():
            has_nudged = self._nudger.tick(has_news)
        if has_nudged:
            self._exchange.send_breadcrumb()
        self._homecoming.tick(self._attendance)
        if (roots := tuple(senses.projects.watching)) != self._roots:
            self._roots, self._watching = roots, tuple(safe(os.fspath(root)) for root in roots)
        self._bridge.tick(time.time())
        self._show_view(senses)

    def _show_view(self, senses: Senses) -> None:
        link = self._link
        route = link.transport.route if link.peer_online else ""
        view = AgentView(link.peer_online, self._watching, self._nudger.busy, senses.trouble, route, dict(link.dropped))
        if view != self._view:
            remember(self._store, view)
            self._view = view
