"""Runs that no prompt saw, from what they leave behind: JUnit XML, and pytest's cache."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from duckwalk_agent.projects.privacy import Privacy
from duckwalk_agent.projects.repository import read_text
from duckwalk_agent.signals.recorder import Finished

_PLACES = (
    ".",
    "reports",
    "test-reports",
    "test-results",
    "target/surefire-reports",
    "target/nextest/default",
    "build/test-results/test",
    "TestResults",
)
_TOP_LEVEL = re.compile(r"(?i).*(?:junit|test|report|result|rspec).*\.xml")
_PYTEST_CACHE = Path(".pytest_cache/v/cache")
_MAX_FOLDERS = 5
_MAX_REPORT_BYTES = 20_000_000
_MAX_FAILURES = 5
_SETTLE_S = 0.5
"""A report younger than this may be half written, and its run may have more to write."""


class Reports:
    def __init__(self, root: Path, privacy: Privacy, since: float) -> None:
        self._root, self._privacy, self._since = root, privacy, since
        self._folders = [root]

    def look_in(self, folder: Path) -> None:
        """A monorepo's tests run in one of its parts."""
        self._folders = list(dict.fromkeys([self._root, folder, *self._folders]))[:_MAX_FOLDERS]

    def news(self, now: float, has_ended: bool = False) -> Finished | None:
        """All that was written since the last look, as one run."""
        written = {path: at for path in self._candidates() if self._since < (at := _written_at(path)) <= now + 1}
        if not written or (not has_ended and now - max(written.values()) < _SETTLE_S):
            return None
        self._since = max(written.values())
        results = [failures for path in written if path.suffix and (failures := _junit_failures(path)) is not None]
        caches = {path.parent for path in written if not path.suffix}
        if not (results := results or [self._pytest_failures(cache) for cache in caches]):
            return None
        failures = [failure for result in results for failure in result][:_MAX_FAILURES]
        output = "\n".join(failures).encode(errors="replace")
        return Finished(self._since, "pytest" if caches else "tests", [bool(failures)], "report", output=output)

    def _candidates(self) -> Iterator[Path]:
        for folder in self._folders:
            yield folder / _PYTEST_CACHE / "nodeids"
            yield folder / _PYTEST_CACHE / "lastfailed"
            for place in _PLACES:
                for path in (folder / place).glob("*.xml"):
                    if (place != "." or _TOP_LEVEL.fullmatch(path.name)) and not self._privacy.excludes(path):
                        yield path

    def _pytest_failures(self, cache: Path) -> list[str]:
        """The cache has only the tests' names, and never forgets one that failed and was then deleted."""
        folder = cache.parents[2]
        try:
            tests = list(json.loads(read_text(cache / "lastfailed") or b"{}").keys())
        except (ValueError, AttributeError, RecursionError):
            return []
        failures = []
        for test in tests[::-1][:100]:
            file, _, name = test.partition("[")[0].partition("::")
            source = read_text(folder / file) if file.endswith(".py") and self._privacy.may_read(folder, file) else None
            if source is not None and re.search(rf"\b{re.escape(name.rpartition('::')[2])}\b".encode(), source):
                failures.append(f"FAILED {test}")
        return failures


def _written_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _junit_failures(path: Path) -> list[str] | None:
    """None if it is no test report."""
    failures, cases = [], 0
    try:
        if not path.is_file() or path.stat().st_size > _MAX_REPORT_BYTES:
            return None
        with path.open("rb") as file:
            for _, case in ElementTree.iterparse(file):
                if case.tag == "testcase":
                    cases += 1
                    for fault in (child for child in case if child.tag in ("failure", "error")):
                        message = fault.get("message", "").partition("\n")[0] or fault.get("type", "failed")
                        name = f"{case.get('classname') or 'tests'}::{case.get('name', '')}".replace(" ", "_")
                        failures.append(f"{(fault.text or '')[:4000]}\nFAILED {name} - {message}")
                    case.clear()
    except (OSError, ElementTree.ParseError, ValueError, LookupError):
        return None
    return failures[:_MAX_FAILURES] if cases else None
