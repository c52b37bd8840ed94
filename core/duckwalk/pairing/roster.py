"""Which laptops a duck has after one more has paired with it."""

from collections.abc import Sequence

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import Keys

MAX_LAPTOPS = 4
"""Each costs the duck a connection, and its thread."""


def admitted(known: Sequence[Keys], laptop: Keys, is_only: bool) -> tuple[Keys, ...]:
    """It takes the place of the set with its name, and of one that was made on first use."""
    others = [keys for keys in known if keys.is_paired and keys.duck != laptop.duck and not is_only]
    if len(others) >= MAX_LAPTOPS:
        raise DuckWalkError(
            f"The duck already has {MAX_LAPTOPS} laptops. On one of them run `duckwalk unpair`, or pair with --only."
        )
    return (*others, laptop)
