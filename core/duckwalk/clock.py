"""Time on a machine that does not know the date."""

import secrets
import time
from functools import cache
from pathlib import Path

from duckwalk.messages import Instant


def this_instant() -> Instant:
    return Instant(_boot(), round(time.monotonic(), 3))


@cache
def _boot() -> str:
    """Linux names each boot, and its monotonic clock runs from there for every process. Elsewhere a run is a boot."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return secrets.token_hex(16)
