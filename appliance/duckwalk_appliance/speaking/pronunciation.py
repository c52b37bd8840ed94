"""The duck's set lines, and text put the way that a person would say it: `get_user_by_id()` is "get user by I D"."""

import re
import unicodedata
from pathlib import Path

from duckwalk.settings.wording import Wording
from duckwalk.text import printable

_REWRITES = (
    (r"\[([^\]\n]{1,200})\]\([^)\s]{1,500}\)", r"\1"),
    (r"\b\w+://", ""),
    (r"(?<![\w.@-])(?:[/~]?[\w.@-]+/|/)(?:[\w.@-]+/)*(?=[\w-]+\.[A-Za-z])", ""),  # a path's folders
    (r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|::|_", " "),
    (r"(?<=\w\w)\.(?=[A-Za-z])|(?:^|(?<= ))\.(?=[a-z])", " dot "),
    (r"(?<=[A-Za-z]):(?=\d)", " line "),
    (r"(?<=\w)/(?=\w)", " slash "),
)
_UNSAYABLE = re.compile(r"[^\w\s,.?!;:'’$-]|(?<!\w)-+(?!\d)")


def load_lines(config_folder: Path | None) -> Wording:
    return Wording(Path(__file__).parents[1] / "lines.toml", config_folder)


def pronounce(text: str, lines: Wording) -> str:
    text = printable(text)
    for pattern, spoken in _REWRITES:
        text = re.sub(pattern, spoken, text)
    text = re.sub(r"(?m)^\s*[>+#*]+ ", "", text)
    words = dict(entry.partition(" ")[::2] for entry in lines.all("spoken.words"))
    text = re.sub(r"[\w'’]+#?", lambda word: words.get(word[0].lower(), word[0]), text)
    for written, _, spoken in (entry.partition(" ") for entry in lines.all("spoken.symbols")):
        text = text.replace(written, f" {spoken} ")
    return re.sub(r" (?=[,.?!;:](?: |$))", "", " ".join(_UNSAYABLE.sub(_unsaid, text).split()))


def _unsaid(found: re.Match[str]) -> str:
    """`\\w` leaves out marks, which are the vowels of many scripts."""
    return found[0] if unicodedata.category(found[0][0]).startswith("M") else " "
