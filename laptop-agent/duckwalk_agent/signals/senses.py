"""Gathers the signals from the prompt, the projects and the editors, and writes them down on the agent's thread."""

import queue
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from duckwalk.reports import Report, Reporter
from duckwalk_agent.editors import endpoint
from duckwalk_agent.projects.watched import Projects
from duckwalk_agent.shell.spool import Spool, Typed
from duckwalk_agent.shell.tmux import pane_output
from duckwalk_agent.signals.kinds import Activity, Diagnostics, Edit, Signal, Undo
from duckwalk_agent.signals.recorder import Finished, Recorder, safe
from duckwalk_agent.signals.store import record

_MAX_WAITING = 200
_MAX_PROBLEMS = 5
_MESSAGE_CHARACTERS = 250


class Senses(ExitStack):
    def __init__(self, recorder: Recorder, state_folder: Path, report: Reporter, wake: Callable[[], object]) -> None:
        super().__init__()
        self._recorder, self._wake = recorder, wake
        self._waiting: queue.Queue[Callable[[], None]] = queue.Queue(_MAX_WAITING)
        self._trouble = ""
        self.projects = self.enter_context(closing(Projects(recorder, partial(self._later, self._saved))))
        try:
            self.enter_context(closing(endpoint.Endpoint(state_folder, partial(self._later, self._posted))))
        except OSError as error:
            self._trouble = f"Editors cannot reach the agent: {error.strerror or error}. Try a shorter DUCKWALK_HOME."
            report(Report("trouble", self._trouble))
        self._spool = self.enter_context(closing(Spool(state_folder)))

    @property
    def trouble(self) -> str:
        return self._trouble or self.projects.trouble

    def gather(self) -> None:
        for _ in range(self._waiting.qsize()):
            self._waiting.get()()
        for typed in self._spool.take():
            self._typed(typed)
        self.projects.look()

    def _later(self, handle: Callable[..., None], *arguments: object) -> bool:
        try:
            self._waiting.put_nowait(partial(handle, *arguments))
        except queue.Full:
            return False
        self._wake()
        return True

    def _saved(self, root: Path, edit: Edit) -> None:
        record(self._recorder.store, root, edit)
        self.projects.use(root)

    def _typed(self, typed: Typed) -> None:
        root = self._project_of(typed.folder, typed.command)
        outcome = self._recorder.commands.outcome(typed.command, typed.statuses)
        output = pane_output(typed) if root and outcome and outcome.status else b""
        finished = Finished(time.time(), typed.command, typed.statuses, "shell", typed.duration_s, output)
        self._ran(root, typed.folder, finished, is_work=outcome is not None)

    def _project_of(self, folder: Path, line: str = "") -> Path | None:
        return _real(folder) and self._recorder.project_of(folder, line)

    def _ran(self, root: Path | None, folder: Path, finished: Finished, is_work: bool) -> None:
        """A folder outside git is watched only once some work has run in it."""
        if root and (is_work or (root / ".git").exists()):
            self.projects.use(root, folder.resolve(), since=finished.t - finished.duration_s - 1)
            self.projects.look(ended_in=root if is_work else None)
        self._recorder.command(root, finished)

    def _posted(self, posted: endpoint.Posted) -> None:
        now, recorder = time.time(), self._recorder
        if isinstance(posted, endpoint.Run):
            output = (posted.output or "").encode(errors="replace")
            finished = Finished(now, posted.command, [posted.status], "editor", posted.duration_s, output)
            folder = Path(posted.folder)
            return self._ran(self._project_of(folder, posted.command), folder, finished, is_work=True)
        path = _real(Path(posted.file))
        root = path and self._project_of(path.parent)
        if path and root and recorder.privacy.may_read(root, name := str(path.relative_to(root))):
            record(recorder.store, root, _signal(posted, now, safe(name)))
            if not isinstance(posted, endpoint.Diagnostics):
                self.projects.use(root)
        elif not isinstance(posted, endpoint.Diagnostics):
            record(recorder.store, None, Activity(now))
        return None


def _real(path: Path) -> Path | None:
    """None for one that cannot be looked at: a loop of links, a name that is too long, another user's folder."""
    try:
        (real := path.resolve()).joinpath(".git").exists()
    except (OSError, RuntimeError):
        return None
    return real


def _signal(posted: endpoint.Typing | endpoint.Undo | endpoint.Diagnostics, now: float, file: str) -> Signal:
    match posted:
        case endpoint.Typing():
            return Activity(now, file, posted.line)
        case endpoint.Undo():
            return Undo(now, file)
    messages = [(one.line, " ".join(safe(one.message[:5000]).split())) for one in posted.errors[:_MAX_PROBLEMS]]
    return Diagnostics(
        now, file, "\n".join(f"{file}:{line}: error: {text[:_MESSAGE_CHARACTERS]}" for line, text in messages)
    )
