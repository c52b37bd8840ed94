"""Everything that the duck and the laptop say to each other. A reader ignores fields that it does not know."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from duckwalk.pairing.errands import Errand

Source = Literal["model", "retry", "prepared"]
Notice = Literal["", "walk", "nature", "explore"]
"""The kind of a notice walk. Empty for a walk that talks a problem through."""
Seconds = Annotated[float, Meta(ge=-1e9, le=1e9)]
"""Thirty years either way, so that a sum of a few is still a date."""
SequenceNumber = Annotated[int, Meta(ge=0, le=2**53)]


class Breadcrumb(Struct, frozen=True, tag="breadcrumb"):
    """Where you were. Every field is already redacted."""

    note: str = ""
    repository: str = ""
    branch: str = ""
    files: tuple[str, ...] = ()
    diff: str = ""
    command: str = ""
    error: str = ""
    functions: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    """Names that the duck should listen for."""
    tried: tuple[str, ...] = ()
    """Runs, edits and commits, oldest first."""
    file: str = ""
    line: int = 0
    """Where you left off."""
    code: str = ""
    """The code around the failure."""
    earlier: tuple["Turn", ...] = ()
    """A conversation that began at the desk, and goes on outside."""
    seance: str = ""
    """The dead language whose voice the duck has taken."""


class Nudge(Struct, frozen=True, tag="nudge"):
    reason: str
    score: float
    gentle: bool = False
    """For a long sit, and not for trouble."""
    notice: Notice = ""
    """The notice walk that was asked for, if one was."""


class Turn(Struct, frozen=True):
    """You speak, the duck answers. The opening turn heard nothing, and an empty reply is silence."""

    heard: str
    reply: str = ""
    move: str = ""
    """Empty until the duck has answered."""
    source: Source = "prepared"
    acts: tuple[str, ...] = ()
    """What each sentence of `heard` does."""
    blocked: tuple[str, ...] = ()
    """Why the guard stopped each reply that it stopped."""
    fallback: str = ""
    """What went wrong, if the language model was not there to answer."""


class Claim(Struct, frozen=True):
    """One statement of a brief, and the walker's exact words that it rests on."""

    kind: str
    text: str
    quote: str
    correction: str = ""
    """A later sentence of the walker's that corrected some words of the quote."""


class Brief(Struct, frozen=True):
    text: str
    next_step: str | None = None
    claims: tuple[Claim, ...] = ()
    source: Literal["model", "retry", "plain"] = "plain"


def brief_fields(brief: Brief) -> dict[str, object]:
    """A brief as the commands print it."""
    quotes = [quote for claim in brief.claims for quote in (claim.quote, claim.correction) if quote]
    return asdict(brief) | {"quotes": quotes}


class WalkStarted(Struct, frozen=True, tag="walk_started"):
    """The button was pressed: the laptop answers with a fresh breadcrumb."""


class Later(Struct, frozen=True, tag="later"):
    """A double press, in answer to a nudge."""


class Fact(Struct, frozen=True):
    """A thing that was noticed and its place, both inside the walker's exact words."""

    text: str
    quote: str
    thing: str = ""
    place: str = ""


class Entry(Struct, frozen=True):
    """What one spoken note of a notice walk became."""

    said: str
    text: str
    facts: tuple[Fact, ...] = ()
    mission: str = ""
    done_quote: str = ""
    """The walker's words that show the mission was done, if any do."""
    source: Literal["model", "retry", "plain", "corrected"] = "plain"


class Amend(Struct, frozen=True, tag="amend"):
    """The user has corrected or deleted something. These are now all the entries of the walk with this id."""

    id: str
    entries: tuple[Entry, ...]


class Instant(Struct, frozen=True):
    """A moment on a duck, which does not know the date."""

    boot: str
    uptime_s: Seconds


class Hello(Struct, frozen=True, tag="hello"):
    """The duck's first word on meeting its laptop, which can then date the instants of that boot."""

    now: Instant
    release: str


class Forget(Struct, frozen=True, tag="forget"):
    id: str = ""
    """The walk to erase. With none, all that the duck has from this laptop."""


class Span(Struct, frozen=True):
    """A stage of a walk, for tracing. It holds names of ours and numbers, never content."""

    stage: str
    before_end_s: Seconds
    """When it began, counted back from the end of the walk."""
    took_s: Seconds
    facts: dict[str, str | Annotated[int, Meta(ge=0, le=2**53)]] = {}


class Walk(Struct, frozen=True, tag="walk"):
    id: str
    breadcrumb: Breadcrumb | None
    turns: tuple[Turn, ...]
    draft: Brief
    duration_s: Seconds
    ended: Instant | None = None
    spans: tuple[Span, ...] = ()
    notice: Notice = ""
    mission: str = ""
    entries: tuple[Entry, ...] = ()


class Ack(Struct, frozen=True, tag="ack"):
    """The message with this id is on the other end's disk."""

    sender: str
    sequence: SequenceNumber


Message = Breadcrumb | Nudge | WalkStarted | Later | Walk | Hello | Forget | Amend | Errand | Ack


class Score(Struct, frozen=True):
    """Readable at the broker, so it holds numbers only."""

    score: float
    version: int = 1
