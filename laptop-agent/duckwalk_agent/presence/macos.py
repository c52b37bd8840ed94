"""Presence on macOS, from its own command-line tools. None of this has run on a Mac."""

import json
import re
from contextlib import suppress
from pathlib import Path

from duckwalk_agent.programs import output_of


def idle_s() -> float | None:
    found = re.search(r'"HIDIdleTime" = (\d+)', output_of("ioreg", "-r", "-c", "IOHIDSystem", "-d", "1"))
    return int(found[1]) / 1e9 if found else None


def is_locked() -> bool:
    root = output_of("ioreg", "-n", "Root", "-d", "1")
    return bool(re.search(r'"(?:IOConsoleLocked|CGSSessionScreenIsLocked)" ?= ?Yes', root))


def is_not_to_be_disturbed() -> bool:
    """A Focus that was turned on by hand. The file can be read only with Full Disk Access."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stores = json.loads((Path.home() / "Library/DoNotDisturb/DB/Assertions.json").read_bytes())["data"]
        return any(store.get("storeAssertionRecords") for store in stores)
    return False


def is_mic_in_use() -> bool:
    """Core Audio keeps the machine awake while it records, and says what for."""
    return bool(re.search(r"Resources:.*\baudio-in\b", output_of("pmset", "-g", "assertions")))


def is_screen_shared() -> bool:
    """By Screen Sharing or by Zoom, whose helper runs only then."""
    return bool(output_of("pgrep", "-x", "ScreensharingAgent|CptHost"))
