"""One thing that `setup` can do or undo, said in words before it is done."""

import os
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from duckwalk.text import printable

_TIMEOUT_S = 120


@dataclass(frozen=True)
class Step:
    question: str
    do: Callable[[], str]
    """Gives what the user should know afterwards."""


def failure_of(command: Sequence[str]) -> str:
    """Runs it. Empty if it worked."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_S, check=False)
    except OSError as error:
        return f"{command[0]}: {error.strerror}"
    except subprocess.TimeoutExpired:
        return f"{command[0]} did not answer"
    lines = printable(done.stderr.decode(errors="replace")).strip().split("\n")
    said = next((line for line in lines if "error" in line.lower()), lines[0]).strip(" .")
    return (said or f"{command[0]} failed") if done.returncode else ""


def content_of(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def write(path: Path, content: bytes) -> None:
    """Whole or not at all, through any link, and with the mode that it had."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists():
        target.open("ab").close()  # a read-only file is refused, though its folder would let it be replaced
    draft = target.with_name(f"{target.name}.duckwalk-part")
    try:
        draft.touch(mode=target.stat().st_mode & 0o777 if target.exists() else 0o644)
        draft.write_bytes(content)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def shown(path: Path) -> str:
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def xdg_config() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
