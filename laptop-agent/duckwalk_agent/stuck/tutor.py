"""Runs the learning process in the agent's background: after each new answer, and for each score that TabPFN owes."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from duckwalk_agent.programs import SideJob, ask_module
from duckwalk_agent.storage.memory import recall, remember
from duckwalk_agent.stuck.personal import Lesson, Opinion, Personal, all_answers, answer_rows
from duckwalk_agent.stuck.trouble import Trouble

TABPFN_WEIGHTS = "tabpfn-v2-classifier-finetuned-zk73skhh.ckpt"
_MODULE = "duckwalk_agent.stuck.learning"
_CONTEST_S, _OPINION_S = 900, 120


class Tutor:
    def __init__(self, store: sqlite3.Connection, models_folder: Path, wake: Callable[[], object]) -> None:
        self._store, self._weights = store, str(models_folder / TABPFN_WEIGHTS)
        self._job = SideJob(wake)
        self._learnt_from: list[tuple[bytes, int]] = []

    def finish(self) -> bool:
        """Whether a result has come in."""
        return self._job.finish()

    def learn(self) -> None:
        if not self._job.is_busy and (rows := answer_rows(self._store)) != self._learnt_from:
            self._learnt_from, answers = rows, all_answers(self._store)
            failed = Personal(len(answers), reason="Learning from your answers crashed or hung.")
            self._job.start(
                lambda: ask_module(_MODULE, Lesson(answers, self._weights), Personal, _CONTEST_S),
                lambda personal: remember(self._store, personal or failed),
            )

    def owes_opinion(self, trouble: Trouble) -> bool:
        """If it does, it is being worked out."""
        if recall(self._store, Personal).winner != "tabpfn" or recall(self._store, Opinion).t == trouble.last_failed_at:
            return False
        if not self._job.is_busy:
            lesson = Lesson(all_answers(self._store), self._weights, trouble.features)
            self._job.start(
                lambda: ask_module(_MODULE, lesson, float, _OPINION_S),
                lambda score: remember(self._store, Opinion(trouble.last_failed_at, score)),
            )
        return True
