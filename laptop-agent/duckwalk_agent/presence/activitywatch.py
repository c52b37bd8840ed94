"""The time since the last input, from ActivityWatch's server on this computer."""

import json
import socket
import time
from datetime import datetime
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import quote

import platformdirs

from duckwalk_agent.deadline import hung_up_after

DEFAULT_PORT = 5600
_TIMEOUT_S = 1
_MAX_BYTES = 1_000_000
_STALE_S = 600
_NOT_AS_DOCUMENTED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


def activitywatch_port(configured: int | None) -> int:
    """0 for none. Unless one is set, it is looked for only where its data is."""
    if configured is not None:
        return configured
    return DEFAULT_PORT if platformdirs.user_data_path("activitywatch").is_dir() else 0


def idle_s(port: int) -> float | None:
    """An `afk` event begins at the last input, and a `not-afk` event ends at it."""
    try:
        buckets = {name: one for name, one in _get(port, "").items() if one["type"] == "afkstatus"}
        name = max(buckets, key=lambda name: buckets[name].get("hostname") == socket.gethostname())
        event = _get(port, f"{quote(name, safe='')}/events?limit=1")[0]
        began = datetime.fromisoformat(event["timestamp"]).timestamp()
        ended, now = began + float(event["duration"]), time.time()
        if not abs(now - ended) <= _STALE_S:
            return None  # its watcher has stopped, or the clock has jumped
        return max(0, now - (began if event["data"]["status"] == "afk" else ended))
    except (OSError, HTTPException, *_NOT_AS_DOCUMENTED):
        return None


def _get(port: int, path: str) -> Any:
    connection = HTTPConnection("127.0.0.1", port, timeout=_TIMEOUT_S)
    try:
        connection.connect()
        with hung_up_after(_TIMEOUT_S, connection.sock):
            connection.request("GET", f"/api/0/buckets/{path}")
            return json.loads(connection.getresponse().read(_MAX_BYTES))
    finally:
        connection.close()
