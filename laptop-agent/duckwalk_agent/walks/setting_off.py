"""A walk that you ask for. The messages go into the outbox, and the running agent sends them."""

import time
from pathlib import Path

from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Nudge
from duckwalk_agent.breadcrumb import make_breadcrumb
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.memory import recall
from duckwalk_agent.nudging.desk import answer, current_moment, current_project
from duckwalk_agent.nudging.explanation import AgentView
from duckwalk_agent.nudging.policy import Event
from duckwalk_agent.shell.spool import agent_is_running
from duckwalk_agent.signals.kinds import Activity
from duckwalk_agent.signals.store import latest_projects, record

_PATIENCE_S = 8
_KNOWN_PROJECTS = 100


def call_duck(laptop: Laptop, root: Path) -> bool:
    """True once the duck has the breadcrumb and the buzz."""
    store, now = laptop.store, time.time()
    answer(store, Event.ACCEPTED, now, laptop.config.agent)
    if not (agent_is_running(laptop.folders.state) and recall(store, AgentView).duck_online):
        return False
    if not ((root / ".git").exists() or root in latest_projects(store, _KNOWN_PROJECTS)):
        root = current_project(store, now) or root
    if not laptop.privacy.excludes(root):
        record(store, root, Activity(now))  # so that the press asks for this project too
    mailbox = Mailbox(store, "laptop")
    posted = {mailbox.post(make_breadcrumb(store, root, now, laptop.privacy))}
    deadline = time.time() + _PATIENCE_S
    posted.add(mailbox.post(Nudge("You asked for a walk.", round(current_moment(store, now).score, 2)), deadline))
    while time.time() < deadline:
        if not posted & set(mailbox.waiting(now)):
            return True
        time.sleep(0.05)
    return False
