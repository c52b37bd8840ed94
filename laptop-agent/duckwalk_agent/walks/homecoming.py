"""Finishes the brief of each walk that has come home, and shows it once."""

import sqlite3
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec

from duckwalk.messages import Brief
from duckwalk.reports import Report, Reporter
from duckwalk_agent.notices import leave_at_prompt, notify_desktop
from duckwalk_agent.presence.attendance import Attendance
from duckwalk_agent.programs import SideJob
from duckwalk_agent.walks.display import brief_json, brief_lines, brief_text
from duckwalk_agent.walks.final_brief import final_brief
from duckwalk_agent.walks.store import (
    keep_final_brief,
    latest_unshown,
    mark_shown,
    oldest_without_final_brief,
)


class Homecoming:
    def __init__(
        self,
        store: sqlite3.Connection,
        state_folder: Path,
        profile: str | None,
        report: Reporter,
        wake: Callable[[], object],
    ) -> None:
        self._store, self._folder, self._profile, self._report = store, state_folder, profile, report
        self._writing = SideJob(wake)
        self._has_news = self._may_owe_a_brief = True

    def start_brief(self) -> None:
        if self._writing.is_busy:
            return
        stored = oldest_without_final_brief(self._store)
        self._may_owe_a_brief = stored is not None
        if stored:
            self._writing.start(
                partial(final_brief, stored.walk, self._profile), partial(self._written, stored.walk.id)
            )

    def tick(self, attendance: Attendance) -> None:
        """The prompt's copy waits by itself. The desktop's would time out unseen, so it waits here."""
        self._writing.finish()
        if self._may_owe_a_brief:  # the next, or one that a full disk did not take
            self.start_brief()
        if self._has_news and attendance.is_present:
            self._has_news = False
            if stored := latest_unshown(self._store):
                mark_shown(self._store, stored.number)
                notify_desktop("Back from your walk", "\n".join(brief_lines(stored)))

    def _written(self, walk_id: str, written: tuple[Brief, str]) -> None:
        brief, trouble = written
        if (stored := keep_final_brief(self._store, walk_id, brief)) is None:
            return
        if trouble:
            self._report(Report("trouble", f"Keeping the duck's draft as the brief. {trouble}"))
        leave_at_prompt(self._folder, "brief", brief_text(stored))
        self._has_news = True
        content = msgspec.to_builtins(brief_json(stored)) | {"shown": brief_text(stored)}
        self._report(Report("brief", f"The brief is ready: duckwalk brief {stored.number}", content))
