"""The laptop's one SQLite file, which the agent and its commands share."""

import sqlite3

from duckwalk.link import mailbox
from duckwalk.settings.folders import Folders
from duckwalk.storage import open_store
from duckwalk_agent import walks
from duckwalk_agent.desk import runs


def open_laptop_store(folders: Folders) -> sqlite3.Connection:
    parts = {"link": mailbox.MIGRATIONS, "runs": runs.MIGRATIONS, "walks": walks.MIGRATIONS}
    return open_store(folders.state / "laptop.db", parts)
