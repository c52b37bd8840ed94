"""Watches a desk command's own process. A write inside the repository that does not come from the gate is stopped.

Python tells an audit hook of each file that is about to be opened, renamed or removed, by whatever library. The record
of a run is therefore of what the duck did, and an edit that someone else made meanwhile has no way into it.
"""

import errno
import fcntl
import os
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from duckwalk.errors import DuckWalkError
from duckwalk.settings.folders import Folders
from duckwalk.storage.database import Migrations, transaction
from duckwalk_agent.desk.gate import Gate, passing

STORE = "witness.db"
_MIGRATIONS: Migrations = [["CREATE TABLE runs (id INTEGER PRIMARY KEY, is_clean INTEGER, run BLOB)"]]
_KEPT_RUNS = 1000
"""Of the clean ones. Any other is kept for good."""
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# For each event, where among its arguments are the paths that it changes, each with its folder's descriptor.
_CHANGES: dict[str, tuple[tuple[int, int | None], ...]] = {
    "os.rename": ((0, 2), (1, 3)),
    "os.link": ((0, 2), (1, 3)),
    "os.symlink": ((1, 2),),
    "os.chown": ((0, 3),),
    "os.utime": ((0, 3),),
    **dict.fromkeys(("os.remove", "os.rmdir"), ((0, 1),)),
    **dict.fromkeys(("os.mkdir", "os.chmod"), ((0, 2),)),
    **dict.fromkeys(("open", "os.truncate", "os.setxattr", "os.removexattr", "os.chflags"), ((0, None),)),
    "sqlite3.connect": ((0, None),),
}
_STARTS = ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system")


class Run(Struct):
    command: str
    t: float
    through_gate: set[str] = set()
    stopped: set[str] = set()
    """Paths that something tried to write by another way."""
    programs: set[str] = set()


class _Watch(Struct):
    root: Path
    exempt: list[Path]
    run: Run


_watches: list[_Watch] = []
"""An audit hook cannot be taken away, so there is one, and it looks here."""


@contextmanager
def witnessed(root: Path, command: str) -> Iterator[None]:
    """Wrap the whole of a desk command in this. A run that never used the gate leaves no record, nor any other file."""
    _install()
    root, folders = root.resolve(), Folders.from_environment()
    # The project may be the home folder, or hold the environment that we run from.
    own = (folders.config, folders.state, folders.models, temporary_folder())
    watch = _Watch(root, [path for path in map(Path.resolve, own) if root in path.parents], Run(command, time.time()))
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    _watches.append(watch)
    try:
        yield
    finally:
        _watches.remove(watch)
        sys.dont_write_bytecode = writes_bytecode
        if watch.run.through_gate:
            with suppress(DuckWalkError):  # the command has met the same trouble, and says so itself
                _record(Gate(root), watch.run)


def temporary_folder() -> Path:
    """`tempfile.gettempdir` would write a file to find out."""
    return Path(os.environ.get("TMPDIR") or "/tmp")


def recorded_runs(gate: Gate) -> list[Run]:
    if not (store := gate.read_store(STORE, is_cache=True)):
        return []
    with closing(store):
        return [msgspec.json.decode(run, type=Run) for (run,) in store.execute("SELECT run FROM runs ORDER BY id")]


def _record(gate: Gate, run: Run) -> None:
    with closing(gate.open_store(STORE, {"witness": _MIGRATIONS}, is_cache=True)) as store, transaction(store):
        row = store.execute("INSERT INTO runs VALUES (NULL, ?, ?)", (not run.stopped, msgspec.json.encode(run)))
        store.execute("DELETE FROM runs WHERE is_clean AND id <= ? - ?", (row.lastrowid, _KEPT_RUNS))


@cache
def _install() -> None:
    sys.addaudithook(_notice)


def _notice(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watches or not (event in _CHANGES or event in _STARTS):
        return
    watch = _watches[-1]
    if event in _STARTS:
        watch.run.programs.add(_shown(Path(os.fsdecode(arguments[0]).partition(" -")[0]).name))
    elif name := passing.get():
        watch.run.through_gate.add(name)
    else:
        for path in _changed(event, arguments):
            is_ours = any(path.is_relative_to(own) or own.is_relative_to(path) for own in watch.exempt)
            if path.is_relative_to(watch.root) and not is_ours:
                watch.run.stopped.add(_shown(str(path.relative_to(watch.root))))
                raise PermissionError(errno.EPERM, "the duck may not write there", str(path))


def _changed(event: str, arguments: tuple[Any, ...]) -> Iterator[Path]:
    for at, folder_at in _CHANGES[event]:
        target = arguments[at]
        if event == "open" and (isinstance(target, int) or not arguments[2] & _WRITING):
            return
        name = _path_of(target) if isinstance(target, int) else os.fsdecode(target)
        if event == "sqlite3.connect":
            if name in ("", ":memory:") or name.endswith("?mode=ro"):
                return
            name = unquote(name.removeprefix("file:").partition("?")[0])
        folder = None if folder_at is None else arguments[folder_at]
        path = Path(_path_of(folder) if folder not in (None, -1) else "", name)
        if not (event == "os.mkdir" and os.path.lexists(path)):
            # Opening follows a link, and removing does not.
            yield from (Path(os.path.realpath(path)), Path(os.path.realpath(path.parent), path.name))


def _path_of(descriptor: int) -> str:
    if sys.platform == "darwin":
        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return os.path.realpath(f"/proc/self/fd/{descriptor}")


def _shown(name: str) -> str:
    return name.encode(errors="replace").decode()
