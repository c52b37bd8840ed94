"""The laptop's one SQLite file, which the agent and its commands share."""

import sqlite3

from duckwalk.link import mailbox
from duckwalk.settings.folders import Folders
from duckwalk.storage import open_store
from duckwalk_agent import memory
from duckwalk_agent.desk.answering import cache as replies
from duckwalk_agent.desk.cases import store as cases
from duckwalk_agent.signals import store as signals
from duckwalk_agent.stuck import personal
from duckwalk_agent.walks import store as walks


def open_laptop_store(folders: Folders) -> sqlite3.Connection:
    parts = {"link": mailbox, "signals": signals, "answers": personal, "memory": memory, "walks": walks}
    parts |= {"replies": replies, "cases": cases}
    return open_store(folders.state / "laptop.db", {name: part.MIGRATIONS for name, part in parts.items()})
