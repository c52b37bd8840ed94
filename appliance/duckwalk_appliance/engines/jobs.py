"""What the duck asks of its engine worker, and what comes back."""

from dataclasses import dataclass

from duckwalk.messages import Breadcrumb, Brief, Turn
from duckwalk.sound import Samples, Sound


@dataclass(frozen=True)
class LoadSenses:
    """Hearing and voice. There is no duck without them."""


@dataclass(frozen=True)
class LoadLanguage:
    """The language model. The walk can do without it."""


@dataclass(frozen=True)
class Hear:
    samples: Samples
    breadcrumb: Breadcrumb | None


@dataclass(frozen=True)
class Reply:
    breadcrumb: Breadcrumb | None
    turns: tuple[Turn, ...]


@dataclass(frozen=True)
class Draft:
    breadcrumb: Breadcrumb | None
    turns: tuple[Turn, ...]


@dataclass(frozen=True)
class Say:
    text: str


@dataclass(frozen=True)
class Failed:
    cause: str
    """Fit for a log."""


Job = LoadSenses | LoadLanguage | Hear | Reply | Draft | Say
Result = str | Turn | Brief | Sound | Failed | None
