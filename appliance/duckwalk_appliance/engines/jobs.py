"""What the duck asks of its engine worker, and what comes back."""

from dataclasses import dataclass

from duckwalk.messages import Breadcrumb, Brief, Entry, Fact, Turn
from duckwalk.sound import Samples, Sound


@dataclass(frozen=True)
class LoadSenses:
    """Hearing and voice. There is no duck without them."""


@dataclass(frozen=True)
class LoadLanguage:
    """The language model. The walk can do without it."""


@dataclass(frozen=True)
class Rest:
    """Between walks: lets go of the models, or pages them out."""


@dataclass(frozen=True)
class Hear:
    samples: Samples
    breadcrumb: Breadcrumb | None


@dataclass(frozen=True)
class Talk:
    """A walk so far."""

    breadcrumb: Breadcrumb | None
    turns: tuple[Turn, ...]


@dataclass(frozen=True)
class Reply:
    talk: Talk
    tries: int


@dataclass(frozen=True)
class ReadAhead:
    talk: Talk


@dataclass(frozen=True)
class StandIn:
    talk: Talk


@dataclass(frozen=True)
class Draft:
    talk: Talk


@dataclass(frozen=True)
class Mission:
    kind: str
    facts: tuple[Fact, ...]
    last_missions: tuple[str, ...]
    seed: int


@dataclass(frozen=True)
class Note:
    """To be written up as an entry."""

    mission: str
    said: str
    walker: str
    with_model: bool = True


@dataclass(frozen=True)
class Recall:
    """Puts what the duck remembers into words."""

    facts: tuple[Fact, ...]


@dataclass(frozen=True)
class Say:
    """Its sound comes back in parts, ahead of its result."""

    text: str
    slowly: bool = False


@dataclass(frozen=True)
class Interrupt:
    """Gives up the job in hand. The worker sends it back in place of a result."""


@dataclass(frozen=True)
class Spent:
    """What a job used. It comes ahead of the result."""

    model: str
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Failed:
    cause: str
    """Fit for a log."""


Job = LoadSenses | LoadLanguage | Rest | Hear | Reply | ReadAhead | StandIn | Draft | Mission | Note | Recall | Say
Result = str | Turn | Brief | Entry | Failed | None
Answer = Result | Sound | Spent | Interrupt
