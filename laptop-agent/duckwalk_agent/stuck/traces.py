"""Signals from files: the lines that `duckwalk try stuck` reads, and two public sets of traces."""

import csv
import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from duckwalk.errors import DuckWalkError
from duckwalk.json_lines import read_lines
from duckwalk_agent.signals.commands import Commands
from duckwalk_agent.signals.kinds import Activity, Break, Checkout, Commit, Edit, Run, Signal, Undo
from duckwalk_agent.signals.recorder import Finished, as_run

_EXAMPLE = '{"t": 1700000000, "kind": "run", "ok": false, "command": "pytest", "output": "…"}'
_KINDS: dict[str, Callable[[float], Signal]] = {"commit": Commit, "break": Break, "activity": Activity}

Count = Annotated[int, Meta(ge=0, le=10**9)]


class Line(Struct, frozen=True):
    t: Annotated[float, Meta(ge=0, le=1e11)]
    kind: str
    ok: bool | None = None
    status: int | None = None
    command: str | None = None
    output: str | None = None
    file: str | None = None
    added: Count | None = None
    removed: Count | None = None

    def __post_init__(self) -> None:
        if self.name == "run" and self.ok is None and self.status is None:
            raise ValueError("a run needs `ok`")
        if self.name not in (known := ("run", "edit", "undo", "checkout", *_KINDS)):
            raise ValueError(f"`kind` should be one of {', '.join(known)}")

    @property
    def name(self) -> str:
        return self.kind.strip().lower()

    def signal(self, commands: Commands) -> Signal:
        match self.name:
            case "run":
                status = int(not self.ok) if self.status is None else self.status
                output = (self.output or "").encode(errors="replace")
                finished = Finished(self.t, (self.command or "").strip() or "tests", [status], "shell", output=output)
                return as_run(finished, commands) or Activity(self.t)
            case "edit":
                return Edit(self.t, self.file or "", self.added or 0, self.removed or 0)
            case "undo":
                return Undo(self.t, self.file or "")
            case "checkout":
                return Checkout(self.t, switched=True)
        return _KINDS[self.name](self.t)


def read_stretch(path: Path) -> list[Line]:
    """In order of time."""
    with path.open("rb") as file:
        return sorted(read_lines(file, Line, _EXAMPLE, f" of {path}"), key=lambda line: line.t)


def public_traces(folder: Path) -> dict[str, dict[str, list[Signal]]]:
    """For each set that is in the folder, each person's signals."""
    readers = {"cyber-dojo": ("runs.jsonl.gz", _cyber_dojo), "penn": ("events.csv.gz", _penn)}
    sets: dict[str, dict[str, list[Signal]]] = {}
    for name, (file, reader) in readers.items():
        if (path := folder / f"traces-{name}" / file).exists():
            people = sets[name] = defaultdict(list)
            try:
                with gzip.open(path, "rt", encoding="utf-8-sig", newline="") as lines:
                    for person, signal in reader(lines):
                        people[person].append(signal)
            except (ValueError, LookupError, TypeError, EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise DuckWalkError(f"{path} is not as docs/stuck.md describes: {error!r}. Fetch it again.") from None
    if "cyber-dojo" not in sets:
        raise DuckWalkError(f"{folder} has no traces-cyber-dojo/runs.jsonl.gz. docs/stuck.md says what goes there.")
    return sets


def _cyber_dojo(lines: Iterator[str]) -> Iterator[tuple[str, Signal]]:
    """It has the size of the change before each run, but no file names."""
    commands = Commands()
    for row in (json.loads(line) for line in lines if line.strip()):
        yield row["subject"], Edit(row["t"], "", row["lines_added"] or 0, row["lines_removed"] or 0)
        yield row["subject"], Line(row["t"], "run", row["colour"] == "green", output=row["output"]).signal(commands)


def _penn(lines: Iterator[str]) -> Iterator[tuple[str, Signal]]:
    """It has no output, so equal counts of errors stand for the same failure."""
    for row in csv.DictReader(lines):
        if row["ok"]:
            counts = " ".join(row[name] for name in ("compile_errors", "runtime_errors", "tests_failed"))
            yield row["subject"], Run(float(row["t"]), row["ok"] == "1", signature=counts, job=row["assignment"])
