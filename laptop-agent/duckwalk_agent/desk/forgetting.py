"""Erases what the desk duck keeps in the laptop's store. What it wrote in a project stays with that project."""

import sqlite3

from duckwalk_agent.desk.answering.cache import forget_replies
from duckwalk_agent.desk.cases.store import forget_cases
from duckwalk_agent.walks.setting_off import end_handover


def forget_desk(store: sqlite3.Connection) -> None:
    """For one walk's case alone, there is `forget_cases`."""
    forget_cases(store)
    forget_replies(store)
    end_handover(store)
