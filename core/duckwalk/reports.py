"""How a long-running program tells what it is doing.

A report's `line` is safe for a log: it never holds code or speech. Its `content` is only for a listener that the
user is watching, such as the demo's story.
"""

import sys
from collections.abc import Callable
from typing import Any

from msgspec import Struct


class Report(Struct, frozen=True):
    event: str
    line: str
    content: dict[str, Any] = {}  # noqa: RUF012 - msgspec copies an empty default


Reporter = Callable[[Report], None]


def log_line(report: Report) -> None:
    if report.line:
        print(report.line, file=sys.stderr)
