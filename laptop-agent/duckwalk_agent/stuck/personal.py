"""The user's own answers, and which model they have shown to be best: the default, a tuned one, or TabPFN."""

import sqlite3
from typing import Literal

import msgspec
from msgspec import Struct

from duckwalk.storage.database import Migrations
from duckwalk_agent.stuck.model import Model
from duckwalk_agent.stuck.trouble import Features

MIGRATIONS: Migrations = [["CREATE TABLE answers (spell REAL PRIMARY KEY, features BLOB NOT NULL, stuck INTEGER)"]]
MAX_ANSWERS = 1000
"""As many as TabPFN takes on a CPU."""


class Answer(Struct, frozen=True):
    features: Features
    stuck: bool


class Personal(Struct, frozen=True):
    """The outcome of the last contest between the models."""

    answers: int = 0
    winner: Literal["default", "tuned", "tabpfn"] = "default"
    reason: str = "It has learnt nothing from your answers yet."
    tuned: Model | None = None


class Opinion(Struct, frozen=True):
    """TabPFN's score for the run that ended at `t`. None if it could not give one."""

    t: float = 0
    score: float | None = None


class Lesson(Struct, frozen=True):
    """What the learning process is sent. With a `question` it gives TabPFN's score; without, it holds the contest."""

    answers: list[Answer]
    weights: str
    question: Features | None = None


def keep_answer(store: sqlite3.Connection, spell_began: float, answer: Answer) -> None:
    """One for each spell: a change of mind replaces it."""
    row = (spell_began, msgspec.json.encode(answer.features), answer.stuck)
    store.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", row)
    store.execute(
        "DELETE FROM answers WHERE spell < (SELECT spell FROM answers ORDER BY spell DESC LIMIT 1 OFFSET ?)",
        (MAX_ANSWERS - 1,),
    )


def answer_rows(store: sqlite3.Connection) -> list[tuple[bytes, int]]:
    """Oldest first, as they are stored: enough to tell whether they have changed."""
    return store.execute("SELECT features, stuck FROM answers ORDER BY spell").fetchall()


def all_answers(store: sqlite3.Connection) -> list[Answer]:
    """Oldest first."""
    return [Answer(msgspec.json.decode(features, type=Features), bool(stuck)) for features, stuck in answer_rows(store)]
