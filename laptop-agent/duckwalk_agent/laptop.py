"""This laptop's folders, config and store, opened together for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from duckwalk.settings.config import Config, load_config
from duckwalk.settings.folders import Folders
from duckwalk.storage.damage.store import MendingStore
from duckwalk_agent.projects.privacy import Privacy
from duckwalk_agent.storage.store import store_for_a_command


@dataclass(frozen=True)
class Laptop:
    folders: Folders
    config: Config
    store: MendingStore

    @property
    def privacy(self) -> Privacy:
        return Privacy(self.config.agent.exclude)


@contextmanager
def this_laptop() -> Iterator[Laptop]:
    folders = Folders.from_environment()
    config = load_config(folders)
    with store_for_a_command(folders) as store:
        yield Laptop(folders, config, store)
