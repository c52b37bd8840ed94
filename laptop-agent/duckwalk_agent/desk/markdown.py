"""Text that stays text in a Markdown file."""

import re

from duckwalk.text import one_line

_CODE_OR_MARKUP = re.compile(r"(?<!`)(`[^`]+`)(?!`)|[\\`*\[\]<>#|~&]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|^\d+(?=[.)] )")


def inline(text: str) -> str:
    """On one line. What is in backticks stays code, and nothing else becomes a link, a tag, a heading or a list."""

    def escaped(match: re.Match[str]) -> str:
        return match[1] or (f"{match[0]}\\" if match[0].isdecimal() else f"\\{match[0]}")

    return _CODE_OR_MARKUP.sub(escaped, one_line(text))
