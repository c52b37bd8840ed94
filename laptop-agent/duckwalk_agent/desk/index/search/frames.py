"""The places that a traceback, a compiler or a test runner names, matched to the project's own files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

_PATH = r"(?<![\w.@+~/\\-])(?P<path>[\w.@+~/\\\[\]-]{1,400}\.[A-Za-z]\w{0,9})"
_LINE = r"""(?::|\(|:line |:\[| on line |["'”]?,? line )(?P<line>\d{1,7})\b"""
_FRAME = re.compile(rf"""["“](?P<quoted>[^"\n]{{1,400}})["”], line (?P<at>\d{{1,7}})|{_PATH}(?:{_LINE})?""")
_INNERMOST_LAST = re.compile(r"most recent call last|^E {3}|\.py\W{1,2} ?(?:line )?\d", re.MULTILINE)
"""Python prints the innermost frame last, and the cause first. Almost everything else does the opposite."""
_LIBRARIES = re.compile(r".*/(?:site-packages|dist-packages|node_modules|gems|pkg/mod|registry/src|lib/python[\d.]+)/")
_TESTS_SECTION = re.compile(r"^_{3,} .* _{3,}$", re.MULTILINE)
_CAUSES = re.compile(r"^(?:The above exception was the direct cause|Caused by: )", re.MULTILINE)
_NO_FRAME = re.compile(
    r"^\S+ [.s]+ *(?:\[ *\d+%\])?$|\bPASS(?:ED)?\b|^ok\s|^ *[✓✔]|^\S+ +\d+ +\d+ +\d+%|Warning: "
    r"|^ *(?:location: '|test at )"
)
"""What passed, coverage, warnings, and where node says that a test begins."""
_MAX_CHARACTERS = 100_000


class Frame(NamedTuple):
    file: str
    line: int
    """0 if none was given."""


def find_frames(text: str, root: Path, files: Iterable[str]) -> list[Frame]:
    """The first of `all_frames` in each file."""
    first: dict[str, Frame] = {}
    for frame in all_frames(text, root, files):
        first.setdefault(frame.file, frame)
    return list(first.values())


def all_frames(text: str, root: Path, files: Iterable[str]) -> list[Frame]:
    """The nearest to the failure first, and those with no line last. An error's cause comes before the error."""
    by_name = defaultdict(list)
    for file in files:
        by_name[file.rpartition("/")[2]].append(file)
    frames: list[Frame] = []
    for failure in _TESTS_SECTION.split(text[-_MAX_CHARACTERS:]):
        step = -1 if _INNERMOST_LAST.search(failure) else 1
        for stack in _CAUSES.split(failure)[::-step]:
            frames += [
                Frame(file, line)
                for path, line in _mentions(stack)
                if (file := _own_file(path, root, by_name.get(path.rpartition("/")[2], [])))
            ][::step]
    return sorted(dict.fromkeys(frames), key=lambda frame: not frame.line)


def mentioned_names(text: str) -> set[str]:
    """Of the files in it, without their folders."""
    return {path.rpartition("/")[2] for path, _ in _mentions(text[-_MAX_CHARACTERS:])}


def _mentions(text: str) -> Iterator[tuple[str, int]]:
    for line in text.split("\n"):
        if not _NO_FRAME.search(line):
            for match in _FRAME.finditer(line):
                path = (match["quoted"] or match["path"]).replace("\\", "/").lstrip("[")
                yield re.sub(r"^(?:\.\.?/)+", "", path), int(match["at"] or match["line"] or 0)


def _own_file(path: str, root: Path, namesakes: list[str]) -> str:
    """The path may be from another machine or another folder, so it is matched by its end."""
    if path.startswith(f"{root}/") and (inside := path.removeprefix(f"{root}/")) in namesakes:
        return inside
    if library := _LIBRARIES.match(f"/{path}"):
        # A library's utils.py is not ours, unless this project is that library.
        path = path[library.end() - 1 :]
        return next((file for file in namesakes if "/" in path and f"{root}/{file}".endswith(f"/{path}")), "")
    if ending := [file for file in namesakes if f"/{path}".endswith(f"/{file}")]:
        return max(ending, key=len)
    longer = [file for file in namesakes if file.endswith(f"/{path}")]
    return longer[0] if len(longer) == 1 else ""
