"""Looks at a git repository without touching it: no lock is taken, no hook runs, and no key file is opened."""

import os
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

_MAX_BYTES = 60_000
_TIMEOUT_S = 10
_NEVER_READ = (
    ".env .env.* *.env .envrc .netrc .npmrc .pypirc .pgpass .git-credentials *.pem *.key *.p12 *.pfx *.jks *.keystore "
    "id_rsa* id_dsa* id_ecdsa* id_ed25519* credentials credentials.json keys.json secrets.y*ml secrets.json "
    "secrets.toml *.tfvars *.tfstate"
)
_NOISE = "*.lock package-lock.json pnpm-lock.yaml go.sum *.min.js *.pyc"
_PATHS = ["--", ".", *(f":(exclude,glob,icase)**/{name}" for name in f"{_NEVER_READ} {_NOISE}".split())]


@dataclass(frozen=True)
class Changes:
    branch: str = ""
    files: tuple[str, ...] = ()
    diff: str = ""


def project_root(folder: Path) -> Path:
    """The top of the repository, or the folder itself if it is in none."""
    top = _git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n")
    return Path(os.fsdecode(top)) if top else folder.resolve()


def read_changes(root: Path) -> Changes:
    """What differs from the last commit, staged or not, with the latest saved file first. Not yet redacted."""
    commit = _text(_git(root, "rev-parse", "--quiet", "--verify", "--short", "HEAD")).strip()
    branch = _text(_git(root, "symbolic-ref", "--quiet", "--short", "HEAD")).strip() or (commit and f"commit {commit}")
    if not branch:
        return Changes()
    base = commit or _text(_git(root, "hash-object", "-t", "tree", os.devnull)).strip()
    # Unlike `git diff`, diff-index never refreshes the index.
    compare = ("diff-index", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")
    counts = _git(root, *compare, "--numstat", "-z", base, *_PATHS).split(b"\0")[:-1]
    new = _git(root, "ls-files", "--others", "--exclude-standard", "-z", *_PATHS).split(b"\0")[:-1]
    names = sorted([*(entry.split(b"\t", 2)[2] for entry in counts), *new], key=lambda name: -_saved_at(root, name))
    diff = _git(root, *compare, "--patch", base, *_PATHS)
    return Changes(branch, tuple(map(_text, names)), _text(diff[: diff.rfind(b"\n") + 1]))


def _saved_at(root: Path, name: bytes) -> float:
    try:
        return (root / os.fsdecode(name)).lstat().st_mtime
    except OSError:
        return 0


def _text(output: bytes) -> str:
    return output.decode(errors="replace")


def _git(folder: Path, *arguments: str) -> bytes:
    """The start of its output. Empty if git is missing, or this is no repository."""
    settings = ("-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "core.bigFileThreshold=2m")
    try:
        git = subprocess.Popen(
            ["git", "--no-optional-locks", *settings, *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except OSError:
        return b""
    watchdog = threading.Timer(_TIMEOUT_S, git.kill)
    with git:
        watchdog.start()
        output = git.stdout.read(_MAX_BYTES) if git.stdout else b""
        watchdog.cancel()
        git.kill()
    return output
