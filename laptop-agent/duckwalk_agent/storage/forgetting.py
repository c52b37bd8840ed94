"""Deletes a walk, or everything, here and on the duck."""

import sqlite3
import time

from msgspec import Struct
from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Breadcrumb, Forget, Nudge
from duckwalk.storage.damage.salvage import remove_set_aside, set_aside
from duckwalk.storage.database import transaction, wipe_deleted
from duckwalk_agent.desk.cases.store import forget_cases
from duckwalk_agent.desk.forgetting import forget_desk
from duckwalk_agent.journal.forgetting import forget_journal
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.link.reach import duck_is_there, wait_for_delivery
from duckwalk_agent.notices import take_from_prompt, take_nudge_from_prompt
from duckwalk_agent.nudging.current import NudgedAbout, WalkAskedFor
from duckwalk_agent.nudging.policy import PolicyState
from duckwalk_agent.storage.memory import recall, remember
from duckwalk_agent.stuck.personal import Opinion, Personal
from duckwalk_agent.walks.dating import Forgotten
from duckwalk_agent.walks.store import StoredWalk


class Forgetting(Struct, frozen=True, omit_defaults=True):
    walks: int
    duck_told: bool
    """If not, the order waits in the outbox."""
    set_aside: tuple[str, ...] = ()
    """Damaged stores, which may still hold it."""


def forget_walk(laptop: Laptop, stored: StoredWalk) -> Forgetting:
    """The duck erased it on delivery, unless the acknowledgement was lost."""
    store = laptop.store
    with transaction(store):
        store.execute("DELETE FROM walks WHERE number = ?", (stored.number,))
        forget_cases(store, stored.walk.id)
        forget_journal(store, laptop.folders.state, stored.walk.id)
        order = Mailbox(store, "laptop").post(Forget(stored.walk.id))
    take_brief_back(laptop, stored.number)
    return _finish(laptop, 1, order)


def forget_everything(laptop: Laptop) -> Forgetting:
    """The keys, the config and the link's counters stay, so the duck stays paired and no replay gets in."""
    store, mailbox = laptop.store, Mailbox(laptop.store, "laptop")
    with transaction(store):
        walks = store.execute("DELETE FROM walks").rowcount
        _forget_the_desk(store)
        forget_journal(store, laptop.folders.state)
        mailbox.withdraw(Breadcrumb)
        mailbox.withdraw(Nudge)
        remember(store, Forgotten(time.time()))
        order = mailbox.post(Forget())
    take_from_prompt(laptop.folders.state, "brief")
    take_nudge_from_prompt(laptop.folders.state)
    remove_set_aside(laptop.folders.state)
    return _finish(laptop, walks, order)


def take_brief_back(laptop: Laptop, number: int) -> None:
    """From the prompt, unless a later walk's has taken its place."""
    if not laptop.store.execute("SELECT * FROM walks WHERE number > ? AND final IS NOT NULL", (number,)).fetchone():
        take_from_prompt(laptop.folders.state, "brief")


def wipe(store: sqlite3.Connection) -> None:
    if not wipe_deleted(store):
        raise DuckWalkError(
            "It is deleted, but another program is reading the store, so old copies are not yet wiped. "
            "Close that program: they go when the agent next starts."
        )


def _forget_the_desk(store: sqlite3.Connection) -> None:
    """All that was seen and learnt there. A snooze still holds."""
    store.execute("DELETE FROM signals")
    store.execute("DELETE FROM answers")
    forget_desk(store)
    for blank in (Personal(), Opinion(), NudgedAbout(), WalkAskedFor(), replace(recall(store, PolicyState), reason="")):
        remember(store, blank)


def _finish(laptop: Laptop, walks: int, order: int) -> Forgetting:
    duck_told = duck_is_there(laptop) and wait_for_delivery(laptop, {order})
    wipe(laptop.store)
    return Forgetting(walks, duck_told, tuple(map(str, set_aside(laptop.folders.state))))
