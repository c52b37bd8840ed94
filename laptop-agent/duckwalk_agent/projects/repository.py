"""Where a project's root is, and what has been changed in it."""

import os
import re
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from duckwalk_agent.projects.git import git, git_line, git_names
from duckwalk_agent.projects.privacy import Privacy

MAX_FILE_BYTES = 1_000_000
_COMPARED_FILES = 300
_PATCHED_FILES = 12
_PATCHED_LINES = 1000
"""A larger change was generated, and would crowd out the one that was written."""
_NEW_FILE_LINES = 80
# Unlike `git diff`, diff-index never refreshes the index.
_COMPARE = ("--literal-pathspecs", "diff-index", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")


@dataclass(frozen=True)
class Changes:
    branch: str = ""
    files: tuple[str, ...] = ()
    """The latest saved first."""
    diff: str = ""


def project_root(folder: Path) -> Path:
    """The top of the repository, worktree or submodule, or the folder itself if it is in none."""
    real = folder.resolve()
    return next((top for top in (real, *real.parents) if os.path.lexists(top / ".git")), real)


def read_changes(root: Path, privacy: Privacy) -> Changes:
    """What differs from the last commit, staged or not. Not yet redacted."""
    commit = git_line(root, "rev-parse", "--quiet", "--verify", "--short", "HEAD")
    branch = git_line(root, "symbolic-ref", "--quiet", "--short", "HEAD") or _rebased_branch(root)
    if not (branch or commit):
        return Changes()
    base = commit or git_line(root, "hash-object", "-t", "tree", os.devnull)
    with ThreadPoolExecutor(1) as beside:
        untracked = beside.submit(git_names, root, "ls-files", "--others", "--exclude-standard", "-z")
        # This goes by dates alone, so no file is opened before it is known to be one that may be.
        touched = git_names(root, *_COMPARE, "--name-only", "-z", base, "--")
    new = set(untracked.result())
    names = sorted((name for name in {*touched, *new} if privacy.may_read(root, name)), key=lambda n: _age(root, n))
    tracked = [name for name in names if name not in new][:_COMPARED_FILES]
    counts = git_names(root, *_COMPARE, "--numstat", "-z", base, "--", *tracked) if tracked else []
    sizes = {name: _lines(added) + _lines(removed) for added, removed, name in (row.split("\t", 2) for row in counts)}
    files = [name for name in names if name in new or name in sizes]
    shown = [name for name in files if sizes.get(name, 0) <= _PATCHED_LINES][:_PATCHED_FILES]
    patches = _patches(root, base, [name for name in shown if name not in new])
    diff = "".join(_new_file(root, name) if name in new else patches.get(name, "") for name in shown)
    return Changes(branch or f"commit {commit}", tuple(files), diff)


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
    return None if b"\0" in content[:8000] else content


def _rebased_branch(root: Path) -> str:
    name = git_line(root, "rev-parse", "--git-path", "rebase-merge/head-name")
    return ((name and read_text(root / name)) or b"").decode(errors="replace").strip().removeprefix("refs/heads/")


def _lines(count: str) -> int:
    return int(count) if count.isdecimal() else _PATCHED_LINES  # a binary file has none


def _patches(root: Path, base: str, names: list[str]) -> dict[str, str]:
    """Git gives them in the order of their names' bytes."""
    output = git(root, *_COMPARE, "--patch", base, "--", *names, max_bytes=400_000) if names else b""
    text = output[: output.rfind(b"\n") + 1].decode(errors="replace")
    return dict(zip(sorted(names, key=os.fsencode), re.split(r"(?m)^(?=diff --git )", text)[1:], strict=False))


def _new_file(root: Path, name: str) -> str:
    lines = (read_text(root / name) or b"").decode("utf-8-sig", errors="replace").splitlines()[:_NEW_FILE_LINES]
    head = f"diff --git a/{name} b/{name}\n--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{len(lines)} @@\n"
    return head + "".join(f"+{line}\n" for line in lines) if lines else ""


def _age(root: Path, name: str) -> tuple[float, str]:
    try:
        return -(root / name).lstat().st_mtime, name
    except OSError:
        return 0, name
