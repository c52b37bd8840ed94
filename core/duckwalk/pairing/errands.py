"""What a paired laptop can ask its duck to do about its own set-up. They travel sealed, like any message."""

from msgspec import Struct


class Unpair(Struct, frozen=True, tag="unpair"):
    id: str


class Outcome(Struct, frozen=True, tag="outcome"):
    """The duck's answer to the errand with this id."""

    id: str
    ok: bool
    line: str


Errand = Unpair | Outcome
