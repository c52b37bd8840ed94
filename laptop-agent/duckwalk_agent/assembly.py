"""Puts the agent together, and again whenever its config is changed."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

from duckwalk.errors import DuckWalkError
from duckwalk.link.mailbox import Mailbox
from duckwalk.link.mqtt_link import mqtt_link
from duckwalk.reports import Report, Reporter
from duckwalk.settings.config import load_config
from duckwalk.storage import only_one
from duckwalk_agent.agent import Agent
from duckwalk_agent.broker import embedded_broker
from duckwalk_agent.installation.shell_hook import refresh_hooks
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.signals.commands import Commands
from duckwalk_agent.signals.recorder import Recorder


def run_agent(laptop: Laptop, profile: str | None, report: Reporter, stopping: Callable[[], bool]) -> None:
    folders, watch = laptop.folders, _ConfigWatch(laptop, report)
    with only_one("agent", folders.state):
        refresh_hooks(folders)
        while not stopping():
            laptop = replace(laptop, config=watch.config)
            config = laptop.config
            recorder = Recorder(laptop.store, Commands(folders.config), laptop.privacy)
            with nullcontext() if config.link.broker else embedded_broker(config.link.port):
                link = mqtt_link("laptop", Mailbox(laptop.store, "laptop"), folders.config, config.link)
                agent = Agent(link, recorder, config.agent, folders, profile, report)
                agent.run(lambda: stopping() or watch.has_changed())


class _ConfigWatch:
    """A folder that the user excludes must stop being watched at once."""

    def __init__(self, laptop: Laptop, report: Reporter) -> None:
        self.config = laptop.config
        self._folders, self._report = laptop.folders, report
        self._saved_at: int | None = None

    def has_changed(self) -> bool:
        try:
            saved_at = (self._folders.config / "config.toml").stat().st_mtime_ns
        except OSError:
            return False  # an editor may be in the middle of saving it
        if saved_at == self._saved_at:
            return False
        self._saved_at, before = saved_at, self.config
        try:
            self.config = load_config(self._folders)
        except (DuckWalkError, OSError) as error:
            self._report(Report("trouble", f"Keeping the old config. {error}"))
        return self.config != before
