"""The score and the policy over the laptop's store. The agent and the commands that answer it both come here."""

import os
import sqlite3
from pathlib import Path

from msgspec import Struct

from duckwalk.settings.config import AgentConfig
from duckwalk.storage.database import transaction
from duckwalk_agent.nudging.moment import Moment, Scorer, moment_of
from duckwalk_agent.nudging.policy import Event, PolicyState, step
from duckwalk_agent.signals.store import latest_projects, recent
from duckwalk_agent.storage.memory import recall, remember
from duckwalk_agent.stuck.model import default_model
from duckwalk_agent.stuck.personal import Answer, Opinion, Personal, keep_answer
from duckwalk_agent.stuck.sitting import Sitting
from duckwalk_agent.stuck.trouble import Features, Trouble

_ANSWERABLE_S = 30 * 60
_LIVE_S = 10 * 60


class NudgedAbout(Struct, frozen=True):
    """The trouble behind the last nudge, for an answer that comes once it has passed."""

    t: float = 0
    began: float = 0
    features: Features = {}


class WalkAskedFor(Struct, frozen=True):
    """When, and in which project."""

    t: float = 0
    folder: bytes = b""


def scorer(store: sqlite3.Connection) -> Scorer:
    personal, opinion = recall(store, Personal), recall(store, Opinion)

    def score(trouble: Trouble) -> float:
        if personal.winner == "tabpfn" and opinion.t == trouble.last_failed_at and opinion.score is not None:
            return opinion.score
        return (personal.tuned or default_model()).score(trouble.features)

    return score


def current_moment(store: sqlite3.Connection, now: float, idle_s: float | None = None, busy: str = "") -> Moment:
    return moment_of(Sitting(recent(store, now)), now, scorer(store), idle_s, busy)


def current_project(store: sqlite3.Connection, now: float) -> Path | None:
    """Where something has just failed, unless you have since asked for a walk; or else where you worked last."""
    trouble, asked = current_moment(store, now).trouble, recall(store, WalkAskedFor)
    if trouble and now - trouble.last_failed_at <= _LIVE_S:
        return Path(os.fsdecode(asked.folder)) if trouble.last_failed_at < asked.t <= now else trouble.project
    return next(iter(latest_projects(store, 1)), None)


def answer(store: sqlite3.Connection, event: Event, now: float, config: AgentConfig, snooze_min: float = 0) -> bool:
    """Applies what you said or did about nudges. True if there was trouble for it to be a lesson about."""
    with transaction(store):
        moment, nudged = current_moment(store, now), recall(store, NudgedAbout)
        remember(store, step(recall(store, PolicyState), event, moment, config, snooze_min)[0])
        if event not in (Event.ACCEPTED, Event.NOT_STUCK):
            return False
        if not 0 <= now - nudged.t <= _ANSWERABLE_S:
            if moment.trouble is None:
                return False
            nudged = NudgedAbout(now, moment.trouble.began, moment.trouble.features)
        keep_answer(store, nudged.began, Answer(nudged.features, stuck=event == Event.ACCEPTED))
        return True
