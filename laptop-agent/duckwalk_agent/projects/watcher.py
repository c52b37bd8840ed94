"""Watches one project for saves, on a thread of its own.

Each folder is watched by itself, and only those that git does not ignore, so `node_modules` costs nothing.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

import watchfiles
from msgspec.structs import replace

from duckwalk_agent.projects.git import git, git_names
from duckwalk_agent.projects.privacy import Privacy
from duckwalk_agent.projects.reflog import Reflog
from duckwalk_agent.projects.repository import MAX_FILE_BYTES, read_changes, read_text
from duckwalk_agent.projects.saves import Saves
from duckwalk_agent.signals.kinds import Edit
from duckwalk_agent.signals.recorder import safe
from duckwalk_agent.stuck.sitting import BULK_FILES

MAX_FOLDERS = 600
"""Times the number of projects, this is under half of the 8,192 inotify watches that the meanest kernel allows."""

_LOOSE_FOLDERS = 30
"""Without git, nothing says which folders are the work."""
_DEPENDENCIES = ("node_modules", "__pycache__", "venv", "target", "build", "dist", "vendor")
_SETTLE_MS = 250
_REVIEW_S = 300
"""How often a project with too many folders has its choice of them reviewed."""
_RETRY_S = 30


class Watcher:
    def __init__(self, root: Path, privacy: Privacy, edited: Callable[[Edit], object]) -> None:
        self.trouble = ""
        self.is_ready = False
        self._root, self._privacy, self._edited = root, privacy, edited
        self._has_git = os.path.lexists(root / ".git")
        self._saves = Saves(lambda name: git(root, "cat-file", "blob", f":0:{name}", max_bytes=MAX_FILE_BYTES))
        self._is_ignored = lru_cache(1000)(lambda name: bool(git(root, "check-ignore", "--", f"./{name}")))
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()

    def join(self) -> None:
        """Python cannot exit cleanly while a thread is inside watchfiles."""
        self._thread.join(2)

    def _run(self) -> None:
        reflog = Reflog(self._root)
        while not self._stopped.is_set():
            try:
                self._watch(reflog)
            except FileNotFoundError:  # the project, or a folder of it, has just gone
                self.is_ready = False
                self._stopped.wait(2)
            except (OSError, RuntimeError, ValueError) as error:
                self.is_ready = False
                self.trouble = f"Saves are not seen ({type(error).__name__}). Check the limit on inotify watches."
                self._stopped.wait(_RETRY_S)

    def _watch(self, reflog: Reflog) -> None:
        """Until the set of folders should change."""
        self._root.stat()
        folders, began = self._folders(), time.monotonic()
        batches = watchfiles.watch(
            *folders,
            watch_filter=None,
            step=_SETTLE_MS,
            stop_event=self._stopped,
            recursive=False,
            ignore_permission_denied=True,
            rust_timeout=1000,
            yield_on_timeout=True,
        )
        for batch in batches:
            self.trouble, self.is_ready = "", True
            paths = {Path(path) for _, path in batch}
            self._take([path for path in paths if path not in folders], reflog)
            if (watchfiles.Change.deleted, str(self._root)) in batch or any(
                path.name == ".gitignore" for path in paths
            ):
                self._is_ignored.cache_clear()
                return
            if len(folders) >= MAX_FOLDERS:
                if time.monotonic() - began > _REVIEW_S:
                    return
            elif any(change == watchfiles.Change.added and self._is_work_folder(Path(path)) for change, path in batch):
                return

    def _take(self, paths: Iterable[Path], reflog: Reflog) -> None:
        root, now = self._root, time.time()
        names = [str(path.relative_to(root)) for path in paths if path.is_relative_to(root) and path.is_file()]
        names = [name for name in names if name != ".git" and self._privacy.may_read(root, name)]
        if len(names) <= 3 * BULK_FILES:
            names = [name for name in names if self._saves.knows(name) or not self._is_ignored(name)]
        is_by_hand = len(names) <= BULK_FILES and not (names and reflog.has_just_moved(now))
        for name in names:
            if not (is_by_hand or self._saves.knows(name)) or (content := read_text(root / name)) is None:
                continue
            if not is_by_hand:
                self._saves.know(name, content)
            elif edit := self._saves.saved(now, name, content):
                self._edited(replace(edit, file=safe(name)))

    def _is_work_folder(self, path: Path) -> bool:
        if not path.is_dir() or path.is_symlink() or path.name == ".git" or self._privacy.excludes(path):
            return False
        if self._has_git:
            return path != self._root and not self._is_ignored(f"{path.relative_to(self._root)}/")
        return _may_be_work(path)

    def _folders(self) -> dict[Path, None]:
        """First where the uncommitted and the latest committed work is, then from the top down."""
        root = self._root
        changed = read_changes(root, self._privacy).files if self._has_git else ()
        for name in changed[:BULK_FILES]:
            if not self._saves.knows(name) and (content := read_text(root / name)) is not None:
                self._saves.know(name, content)
        lately = git_names(root, "log", "-30", "--no-renames", "--name-only", "--format=", "-z")[:2000]
        busy = [(root / name).parent for name in (*changed, *lately)]
        ignoring = ("ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
        ignored = {root / name for name in git_names(root, *ignoring)}
        limit = MAX_FOLDERS if self._has_git else _LOOSE_FOLDERS
        folders = dict.fromkeys([root, *(path for path in dict.fromkeys(busy) if path.is_dir())][: limit // 2])
        waiting = deque([root])
        while waiting and len(folders) < limit:
            for path in _subfolders(waiting.popleft()):
                is_work = path not in ignored if self._has_git else _may_be_work(path)
                if is_work and len(folders) < limit and not self._privacy.excludes(path):
                    folders[path] = None
                    waiting.append(path)
        # watchfiles takes only names that are valid Unicode.
        return {path: None for path in folders if path == root or str(path).isprintable()}


def _may_be_work(folder: Path) -> bool:
    return not folder.name.startswith(".") and folder.name not in _DEPENDENCIES


def _subfolders(folder: Path) -> list[Path]:
    """Another repository inside this one is a project of its own."""
    try:
        with os.scandir(folder) as entries:
            found = [Path(one) for one in entries if one.name != ".git" and one.is_dir(follow_symlinks=False)]
    except OSError:
        return []
    return sorted(path for path in found if not os.path.lexists(path / ".git"))
