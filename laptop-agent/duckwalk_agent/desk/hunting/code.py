"""The project's functions as the hunt sees them: their lines, and which of the others they call."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from duckwalk_agent.desk.index import Index
from duckwalk_agent.desk.index.source.symbols import Symbol

_TEST_FILE = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__)/|(?:^|[/_.-])(?:conf)?(?:tests?|spec)[_.]|[a-z]Tests?\.")
_TEST_NAME = re.compile(r"[tT]est(?:$|[_A-Z])")
_TEST_CALLBACK = re.compile(r"""\s*(?:it|test)(?:\.\w+)*(?:\(| )['"`](.*?)['"`](?:,| do)""")
_CONSTRUCTORS = ("__init__", "__post_init__", "constructor", "initialize", "new", "New")
_ATTRIBUTE = re.compile(r"\.([A-Za-z_]\w*)\b(?!\s?\()")
_PROPERTY = re.compile(r"@\S*property\b|^\s*get \w+\(", re.MULTILINE)
_FIELD_ONLY = re.compile(r"[^{]*?[{:]\s*(?:return )?&?[\w.#]+;?\s*\}?\s*")
_CALL = re.compile(r"(\.?)\b([A-Za-z_]\w*)\s?\(|<([A-Z]\w*)[\s/>]")
_STRING_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?:^|\s)(?:#|(?<![\w)\]] )//).*|^\s*/?\*.*""")
_KIN = re.compile(r"\.(?:([cm]?[jt]sx?)|([ch](?:pp|c|h|xx)?)|(java|kt))$")
"""Languages that call each other."""
_MAX_NAMESAKES = 200
_LOOSE_LINES = 8
"""Above a line that is in no function, as in a script."""


@dataclass(frozen=True)
class Function:
    """With no name, a stretch of lines that is in none."""

    file: str
    name: str
    line: int
    lines: tuple[str, ...]
    owner: str = ""

    @property
    def is_test(self) -> bool:
        is_inline = self.owner == "tests"  # as in Rust
        return bool(is_inline or _TEST_FILE.search(self.file) or self.test_name)

    @property
    def test_name(self) -> str:
        """What its runner calls it, where the code alone shows that."""
        title = _TEST_CALLBACK.match(heading := "".join(self.lines[:1]))
        return title[1] if title else self.name * bool(_TEST_NAME.match(self.name) or "@Test" in heading)

    @property
    def is_plumbing(self) -> bool:
        """A constructor, or a getter that only hands over a field. Tests call these on the way to what they test."""
        is_getter = len(self.lines) <= 3 and _FIELD_ONLY.fullmatch("\n".join(self.lines))
        return bool(is_getter) or self.name in (*_CONSTRUCTORS, self.owner)

    @property
    def numbered(self) -> list[tuple[int, str]]:
        """Its lines of code, without comments and docstrings, and with strings emptied."""
        text = re.sub(r'(?s)""".*?"""|/\*.*?\*/', lambda match: "\n" * match[0].count("\n"), "\n".join(self.lines))
        return [(number, code) for number, line in enumerate(text.split("\n"), self.line) if (code := bare(line))]

    @property
    def body(self) -> list[tuple[int, str]]:
        """The same, without its heading."""
        return self.numbered[bool(self.name) :]

    def holds(self, line: int) -> bool:
        return self.line <= line < self.line + len(self.lines)

    def statement(self, line: int) -> str:
        """The line, and as many more as close its brackets, short of a callback's body, on one line."""
        text = ""
        for one in self.lines[line - self.line :][:_LOOSE_LINES]:
            text = f"{text} {one.strip()}".strip() if not text.endswith("(") else text + one.strip()
            if bare(text).count("(") <= bare(text).count(")") or text.endswith(("=> {", ") {")):
                break
        return text


def bare(line: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda match: '""' * (match[0][0] in "\"'"), line).rstrip()


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


class Code:
    def __init__(self, index: Index) -> None:
        self.index, self.lengths = index, index.files()
        self.lines = cache(self._lines)

    def around(self, file: str, line: int, symbol: str = "") -> Function:
        """The innermost function that holds the line. `symbol` finds one from the comment above it."""
        functions = [one for one in self.index.symbols(file) if one.kind == "function"]
        inside = [one for one in functions if one.line <= line <= one.end_line]
        if found := inside[-1:] or [one for one in functions if one.full_name == symbol and one.line > line][:1]:
            return self._function(file, found[0])
        if callback := self._test_callback(file, line):
            return callback
        first = max(1, line - _LOOSE_LINES, *(one.end_line + 1 for one in functions if one.end_line < line))
        return Function(file, "", first, self.lines(file)[first - 1 : line + _LOOSE_LINES // 2])

    def in_file(self, file: str) -> list[Function]:
        return [self._function(file, one) for one in self.index.symbols(file) if one.kind == "function"]

    def named(self, name: str) -> list[Function]:
        """None if it is a name that every other file defines."""
        found = [(file, one) for file, one in self.index.definitions(name) if one.kind == "function"]
        return [self._function(file, one) for file, one in found] if len(found) <= _MAX_NAMESAKES else []

    def called(self, text: str, caller: Function) -> Iterator[Function]:
        """The project's own functions that this text calls, the outermost first. Tests and their aids are left out."""
        calls = dict.fromkeys((dot, name or tag) for dot, name, tag in _CALL.findall(text))
        meant = [(dot, self.named(name) or self._constructors(name)) for dot, name in calls]
        meant += [(".", self._properties(name)) for name in dict.fromkeys(_ATTRIBUTE.findall(text))]
        for dot, namesakes in meant:
            kin = [one for one in namesakes if not one.is_test and _kin(one.file) == _kin(caller.file)]
            nearest = max(kin, key=lambda one: self._nearness(one, caller), default=caller)
            # A method of the language's own may share its name with one of the project's.
            if nearest != caller and (self._nearness(nearest, caller) or (len(kin) == 1 and not dot)):
                yield nearest

    def _constructors(self, name: str) -> list[Function]:
        files = [file for file, one in self.index.definitions(name) if one.kind == "type"][:_MAX_NAMESAKES]
        return [one for file in files for one in self.in_file(file) if one.owner == name and one.name in _CONSTRUCTORS]

    def _properties(self, name: str) -> list[Function]:
        """Those that are called by being read."""
        return [
            one
            for one in self.named(name)
            if _PROPERTY.search("\n".join(self.lines(one.file)[max(0, one.line - 2) : one.line]))
        ]

    def _test_callback(self, file: str, line: int) -> Function | None:
        """`it("…", () => {` has no name to be indexed by, and ends where its indentation does."""
        lines = self.lines(file)
        start = next((at for at in reversed(range(min(line, len(lines)))) if _TEST_CALLBACK.match(lines[at])), None)
        if start is None:
            return None
        closing = (at for at in range(start + 1, len(lines)) if lines[at] and indent(lines[at]) <= indent(lines[start]))
        callback = Function(file, "", start + 1, lines[start : next(closing, len(lines)) + 1])
        return callback if callback.holds(line) else None

    def _nearness(self, function: Function, caller: Function) -> int:
        path = PurePosixPath(function.file)
        is_named = re.search(rf"\b{re.escape(path.stem)}\b", "\n".join(self.lines(caller.file)), re.IGNORECASE)
        return (
            4 * (function.file == caller.file) + 2 * bool(is_named) + (path.parent == PurePosixPath(caller.file).parent)
        )

    def _function(self, file: str, symbol: Symbol) -> Function:
        return Function(
            file, symbol.name, symbol.line, self.lines(file)[symbol.line - 1 : symbol.end_line], symbol.owner
        )

    def _lines(self, file: str) -> tuple[str, ...]:
        whole = self.index.excerpt(file, 1, self.lengths[file])
        return whole.lines if whole else ()


def _kin(file: str) -> int | str | None:
    return family.lastindex if (family := _KIN.search(file)) else PurePosixPath(file).suffix
