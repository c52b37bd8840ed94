"""Where a project's root is, and what has been changed in it."""

import os
import re
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.text import decode, encoding_of
from duckwalk_agent.projects.git import git, git_line, git_names
from duckwalk_agent.projects.privacy import Privacy

MAX_FILE_BYTES = 1_000_000
_COMPARED_FILES = 300
_PATCHED_FILES = 12
_PATCHED_LINES = 1000
"""A larger change was generated, and would crowd out the one that was written."""
_NEW_FILE_LINES = 80
_PLAINLY = ("--no-ext-diff", "--no-textconv", "--ignore-submodules=untracked")
_UNFINISHED = {"rebase-merge": "rebase", "rebase-apply": "rebase", "MERGE_HEAD": "merge", "BISECT_LOG": "bisection"}


@dataclass(frozen=True)
class Changes:
    branch: str = ""
    files: tuple[str, ...] = ()
    """The latest saved first."""
    diff: str = ""
    unfinished: str = ""
    """What git is in the middle of."""


def project_here() -> Path:
    try:
        return project_root(Path.cwd())
    except FileNotFoundError:
        raise DuckWalkError("The current folder has been deleted. Change to one that exists.") from None


def project_root(folder: Path) -> Path:
    """The top of the repository, worktree or submodule, or the folder itself if it is in none."""
    real = folder.resolve()
    return next((top for top in (real, *real.parents) if os.path.lexists(top / ".git")), real)


def read_changes(root: Path, privacy: Privacy) -> Changes:
    """What differs from the last commit, staged or not. Not yet redacted."""
    commit = git_line(root, "rev-parse", "--quiet", "--verify", "--short", "HEAD")
    git_folder = root / git_line(root, "rev-parse", "--git-dir")
    rebased = (read_text(git_folder / "rebase-merge" / "head-name") or b"").decode(errors="replace").strip()
    branch = git_line(root, "symbolic-ref", "--quiet", "--short", "HEAD") or rebased.removeprefix("refs/heads/")
    if not (branch or commit):
        return Changes()
    base = commit or git_line(root, "hash-object", "-t", "tree", os.devnull)
    with ThreadPoolExecutor(1) as beside:
        untracked = beside.submit(git_names, root, "ls-files", "--others", "--exclude-standard", "-z")
        # These go by dates and hashes alone, so no file is opened before it is known to be one that may be.
        touched = git_names(root, "diff-index", *_PLAINLY, "--name-only", "-z", base, "--")
        renames = git_names(
            root, "diff-index", "--cached", "-M100%", "--diff-filter=R", "--name-status", "-z", base, "--"
        )
    new, was_called = set(untracked.result()), dict(zip(renames[2::3], renames[1::3], strict=False))
    names = [name for name in {*touched, *new} - {*was_called.values()} if privacy.may_read(root, name)]
    names = [name for name in names if name not in was_called or privacy.may_read(root, was_called[name])]
    names.sort(key=lambda name: _age(root, name))
    tracked = [name for name in names if name not in new][:_COMPARED_FILES]
    counts = _compared(root, ("diff-index", "--numstat", "-z", base), tracked).split(b"\0")[:-1]
    rows = (os.fsdecode(row).split("\t", 2) for row in counts)
    sizes = {name: _lines(added) + _lines(removed) for added, removed, name in rows}
    files = [name for name in names if name in new or name in sizes]
    shown = [name for name in files if sizes.get(name, 0) <= _PATCHED_LINES][:_PATCHED_FILES]
    patches = _patches(root, ("diff-index", base), [name for name in shown if name not in {*new, *was_called}])
    patches |= _patches(root, ("diff-files",), [name for name in shown if name in was_called])
    diff = "".join(_new_file(root, name) if name in new else patches.get(name, "") for name in shown)
    unfinished = next((what for mark, what in _UNFINISHED.items() if (git_folder / mark).exists()), "")
    return Changes(branch or f"commit {commit}", tuple(files), diff, unfinished)


def read_text(path: Path) -> bytes | None:
    """None unless it is a plain text file of ordinary size. A link is not followed, since it may lead to a key."""
    try:
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            details = os.fstat(file.fileno())
            if not stat.S_ISREG(details.st_mode) or details.st_size > MAX_FILE_BYTES:
                return None
            content = file.read(MAX_FILE_BYTES)
    except OSError:
        return None
    if encoding_of(content) == "utf-16":
        content = decode(content).encode()
    return None if b"\0" in content[:8000] else content


def _lines(count: str) -> int:
    return int(count) if count.isdecimal() else _PATCHED_LINES  # a binary file has none


def _compared(root: Path, how: tuple[str, ...], names: list[str]) -> bytes:
    """Unlike `git diff`, diff-index and diff-files never refresh the index."""
    arguments = ("--literal-pathspecs", how[0], *_PLAINLY, *how[1:], "--", *names)
    return git(root, *arguments, max_bytes=400_000) if names else b""


def _patches(root: Path, how: tuple[str, ...], names: list[str]) -> dict[str, str]:
    output = _compared(root, (how[0], "--patch", "--irreversible-delete", *how[1:]), names)
    text = output[: output.rfind(b"\n") + 1].decode(errors="replace")
    patches = re.split(r"(?m)^(?=diff --git )", text)
    return {name: one for name in names for one in patches if one.startswith(f"diff --git a/{name} b/{name}\n")}


def _new_file(root: Path, name: str) -> str:
    lines = (read_text(root / name) or b"").decode("utf-8-sig", errors="replace").splitlines()[:_NEW_FILE_LINES]
    head = f"diff --git a/{name} b/{name}\n--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{len(lines)} @@\n"
    return head + "".join(f"+{line}\n" for line in lines) if lines else ""


def _age(root: Path, name: str) -> tuple[float, str]:
    try:
        return -(root / name).lstat().st_mtime, name
    except OSError:
        return 0, name
