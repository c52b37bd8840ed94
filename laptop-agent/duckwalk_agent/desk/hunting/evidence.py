"""What there is to go on: the question, one failure, and what has changed since the last commit."""

import io
import re
from dataclasses import dataclass, field

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Breadcrumb
from duckwalk_agent.failures.excerpt import excerpt
from duckwalk_agent.signals.recorder import safe

MAX_QUESTION_CHARACTERS = 20_000
_DETAIL_CHARACTERS = 20_000
"""A longer failure is read from its excerpt, since redaction is slow."""
# How pytest, unittest, jest, go, cargo and TAP, then vitest, mocha, Maven and Gradle, begin each failed test.
_EACH_FAILURE = re.compile(
    r"^(?=_{3,} .* _{3,}$|(?:FAIL|ERROR): \w+ \(| *● (?!Console)|--- FAIL: |---- \S+ stdout ----|not ok \d"
    r"| FAIL +\S+ > |  \d+\) |.* <<< (?:FAILURE|ERROR)!$|\w+ > .* FAILED$)",
    re.MULTILINE,
)
_EACH_GO_TEST = re.compile(r"^=== RUN +\w+$", re.MULTILINE)
"""With -v, a test's output comes before the line that says that it failed."""
_SUMMARY = re.compile(r"^=+ (?:warnings summary|short test summary info|.*coverage.*) =+$", re.MULTILINE)
_SUCCESS = re.compile(r"\b\d+ pass(?:ed|ing)\b|^ok\s|^OK\b|BUILD SUCCESS", re.MULTILINE)
_TROUBLE = re.compile(r"(?i)(?<!\b0 )(?:fail(?:ed|ing|ures?)?|errors?|exception|warning|panic|not ok)\b(?!:? 0\b)")
_PLACE = re.compile(r"\w\.\w+(?::|\", line )\d")
_HUNK = re.compile(r"@@ \S+ \+(\d+)")
_NOT_CODE = re.compile(r"\s*(?:$|#(?![a-z\[])|//|/\*|\* )")


@dataclass(frozen=True)
class Failure:
    origin: str = ""
    """Such as "the piped output"."""
    excerpt: str = ""
    details: str = ""
    """As much as can be redacted quickly."""
    log: str = field(default="", repr=False)
    """Not redacted. It is only searched for the project's own paths."""
    command: str = ""

    @classmethod
    def first_in(cls, log: str, origin: str, command: str = "") -> "Failure":
        """One question is about one failure, and the first often explains the rest. A run that passed has none."""
        if not log.strip() or (_SUCCESS.search(log) and not _TROUBLE.search(log)):
            return cls()
        log = "\n".join(map(str.rstrip, log.split("\n")))
        accounts = [one for one in _EACH_GO_TEST.split(log)[1:] if "--- FAIL" in one] or _EACH_FAILURE.split(log)[1:]
        first = next((_SUMMARY.split(one)[0] for one in accounts if _PLACE.search(one)), log)
        short = excerpt(io.BytesIO(first.encode(errors="replace")))
        return cls(origin, short, safe(first) if len(first) <= _DETAIL_CHARACTERS else short, first, command)


@dataclass(frozen=True)
class Evidence:
    question: str
    """Redacted."""
    failure: Failure
    breadcrumb: Breadcrumb


def checked_question(typed: str) -> str:
    if len(typed) > MAX_QUESTION_CHARACTERS:
        raise DuckWalkError(f"That is over {MAX_QUESTION_CHARACTERS:,} characters. Pipe a long error in with --stdin.")
    return safe(typed).strip()


def changed_lines(diff: str) -> dict[str, list[int]]:
    """By file, as they are numbered now. What was only removed counts as a change to the line that follows it."""
    changed: dict[str, list[int]] = {}
    lines: list[int] = []
    number = 0
    for text in diff.split("\n"):
        if text.startswith("diff --git "):
            number = 0
        elif not number and text.startswith("+++ b/"):
            lines = changed.setdefault(text.removeprefix("+++ b/").rstrip("\t"), [])
        elif hunk := _HUNK.match(text):
            number = max(int(hunk[1]), 1)
        elif number:
            if text.startswith(("+", "-")) and not _NOT_CODE.match(text[1:]) and number not in lines[-1:]:
                lines.append(number)
            number += not text.startswith(("-", "\\"))
    return changed
