"""The agent's loop: score each new run, keep the duck's breadcrumb fresh, take walks in, and finish their briefs."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import msgspec

from duckwalk.link.link import Link
from duckwalk.messages import Brief, Message, Nudge, Score, Walk, WalkStarted
from duckwalk.reports import Report, Reporter
from duckwalk.settings.config import AgentConfig
from duckwalk.storage import transaction
from duckwalk_agent.desk.breadcrumb import make_breadcrumb
from duckwalk_agent.desk.runs import failing_spell, last_nudge, newest_run, record_nudge
from duckwalk_agent.display import brief_json, brief_text
from duckwalk_agent.final_brief import final_brief
from duckwalk_agent.stuck import Stuck, assess, should_nudge
from duckwalk_agent.walks import find_walk, keep_final_brief, keep_walk, oldest_without_final_brief

NUDGE_LIFE_S = 120
"""A nudge that has not reached the duck by then is about a moment that has passed."""
_TICK_S = 0.5
_RESCORE_S = 60


class Agent:
    def __init__(self, link: Link, config: AgentConfig, profile: str | None, report: Reporter) -> None:
        self._link, self._config, self._profile, self._report = link, config, profile, report
        self._store = link.mailbox.store
        self._wake = threading.Event()
        self._writer = ThreadPoolExecutor(1)
        self._writing: tuple[str, Future[tuple[Brief, str]]] | None = None
        self._seen_run = newest_run(self._store)[0]
        self._scored_at = time.monotonic()

    def run(self, stopping: Callable[[], bool]) -> None:
        self._link.open(self._wake.set)
        self._send_breadcrumb()
        self._start_brief()
        self._report(Report("ready", "The agent is ready. Run your tests with: duckwalk run -- CMD"))
        with closing(self._link), self._writer:
            while not stopping():
                self._wake.clear()
                self._watch_desk()
                self._exchange()
                self._finish_brief()
                self._wake.wait(_TICK_S)

    def _watch_desk(self) -> None:
        number = newest_run(self._store)[0]
        if number != self._seen_run:
            self._seen_run = number
            stuck, now = self._publish_score(), time.time()
            self._report(Report("scored", f"Stuck score {stuck.score:.2f}.", {"score": stuck.score}))
            self._send_breadcrumb()
            if should_nudge(stuck, last_nudge(self._store), now, self._config):
                with transaction(self._store):
                    record_nudge(self._store, now)
                    self._link.mailbox.post(Nudge(stuck.reason, stuck.score), expires_at=now + NUDGE_LIFE_S)
                self._report(Report("nudged", stuck.reason))
        elif time.monotonic() - self._scored_at >= _RESCORE_S:
            self._publish_score()

    def _publish_score(self) -> Stuck:
        stuck = assess(failing_spell(self._store, newest_run(self._store)[1]), time.time())
        self._link.transport.publish(self._link.topics.score, msgspec.json.encode(Score(stuck.score)), retain=True)
        self._scored_at = time.monotonic()
        return stuck

    def _send_breadcrumb(self) -> None:
        """From wherever a command last ran."""
        if folder := newest_run(self._store)[1]:
            breadcrumb = make_breadcrumb(self._store, Path(os.fsdecode(folder)), time.time())
            self._link.mailbox.post(breadcrumb)
            self._report(Report("breadcrumb", "", msgspec.to_builtins(breadcrumb)))

    def _exchange(self) -> None:
        news = self._link.poll(time.monotonic(), self._keep)
        for change in news.changes:
            self._report(change)
            self._publish_score()
        for message in news.received:
            if isinstance(message, WalkStarted):
                self._send_breadcrumb()
                self._wake.set()
            elif isinstance(message, Walk):
                self._report(Report("received", f"Walk {message.id} has come home.", {"id": message.id}))
                self._start_brief()

    def _keep(self, message: Message) -> None:
        if isinstance(message, Walk):
            keep_walk(self._store, message, time.time())

    def _start_brief(self) -> None:
        if self._writing is None and (stored := oldest_without_final_brief(self._store)):
            future = self._writer.submit(final_brief, stored.walk, self._profile)
            future.add_done_callback(lambda _: self._wake.set())
            self._writing = stored.walk.id, future

    def _finish_brief(self) -> None:
        if self._writing is None or not self._writing[1].done():
            return
        (walk_id, future), self._writing = self._writing, None
        brief, trouble = future.result()
        keep_final_brief(self._store, walk_id, brief)
        if trouble:
            self._report(Report("trouble", f"Keeping the duck's draft as the brief. {trouble}"))
        stored = find_walk(self._store, walk_id)
        content = msgspec.to_builtins(brief_json(stored)) | {"shown": brief_text(stored)}
        self._report(Report("brief", f"The brief is ready: duckwalk brief {stored.number}", content))
        self._start_brief()
