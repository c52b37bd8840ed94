"""The stores and the keys: whether they are whole, who can read them, and what waits in the outbox."""

import shlex
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Walk
from duckwalk.storage.damage.salvage import is_sound, set_aside
from duckwalk.storage.database import explained
from duckwalk_lab.doctor.findings import Finding, Verdict
from duckwalk_lab.doctor.visit import Visit

_OTHERS = 0o077


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """With no WAL there, even a reader would make one, and as the wrong user that locks the owner out."""
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with explained(path), closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as store:
        yield store


def store(visit: Visit) -> Finding:
    state = visit.engines.folders.state
    paths = sorted(state.glob("*.db"))
    for path in paths:
        with reading(path) as opened:
            if not is_sound(opened, []):
                program = "duck" if visit.end == "duck" else "agent"
                remedy = f"Restart the {program}, which saves what it can, and sets the damaged file aside."
                return Finding(Verdict.FAILED, f"{path} is damaged.", remedy)
    if aside := set_aside(state):
        remedy = f"Check the disk. Once nothing is missing, run: rm {shlex.join(map(str, aside))}"
        return Finding(Verdict.WARNING, "A store was damaged and has been mended. The old one holds content.", remedy)
    return Finding(Verdict.OK, f"Sound: {', '.join(path.name for path in paths)}." if paths else "There is none yet.")


def rights(visit: Visit) -> Finding:
    folders, config = visit.engines.folders, visit.config
    private = [folders.config / "keys.json", folders.config / "broker.pem", *sorted(folders.state.glob("*.db*"))]
    if config.link.password or config.link.duck_password or config.agent.ntfy_token or config.tracing.headers:
        private.append(folders.config / "config.toml")
    found = {path: path.stat() for path in private if path.is_file()}
    if loose := [path for path, facts in found.items() if facts.st_mode & _OTHERS]:
        detail = f"Other users may read or change {', '.join(path.name for path in loose)}."
        return Finding(Verdict.FAILED, detail, f"Run: chmod 600 {shlex.join(map(str, loose))}")
    for path, facts in found.items():
        if facts.st_uid != (owner := path.parent.stat().st_uid) and owner:
            remedy = f"Run: sudo chown {owner} {shlex.quote(str(path))}"
            return Finding(Verdict.FAILED, f"{path.name} does not belong to the owner of its folder.", remedy)
    return Finding(Verdict.OK, "Keys and stores are their owner's alone.")


def outbox(visit: Visit) -> Finding:
    waiting = walks = 0
    if (path := visit.engines.folders.state / f"{visit.end}.db").exists():
        try:
            with reading(path) as opened:
                mailbox = Mailbox(opened, visit.end)
                waiting, walks = len(mailbox.waiting(time.time())), mailbox.count(Walk)
        except DuckWalkError:
            return Finding(Verdict.UNCHECKED, "The store cannot be read.")
    if walks:
        remedy = "They go once the duck runs and reaches its laptop: see `broker`, and run `duckwalk doctor` there."
        return Finding(Verdict.WARNING, f"Walks that have not been delivered: {walks}.", remedy)
    return Finding(Verdict.OK, f"Messages that wait for the other end: {waiting}." if waiting else "It is empty.")
