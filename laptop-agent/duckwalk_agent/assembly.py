"""Puts the agent together, and again whenever its config or its keys are changed."""

import time
from collections.abc import Callable
from dataclasses import replace

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import FILE_NAME, load_keys
from duckwalk.reports import Report, Reporter
from duckwalk.settings.config import CONFIG_FILE, Config, load_config
from duckwalk.storage.database import only_one
from duckwalk_agent.agent import Agent
from duckwalk_agent.broker import embedded_broker
from duckwalk_agent.installation.shell_hook import refresh_hooks
from duckwalk_agent.laptop import Laptop

_GONE_S = 5
"""An editor may take the file away for a moment as it saves, and that must not lift what it excludes."""


def run_agent(laptop: Laptop, profile: str | None, report: Reporter, stopping: Callable[[], bool]) -> None:
    folders, watch = laptop.folders, ConfigWatch(laptop, report)
    with only_one("agent", folders.state):
        laptop.store.mend()
        refresh_hooks(folders)
        while not stopping():
            laptop = replace(laptop, config=watch.config)
            with embedded_broker(laptop.config.link, watch.keys, folders, report):
                Agent(laptop, watch.keys, profile, report).run(
                    lambda: stopping() or watch.has_changed(time.monotonic())
                )


class ConfigWatch:
    """A folder that the user excludes must stop being watched at once, and a parted duck be shut out."""

    def __init__(self, laptop: Laptop, report: Reporter) -> None:
        self.config, self.keys = laptop.config, load_keys(laptop.folders.config)
        self._folders, self._report = laptop.folders, report
        self._saved_at: dict[str, int] = {}
        self.seen_s = time.monotonic()

    def has_changed(self, now_s: float) -> bool:
        before = self.config, self.keys
        try:
            if self._was_saved(FILE_NAME):
                self.keys = load_keys(self._folders.config)
            if self._was_saved(CONFIG_FILE):
                self.config = load_config(self._folders)
            if (self._folders.config / CONFIG_FILE).exists():
                self.seen_s = now_s
            elif now_s - self.seen_s > _GONE_S:
                self.config, self._saved_at[CONFIG_FILE] = Config(), 0
        except (DuckWalkError, OSError) as error:
            self._report(Report("trouble", f"Keeping the old config. {error}"))
        return (self.config, self.keys) != before

    def _was_saved(self, name: str) -> bool:
        try:
            saved_at = (self._folders.config / name).stat().st_mtime_ns
        except OSError:
            return False
        before, self._saved_at[name] = self._saved_at.get(name), saved_at
        return saved_at != before
