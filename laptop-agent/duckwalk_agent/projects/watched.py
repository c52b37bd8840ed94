"""The few projects that were worked in last, and what is watched in each."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from duckwalk_agent.projects.reflog import Reflog
from duckwalk_agent.projects.reports import Reports
from duckwalk_agent.projects.watcher import Watcher
from duckwalk_agent.signals.kinds import Edit
from duckwalk_agent.signals.recorder import Recorder
from duckwalk_agent.signals.store import latest_projects, record

MAX_PROJECTS = 6
_LOOK_S, _LOOK_AT_REST_S = 1, 15
_REST_AFTER_S = 300
"""With no save or command for this long, a project's git log and reports are looked at less often."""


class _Project:
    def __init__(self, root: Path, recorder: Recorder, edited: Callable[[Path, Edit], object], since: float) -> None:
        self.watcher = Watcher(root, recorder.privacy, partial(edited, root))
        self.reflog = Reflog(root)
        self.reports = Reports(root, recorder.privacy, since)
        self.used_at = self.looked_at = time.monotonic()


class Projects:
    def __init__(self, recorder: Recorder, edited: Callable[[Path, Edit], object]) -> None:
        """`edited` is called on other threads."""
        self._recorder, self._edited = recorder, edited
        self._projects: dict[Path, _Project] = {}
        for root in reversed(latest_projects(recorder.store, MAX_PROJECTS)):
            self.use(root)

    @property
    def watching(self) -> list[Path]:
        return [root for root, project in reversed(self._projects.items()) if project.watcher.is_ready]

    @property
    def trouble(self) -> str:
        return next(filter(None, (project.watcher.trouble for project in self._projects.values())), "")

    def use(self, root: Path, folder: Path | None = None, since: float | None = None) -> None:
        """Starts watching it if need be. Reports written `since` then are news."""
        if root in (Path.home(), root.parent) or not root.is_dir() or self._recorder.privacy.excludes(root):
            return
        project = self._projects.pop(root, None) or _Project(root, self._recorder, self._edited, since or time.time())
        self._projects[root] = project
        project.used_at = time.monotonic()
        if folder:
            project.reports.look_in(folder)
        if len(self._projects) > MAX_PROJECTS:
            self._projects.pop(next(iter(self._projects))).watcher.stop()

    def look(self, ended_in: Path | None = None) -> None:
        """At each project whose turn it is, and at the one in which a command has just ended."""
        now, clock = time.time(), time.monotonic()
        for root, project in self._projects.items():
            wait_s = _LOOK_S if clock - project.used_at < _REST_AFTER_S else _LOOK_AT_REST_S
            if root == ended_in or clock - project.looked_at >= wait_s:
                project.looked_at = clock
                for signal in project.reflog.news(now):
                    record(self._recorder.store, root, signal)
                if finished := project.reports.news(now, has_ended=root == ended_in):
                    self._recorder.command(root, finished)

    def close(self) -> None:
        for project in self._projects.values():
            project.watcher.stop()
        for project in self._projects.values():
            project.watcher.join()
