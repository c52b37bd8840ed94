"""What the mind takes from a breadcrumb: the failure's most telling line, and the names of what was touched."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from duckwalk.messages import Breadcrumb
from duckwalk.redaction.rules import redact
from duckwalk.text import printable
from duckwalk_mind.language.english import tidy, words

_HEADLINE_WORDS = 25
_HEADLINE_CHARACTERS = 160
_MAX_CHARACTERS = 60_000
_MAX_IDENTIFIERS = 200

# The first pattern that any line matches wins. Tools that print a stack end on the cause; compilers begin with it.
_TELLING = [
    (re.compile(pattern), pick)
    for pattern, pick in (
        (r"^(?:FAILED|ERROR) \S+.* - \S.*(?<!\.\.\.)$", 0),
        (r"^E +(?:\w*(?:Error|Exception)\b|assert )", 0),
        (r"^(?:Caused by: |Uncaught |Exception in thread \S+ )?[\w.$]*(?:Error|Exception)\b(?::| \[|$)", -1),
        (r"undefined reference|^assertion .*failed|panicked at .*: \S", 0),
        (r"^(?:panic|fatal error|fatal|error(?:\[\w+\])?): |: (?:fatal )?error\b|\berror [A-Z]+\d+|_test\.go:\d+: ", 0),
        (
            r"(?i)\bassert|\bexpected\b|panicked|segmentation|timed? ?out|undefined|cannot"
            r"|could not|unable to|not found|denied|refused",
            0,
        ),
        (r"(?i)\berror\b|\bfail|exception", 0),
        (r"\w", -1),
    )
]
# A line each for: pytest, unittest and go; cargo; jest, vitest, RSpec and mocha; Gradle, dotnet and Maven; the rest.
_TEST_NAME = re.compile(
    r"::(test\w+)(?![\w:])|^(?:--- )?(?:FAIL|ERROR): (\w+)(?= \(|$)|^_+ (?:\w+\.)?(test\w+)\S* _+$"
    r"|^test (?:\w+::)*(\w+) \.\.\. FAILED|^thread '(?:\w+::)+(\w+)'"
    r"|^ *(?:● (?!Console)|FAIL +\S+ > |\d+\) )(?:.+ [›>] )?(.{1,80}?):?$"
    r"|^\S+ > (.{1,80}?)(?:\(\))? FAILED$|^ *Failed (?:\w+\.)*(\w+) \[|^\[ERROR\] +\w+Test\.(\w+):"
    r"|\b(test_\w+|[tT]est[A-Z]\w+)\b(?!\.\w)",
    re.MULTILINE,
)
_COMPARED = re.compile(r"\s*(?:expected|received|actual|got|left|right): ", re.IGNORECASE)
_FOLDERS = re.compile(r"(?<![\w./\\-])(?:[A-Za-z]:|~)?[/\\]?(?:[\w.@-]+[/\\])+(?=[\w-]+\.[A-Za-z])")
_DEFINITION = re.compile(
    r"\b(?:def|fn|func|function|fun|sub)\s+(?:\([^)]{0,80}\)\s*)?(?:self\.)?(\w+)"
    r"|\b(?:const|let)\s+(\w+)\s*=\s*(?:async\s*)?\([^)]{0,200}\)\s*=>"
    r"|^\s*(?!(?:return|else|new|throw|await|yield|if|elif|while|for|assert|with|raise|case|not)\b)"
    r"(?:[\w<>\[\],*&:]+ ){1,6}[*&]?(\w+)\([^;]{0,200}\)[\w ]{0,40}\{?\s*$"
)
_IDENTIFIER = re.compile(r"\b(?:[A-Za-z]\w*_\w+|[A-Za-z][a-z\d]+[A-Z]\w*)\b")


@dataclass(frozen=True)
class Clues:
    headline: str = ""
    test: str = ""
    files: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    """Names that the walker may say, most telling first."""
    text: str = ""
    """All of the breadcrumb. It mends misheard words, and is never put in a prompt."""

    @property
    def touched(self) -> str:
        return ", ".join(self.files[:2] + self.functions[:2])

    @property
    def spoken_names(self) -> tuple[str, ...]:
        """For speech recognition to expect: `evictOldest` is "evict oldest"."""
        return tuple(" ".join(words(name)) for name in self.identifiers)


@lru_cache(maxsize=1)  # a walk asks again for every phrase and every reply
def read_clues(breadcrumb: Breadcrumb | None) -> Clues:
    if breadcrumb is None:
        return Clues()
    error = redact(printable(breadcrumb.error[-_MAX_CHARACTERS:]))
    diff = redact(printable(breadcrumb.diff[:_MAX_CHARACTERS]))
    headline = _headline(error)
    test = next((name for match in _TEST_NAME.finditer(f"{headline}\n{error}") for name in match.groups() if name), "")
    paths = breadcrumb.files or re.findall(r"^(?:\+\+\+ |diff --git \S+ )(?!/dev/null)(\S+)", diff, re.MULTILINE)
    files = tuple(dict.fromkeys(tidy(path).rpartition("/")[2] for path in paths))
    functions = tuple(map(tidy, breadcrumb.functions)) or _functions(diff)
    others = Counter(_IDENTIFIER.findall(f"{error}\n{diff}")).most_common(_MAX_IDENTIFIERS)
    names = [
        *functions,
        test,
        *_IDENTIFIER.findall(headline),
        *map(tidy, breadcrumb.identifiers),
        *(name for name, _ in others),
    ]
    identifiers = tuple(dict.fromkeys(name for name in names if 0 < len(name) <= 60))
    return Clues(headline, test, files, functions, identifiers, "\n".join([error, diff, *files]))


def _telling_line(lines: list[str]) -> int | None:
    """Which line of a command's output says most about its failure."""
    for pattern, pick in _TELLING:
        if matches := [index for index, line in enumerate(lines) if pattern.search(line.strip()[:1000])]:
            return matches[pick]
    return None


def _headline(error: str) -> str:
    lines = error.splitlines()
    if (index := _telling_line(lines)) is None:
        return ""
    values = [line.strip() for line in lines[index + 1 : index + 6] if _COMPARED.match(line)][:2]
    telling = re.sub(r"^E +| // .*", "", lines[index].strip()[:1000]).replace("‘", "'")
    line = tidy(_FOLDERS.sub("", ", ".join([telling, *values])[:1000]))
    short = " ".join(line.split()[:_HEADLINE_WORDS])
    return short if len(short) <= _HEADLINE_CHARACTERS else short[:_HEADLINE_CHARACTERS].rpartition(" ")[0]


def _functions(diff: str) -> tuple[str, ...]:
    """The function that each changed line is in: the last one defined above it, or named by its hunk."""
    changed: dict[str, None] = {}
    current = ""
    for line in diff.splitlines():
        if line.startswith(("+++", "---", "diff ")):
            current = ""
            continue
        code = line.rpartition("@@")[2] if line.startswith("@@") else line[1:] if line[:1] in "+- " else line
        if match := _DEFINITION.search(code[:300]):
            current = next(name for name in match.groups() if name)[:60]
        if current and line.startswith(("+", "-")) and code.strip():
            changed[current] = None
    return tuple(changed)
