"""Runs git without touching the repository: no lock is taken, and no hook or monitor runs."""

import os
import subprocess
import threading
from pathlib import Path

_TIMEOUT_S = 10
_SETTINGS = ("-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "core.bigFileThreshold=2m")
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
"""A git hook that runs us sets these, and they would point git away from the folder that we ask about."""


def git(folder: Path, *arguments: str, max_bytes: int = 60_000) -> bytes:
    """The start of its output. Empty if git is missing, or this is no repository."""
    environment = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
    try:
        process = subprocess.Popen(
            ["git", "--no-optional-locks", *_SETTINGS, *arguments],
            cwd=folder,
            env=environment | {"GIT_NO_LAZY_FETCH": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except OSError:
        return b""
    watchdog = threading.Timer(_TIMEOUT_S, process.kill)
    with process:
        watchdog.start()
        output = process.stdout.read(max_bytes) if process.stdout else b""
        watchdog.cancel()
        process.kill()
    return output


def git_line(folder: Path, *arguments: str) -> str:
    return os.fsdecode(git(folder, *arguments).removesuffix(b"\n"))


def git_names(folder: Path, *arguments: str, max_bytes: int = 1 << 20) -> list[str]:
    """The output of a command that was given `-z`."""
    return [os.fsdecode(name) for name in git(folder, *arguments, max_bytes=max_bytes).split(b"\0")[:-1]]
