"""The one door by which a command and its output become a signal, and so the place where they are redacted."""

import io
import os
import re
import signal
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from duckwalk.redaction.rules import redact
from duckwalk.text import printable
from duckwalk_agent.failures.excerpt import excerpt, signature
from duckwalk_agent.projects.privacy import Privacy
from duckwalk_agent.projects.repository import project_root
from duckwalk_agent.signals.commands import Commands
from duckwalk_agent.signals.kinds import Activity, Run, Source
from duckwalk_agent.signals.store import record

_COMMAND_CHARACTERS = 1000
_SEARCHED_CHARACTERS = 20_000
_WORD = re.compile(r"""[^\s'"();&|=]+""")


@dataclass(frozen=True)
class Finished:
    """A command as its witness saw it. Nothing in it is redacted yet."""

    t: float
    line: str
    statuses: Sequence[int]
    source: Source
    duration_s: float = 0
    output: bytes = b""


def as_run(finished: Finished, commands: Commands) -> Run | None:
    """None if it says nothing about the work."""
    line = safe(finished.line[:_SEARCHED_CHARACTERS]).strip()
    outcome = commands.outcome(line, finished.statuses, finished.output, chosen=finished.source == "run")
    if outcome is None:
        return None
    output = finished.output
    if finished.source != "report" and 0 < outcome.status - 128 < signal.NSIG:
        output += f"\nfatal: {signal.strsignal(outcome.status - 128)}\n".encode()  # the command cannot say so itself
    text = excerpt(io.BytesIO(output)) if outcome.status else ""
    return Run(
        t=finished.t,
        ok=outcome.status == 0,
        command=line[:_COMMAND_CHARACTERS],
        output=text,
        signature=text and signature(text),
        job=outcome.job[:100],
        duration_s=finished.duration_s,
        source=finished.source,
        targets=outcome.targets,
    )


def safe(text: str) -> str:
    return redact(printable(text))


class Recorder:
    def __init__(self, store: sqlite3.Connection, commands: Commands, privacy: Privacy) -> None:
        self.store, self.commands, self.privacy = store, commands, privacy

    def project_of(self, folder: Path, line: str = "") -> Path | None:
        """None if the user has excluded it, or if the command reaches out of it into a folder that they have."""
        root = project_root(folder)
        words = [word for word in _WORD.findall(line[:_COMMAND_CHARACTERS]) if "/" in word]
        named = [Path(os.path.normpath(folder / re.sub("^~(?=/)", lambda _: str(Path.home()), word))) for word in words]
        outside = [path for path in named if not path.is_relative_to(root)]
        return None if self.privacy.excludes(folder.resolve(), root, *outside) else root

    def command(self, project: Path | None, finished: Finished) -> None:
        """An errand, and anything in an excluded folder, leaves only the fact that somebody was there."""
        run = as_run(finished, self.commands) if project else None
        if run or finished.source != "report":
            record(self.store, project if run else None, run or Activity(finished.t))
