"""The laptop's one SQLite file, which the agent and its commands share."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from duckwalk.errors import DuckWalkError
from duckwalk.link import mailbox
from duckwalk.settings.folders import Folders
from duckwalk.storage.damage.store import MendingStore
from duckwalk.storage.database import Shapes
from duckwalk_agent.desk.answering import cache as replies
from duckwalk_agent.desk.cases import store as cases
from duckwalk_agent.journal import history
from duckwalk_agent.journal.photos import store as photos
from duckwalk_agent.signals import store as signals
from duckwalk_agent.signals.kinds import Signal
from duckwalk_agent.storage import memory
from duckwalk_agent.stuck import personal
from duckwalk_agent.stuck.trouble import Features
from duckwalk_agent.walks import store as walks

_SHAPES: Shapes = {
    **mailbox.SHAPES,
    **walks.SHAPES,
    **history.SHAPES,
    **photos.SHAPES,
    "signals": {"body": Signal},
    "answers": {"features": Features},
    "memory": {"body": dict[str, Any]},
    "cases": {"body": cases.Case},
}


def open_laptop_store(folders: Folders, quickly: bool = False) -> MendingStore:
    parts = {"link": mailbox, "signals": signals, "answers": personal, "memory": memory, "walks": walks}
    parts |= {"replies": replies, "cases": cases, "history": history, "photos": photos}
    migrations = {name: part.MIGRATIONS for name, part in parts.items()}
    say = partial(print, "duckwalk:", file=sys.stderr)
    return MendingStore(folders.state / "laptop.db", migrations, _SHAPES, say, quickly)


@contextmanager
def store_for_a_command(folders: Folders) -> Iterator[MendingStore]:
    """A command's time must not grow with the journal, so it looks for damage only once it has met some."""
    with closing(open_laptop_store(folders, quickly=True)) as store:
        with store.mending():
            yield store
            return
        raise DuckWalkError("The command was cut short by damage to the store, which is now mended. Run it again.")
