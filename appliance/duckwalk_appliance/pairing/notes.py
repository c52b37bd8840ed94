"""What passes between the duck and the process that works its radios for it."""

from dataclasses import dataclass

from duckwalk.link.keys import Keys
from duckwalk.pairing.errands import JoinWifi, Outcome, PairHeadset


@dataclass(frozen=True)
class Pair:
    known: tuple[Keys, ...]


@dataclass(frozen=True)
class Prompt:
    """Something for the duck to say, and to say again if asked. It may be the code, so it is never logged."""

    text: str


@dataclass(frozen=True)
class CodeMatched:
    """The duck answers once its button is pressed."""


@dataclass(frozen=True)
class Admit:
    """The duck answers with why it refuses, or with an empty text."""

    keys: Keys
    is_only: bool


Job = Pair | JoinWifi | PairHeadset
Note = Prompt | CodeMatched | Admit | Outcome
"""An outcome is the last."""
