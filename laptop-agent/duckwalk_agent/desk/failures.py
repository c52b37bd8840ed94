"""The part of a failed command's output that is worth keeping, and whether two failures are the same one."""

import re

from duckwalk.redaction import redact
from duckwalk.text import encoding_of, printable
from duckwalk_mind.language.clues import telling_line

EXCERPT_CHARACTERS = 3000
_LINE_CHARACTERS = 400
_LINES_AFTER = 12
_CHANGES_EACH_RUN = re.compile(r"0x[0-9a-f]+|\d+")


def excerpt(output: bytes) -> str:
    """Redacted: the most telling line, a few after it, and as many before it as fit."""
    text = redact(printable(output.decode(encoding_of(output), errors="replace")))
    lines = [line[:_LINE_CHARACTERS].rstrip() for line in text.splitlines() if line.strip()]
    telling = telling_line(lines)
    if telling is None:
        return ""
    kept = [lines[telling]]
    for line in lines[telling + 1 : telling + 1 + _LINES_AFTER]:
        if sum(map(len, kept)) < EXCERPT_CHARACTERS // 3:
            kept.append(line)
    for line in reversed(lines[:telling]):
        if len("\n".join([line, *kept])) > EXCERPT_CHARACTERS:
            break
        kept.insert(0, line)
    return "\n".join(kept)


def signature(output: str) -> str:
    """Equal for the same failure, whatever its line numbers, addresses and times."""
    lines = output.splitlines()
    telling = telling_line(lines)
    return "" if telling is None else _CHANGES_EACH_RUN.sub("#", lines[telling])
