"""Code and questions as words. SQLite splits at punctuation and stems; camel case is split here."""

import re

_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")
_WORD = re.compile(r"[^\W_]+")


def spaced(text: str) -> str:
    """`parseHTTPHeader` is "parse HTTP Header"."""
    return _HUMP.sub(lambda hump: " " + hump[0], text)


def words_of(text: str) -> list[str]:
    return _WORD.findall(spaced(text).lower())


def symbol_key(name: str) -> str:
    """The same however the name is written: `page_count`, `pageCount` or "page count"."""
    return name.replace("_", "").replace(" ", "").lower()
