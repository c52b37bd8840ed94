"""Which models a machine hears and thinks with."""

import os
from dataclasses import dataclass
from pathlib import Path

from duckwalk.settings.config import MindConfig

_GIB = 2**30
_MAX_THREADS = 4
"""These models are too small to gain from more."""


@dataclass(frozen=True)
class Profile:
    name: str
    hearing: str
    language: str
    context_tokens: int
    frugal: bool
    """Give memory back after each stage, at some cost in time, and do without echo cancelling."""
    voice: str = "duck-voice"
    noticing: str = "noticer-135m"
    """Reads the notes of notice walks, whatever `mind.model` says."""


PROFILES = {
    profile.name: profile
    for profile in (
        Profile("zero2", "moonshine-tiny", "phraser-135m", context_tokens=512, frugal=True),
        Profile("pi5", "moonshine-base", "phraser-360m", context_tokens=1024, frugal=False),
        Profile("laptop", "moonshine-base", "phraser-360m", context_tokens=2048, frugal=False),
    )
}


def choose_profile(config: MindConfig, asked: str | None = None) -> Profile:
    """The one asked for, or else the config's, or else the one that suits this machine."""
    if (name := asked or config.profile) != "auto":
        return PROFILES[name]
    board = Path("/proc/device-tree/model")
    memory_bytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return profile_for(board.read_text(errors="replace") if board.exists() else "", memory_bytes)


def profile_for(board: str, memory_bytes: int) -> Profile:
    if memory_bytes < 1.5 * _GIB:
        return PROFILES["zero2"]
    if "Raspberry Pi" in board:
        is_fifth = any(name in board for name in ("Pi 5", "Module 5"))
        return PROFILES["pi5" if is_fifth else "zero2"]
    return PROFILES["laptop"]


def engine_threads() -> int:
    """An engine's threads wait for each other by spinning, so on a busy machine fewer are much faster."""
    if (wanted := os.environ.get("DUCKWALK_THREADS", "").strip()).isdecimal() and int(wanted):
        return int(wanted)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_THREADS)
