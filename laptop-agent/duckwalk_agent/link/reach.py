"""A command's way to the duck: it posts to the outbox, and the running agent sends."""

import time
from collections.abc import Set

from duckwalk.link.mailbox import Mailbox
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.nudging.explanation import AgentView
from duckwalk_agent.shell.spool import agent_is_running
from duckwalk_agent.storage.memory import recall

PATIENCE_S = 8


def duck_is_there(laptop: Laptop) -> bool:
    return agent_is_running(laptop.folders.state) and recall(laptop.store, AgentView).duck_online


def wait_for_delivery(laptop: Laptop, sequences: Set[int]) -> bool:
    """Whether the duck acknowledged them all in time. One that expires meanwhile has not been delivered."""
    mailbox, began_at, deadline_s = Mailbox(laptop.store, "laptop"), time.time(), time.monotonic() + PATIENCE_S
    while sequences & set(mailbox.waiting(began_at)):
        if time.monotonic() > deadline_s:
            return False
        time.sleep(0.05)
    return True
