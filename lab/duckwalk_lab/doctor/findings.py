"""What a check finds, and how it is printed."""

import shutil
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum, auto

from duckwalk.cli import missing_extra

_HEAD_COLUMNS = 26


class Verdict(StrEnum):
    OK = auto()
    ABSENT = auto()
    """An optional part is not there."""
    UNCHECKED = auto()
    """It needs a person, or something that has failed."""
    WARNING = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    detail: str
    remedy: str = ""


def from_line(verdict: Verdict, line: str) -> Finding:
    """From a cause and then a remedy, as a DuckWalkError has them."""
    cause, stop, remedy = line.partition(". ")
    return Finding(verdict, cause + stop.strip(), remedy)


def failures(findings: Mapping[str, Finding]) -> list[str]:
    return [name for name, finding in findings.items() if finding.verdict is Verdict.FAILED]


def described(name: str, finding: Finding) -> str:
    verdict = finding.verdict.upper() if finding.verdict is Verdict.FAILED else finding.verdict
    width = max(40, shutil.get_terminal_size((120, 0)).columns - _HEAD_COLUMNS)
    texts = (finding.detail, finding.remedy)
    lines = [
        line for text in texts for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    ]
    return f"{verdict:<11}{name}".ljust(_HEAD_COLUMNS) + f"\n{' ' * _HEAD_COLUMNS}".join(lines)


def explained(error: Exception) -> str:
    """The cause and a remedy, for an error that nobody foresaw."""
    if isinstance(error, ModuleNotFoundError):
        with suppress(ModuleNotFoundError):
            return missing_extra(error)
    return f"{type(error).__name__}: {str(error).rstrip('.')}. Install DuckWalk again, and report this if it stays."
