"""What the duck wrote in a project, by the witness's record, and what changed there by some other hand."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass

from duckwalk.errors import DuckWalkError
from duckwalk_agent.desk.gate import FOLDER, Gate, is_allowed
from duckwalk_agent.desk.index.store import STORE, changed_files
from duckwalk_agent.desk.verification.witness import recorded_runs
from duckwalk_agent.projects.privacy import Privacy


@dataclass(frozen=True)
class Verdict:
    runs: int
    since: float | None
    wrote: list[str]
    programs: list[str]
    violations: list[str]
    changed_by_others: list[str]
    """Since the duck last read them. No run of the duck's wrote to them."""


def judge(gate: Gate, privacy: Privacy) -> Verdict:
    """Writes nothing."""
    try:
        runs, changed = recorded_runs(gate), []
        if index := gate.read_store(STORE, is_cache=True):
            with closing(index):
                changed = changed_files(index, gate.root, privacy)
    except sqlite3.DatabaseError as error:
        raise DuckWalkError(f"The records in {gate.root / FOLDER} cannot be read: {error}. Move them aside.") from None
    wrote = {name for run in runs for name in run.through_gate}
    violations = {f"`{run.command}` tried to write {name}, and was stopped" for run in runs for name in run.stopped}
    violations |= {f"the gate let {name} through" for name in wrote if not is_allowed(name)}
    return Verdict(
        runs=len(runs),
        since=runs[0].t if runs else None,
        wrote=sorted({f"{FOLDER}/" if name.startswith(f"{FOLDER}/") else name for name in wrote}),
        programs=sorted({name for run in runs for name in run.programs}),
        violations=sorted(violations),
        changed_by_others=changed,
    )
