"""A walk that you ask for. The messages go into the outbox, and the running agent sends them."""

import os
import sqlite3
import sys
import time
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Breadcrumb, Notice, Nudge
from duckwalk_agent.breadcrumb import make_breadcrumb, shown_name
from duckwalk_agent.desk.index import desk_root
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.link.reach import PATIENCE_S, duck_is_there, wait_for_delivery
from duckwalk_agent.notices import take_nudge_from_prompt
from duckwalk_agent.nudging.current import WalkAskedFor, answer, current_moment, current_project
from duckwalk_agent.nudging.policy import Event
from duckwalk_agent.projects.repository import project_here
from duckwalk_agent.signals.kinds import Activity
from duckwalk_agent.signals.store import latest_projects, record
from duckwalk_agent.storage.memory import recall, remember

_KNOWN_PROJECTS = 100
_HANDOVER_S = 3600
"""Time enough to find your shoes. A later walk is about something else."""


class Handover(Struct, frozen=True):
    """A conversation from the desk, which goes with every breadcrumb of its project until a walk comes home."""

    t: float = 0
    breadcrumb: Breadcrumb | None = None


def with_handover(store: sqlite3.Connection, breadcrumb: Breadcrumb, now: float) -> Breadcrumb:
    """The failure that was talked about goes too: it may have been piped in, and seen by nobody else."""
    desk = _handed_over(store, now)
    if desk is None or desk.repository != breadcrumb.repository:
        return breadcrumb
    return replace(
        breadcrumb,
        error=desk.error or breadcrumb.error,
        files=tuple(dict.fromkeys(desk.files + breadcrumb.files)),
        functions=tuple(dict.fromkeys(desk.functions + breadcrumb.functions)),
        identifiers=tuple(dict.fromkeys(desk.identifiers + breadcrumb.identifiers)),
        earlier=desk.earlier,
        seance=desk.seance,
    )


def breadcrumb_here(laptop: Laptop, now: float) -> Breadcrumb:
    """For a walk on this computer. A folder that git ignores is a project only to the desk, and so to its handover."""
    store, root = laptop.store, project_here()
    if (desk := _handed_over(store, now)) and desk.repository == shown_name((own := desk_root(None)).name):
        root = own
    return with_handover(store, make_breadcrumb(store, root, now, laptop.privacy), now)


def _handed_over(store: sqlite3.Connection, now: float) -> Breadcrumb | None:
    handover = recall(store, Handover)
    return handover.breadcrumb if abs(now - handover.t) <= _HANDOVER_S else None


def end_handover(store: sqlite3.Connection) -> None:
    remember(store, Handover())


def set_off(laptop: Laptop, root: Path, from_the_desk: Breadcrumb | None = None, notice: Notice = "") -> None:
    """With no duck in reach, this process becomes `duckwalk talk`."""
    if from_the_desk:
        remember(laptop.store, Handover(time.time(), from_the_desk))
    if call_duck(laptop, root, notice, is_project=bool(from_the_desk)):
        print(
            f"The duck has {'a mission for you' if notice else 'your place'}, and is buzzing. Press its button and go."
        )
        return
    print(f"No duck is in reach, so {'leave your notes' if notice else 'talk it through'} here.", flush=True)
    laptop.store.close()
    os.chdir(root)
    os.execv(sys.executable, [sys.executable, "-P", "-m", "duckwalk", "talk", *["--notice", notice] * bool(notice)])


def call_duck(laptop: Laptop, root: Path, notice: Notice = "", is_project: bool = False) -> bool:
    """True once the duck has the breadcrumb and the buzz."""
    store, now = laptop.store, time.time()
    answer(store, Event.ACCEPTED, now, laptop.config.agent)
    take_nudge_from_prompt(laptop.folders.state)
    if not duck_is_there(laptop):
        return False
    if not (is_project or (root / ".git").exists() or root in latest_projects(store, _KNOWN_PROJECTS)):
        root = current_project(store, now) or root
    if not laptop.privacy.excludes(root):
        # So that the press asks for this project too.
        record(store, root, Activity(now))
        remember(store, WalkAskedFor(now, os.fsencode(root)))
    mailbox = Mailbox(store, "laptop")
    posted = {mailbox.post(with_handover(store, make_breadcrumb(store, root, now, laptop.privacy), now))}
    nudge = Nudge("You asked for a walk.", round(current_moment(store, now).score, 2), notice=notice)
    return wait_for_delivery(laptop, posted | {mailbox.post(nudge, time.time() + PATIENCE_S)})
