"""Deletes a walk, or everything, here and on the duck."""

import sqlite3
from pathlib import Path

from msgspec import Struct

from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Breadcrumb, Forget, Nudge
from duckwalk.storage import transaction
from duckwalk_agent.memory import recall, remember
from duckwalk_agent.notices import take_from_prompt
from duckwalk_agent.walks.setting_off import end_handover
from duckwalk_agent.walks.store import StoredWalk


class Forgotten(Struct, frozen=True):
    """A walk that ended before this, and was still on the duck, is dropped when it comes home."""

    everything_at: float = 0


def is_forgotten(store: sqlite3.Connection, ended_at: float, now: float) -> bool:
    """A clock that has been put back must not make new walks look old."""
    return ended_at < recall(store, Forgotten).everything_at <= now


def forget_walk(store: sqlite3.Connection, state_folder: Path, stored: StoredWalk) -> int:
    """Gives the sequence number of the order to the duck, which may still have the walk if an ack was lost."""
    take_from_prompt(state_folder, "brief")
    with transaction(store):
        store.execute("DELETE FROM walks WHERE number = ?", (stored.number,))
        return Mailbox(store, "laptop").post(Forget(stored.walk.id))


def forget_everything(store: sqlite3.Connection, state_folder: Path, now: float) -> int:
    """The keys, the config and the link's counters stay, so the duck stays paired and no replay gets in."""
    for name in ("brief", "nudge"):
        take_from_prompt(state_folder, name)
    mailbox = Mailbox(store, "laptop")
    with transaction(store):
        for table in ("walks", "signals", "answers"):
            store.execute(f"DELETE FROM {table}")
        end_handover(store)
        mailbox.withdraw(Breadcrumb)
        mailbox.withdraw(Nudge)
        remember(store, Forgotten(now))
        return mailbox.post(Forget())
