"""The code that the duck speaks and you type."""

import re
import secrets
import unicodedata

from duckwalk.errors import DuckWalkError

DIGITS = 6
"""A stranger gets one guess in a million, and then still needs your press."""
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TYPED = {word: str(digit) for digit, word in enumerate(_WORDS)} | {"oh": "0", "o": "0", "and": "", "then": ""}


def new_code() -> str:
    return f"{secrets.randbelow(10**DIGITS):0{DIGITS}}"


def spoken(code: str) -> dict[str, str]:
    """Its `first` and `last` halves, as single digits, which a voice would otherwise read as one number."""
    words, half = [_WORDS[int(digit)] for digit in code], DIGITS // 2
    return {"first": ", ".join(words[:half]), "last": ", ".join(words[half:])}


def read_code(typed: str) -> str:
    """Digits or their names, with anything but letters between them. A refusal here does not use up the one try."""
    pieces = re.findall(r"[0-9]|[^\W0-9_]+", unicodedata.normalize("NFKC", typed).lower())
    code = "".join(_TYPED.get(piece, piece) for piece in pieces)
    if not re.fullmatch(f"[0-9]{{{DIGITS}}}", code):
        raise DuckWalkError(f"The code is {DIGITS} digits. Press the duck's button twice to hear it again.")
    return code
