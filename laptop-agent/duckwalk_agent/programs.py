"""Asks other programs, and our own modules in a process of their own, without ever hanging on them."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import msgspec

_TIMEOUT_S = 2

Answer = TypeVar("Answer")


def output_of(*command: str, stdin: str = "") -> str:
    """Empty if the program is missing, fails or is slow."""
    try:
        done = subprocess.run(
            command,
            input=stdin.encode(),
            capture_output=True,
            timeout=_TIMEOUT_S,
            check=True,
            env=os.environ | {"LC_MESSAGES": "C", "LANGUAGE": "en"},
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace")


def ask_module(module: str, request: object, shape: type[Answer], timeout_s: float) -> Answer | None:
    """So the agent holds no model, and survives a crash in one. None if it crashed or hung."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", module],
            input=msgspec.json.encode(request),
            capture_output=True,
            timeout=timeout_s,
            check=True,
        )
        return msgspec.json.decode(done.stdout.splitlines()[-1], type=shape)
    except (OSError, subprocess.SubprocessError, msgspec.DecodeError, IndexError):
        return None


class SideJob:
    """One slow thing at a time, beside the agent's loop. Its result is handled on the loop's own thread."""

    def __init__(self, wake: Callable[[], object]) -> None:
        self.is_busy = False
        self._wake = wake
        self._ending: Callable[[], None] | None = None

    def start(self, work: Callable[[], Answer], done: Callable[[Answer], None]) -> None:
        def run() -> None:
            self._ending = partial(done, work())
            self._wake()

        self.is_busy = True
        threading.Thread(target=run, daemon=True).start()

    def finish(self) -> bool:
        if (ending := self._ending) is None:
            return False
        self._ending, self.is_busy = None, False
        ending()
        return True
