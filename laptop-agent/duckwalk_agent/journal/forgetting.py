"""Erases what the journal keeps. Its search index is only ever in memory, so that leaves nothing to erase."""

import sqlite3
from pathlib import Path

from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Amend
from duckwalk_agent.journal.history import forget_history
from duckwalk_agent.journal.photos.store import forget_photos


def forget_journal(store: sqlite3.Connection, state_folder: Path, walk_id: str | None = None) -> None:
    """Of that walk, or else everything. A correction that is still waiting for the duck holds the walk's words."""
    Mailbox(store, "laptop").withdraw(Amend, name=walk_id or "")
    forget_photos(store, state_folder, walk_id)
    if walk_id is None:
        forget_history(store)
