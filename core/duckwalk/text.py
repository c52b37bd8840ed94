"""Text as it really arrives: in any encoding, with terminal codes in it."""

import codecs
import re
from collections.abc import Iterator, Sequence

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z]|[@-_])")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def encoding_of(head: bytes) -> str:
    """The encoding that a file's first bytes announce."""
    return next((encoding for mark, encoding in _MARKS if head.startswith(mark)), "utf-8-sig")


def decode(saved: bytes) -> str:
    """A saved file's text, with Unix line ends. What is not Unicode is taken for Windows-1252."""
    try:
        text = saved.decode(encoding_of(saved))
    except UnicodeDecodeError:
        text = saved.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """What a terminal would leave on the screen: no colours, no control codes, only the last of a progress bar."""
    lines = _TERMINAL_CODE.sub("", text).split("\n")
    return _CONTROL.sub("", "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def typed_lines() -> Iterator[str]:
    """Standard input for a background thread. It is unbuffered, since Python cannot exit with a buffer's lock held."""
    with open(0, "rb", buffering=0, closefd=False) as keyboard:
        yield from map(decode, keyboard)


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) + 2 for column in zip(*table, strict=True)]
    return ["".join(map(str.ljust, row, widths)).rstrip() for row in table]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
