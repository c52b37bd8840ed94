"""The signals. Their text is redacted, `t` is in Unix seconds, and a file is named from its project's root."""

from typing import Literal

from msgspec import Struct

Source = Literal["report", "editor", "shell", "run"]
"""Who saw a run, from the one that knows least about its command to the one that knows most."""


class _Signal(Struct, frozen=True, tag_field="kind", tag=str.lower, omit_defaults=True):
    t: float


class Run(_Signal, frozen=True):
    """A test, a build or a program ended."""

    ok: bool
    command: str = ""
    output: str = ""
    """The lines that explain its failure, if they could be had."""
    signature: str = ""
    job: str = ""
    """The same for `pytest -x` and `uv run pytest`, so that one passing ends the other's trouble."""
    duration_s: float = 0
    source: Source = "run"
    targets: tuple[str, ...] = ()
    """The files or tests that it named. With none, it ran them all."""


class Edit(_Signal, frozen=True):
    """A file was saved."""

    file: str = ""
    added: int = 0
    removed: int = 0
    line: int = 0
    undone: bool | None = None
    """Whether it took an earlier edit back. None if its contents were not seen."""


class Undo(_Signal, frozen=True):
    """A burst of undoing in the editor."""

    file: str = ""


class Diagnostics(_Signal, frozen=True):
    """The errors that the editor shows in a file, one a line. Empty once they are gone."""

    file: str
    output: str = ""


class Commit(_Signal, frozen=True):
    subject: str = ""


class Checkout(_Signal, frozen=True):
    """Git put other code in the folder."""

    what: str = ""
    switched: bool = False
    """To another branch or commit, which leaves the old trouble behind. A rebase does not."""


class Activity(_Signal, frozen=True):
    """Somebody is at the desk. With a file, they are typing there."""

    file: str = ""
    line: int = 0


class Break(_Signal, frozen=True):
    """You are back from a walk, a long absence or the laptop's sleep."""


Signal = Run | Edit | Undo | Diagnostics | Commit | Checkout | Activity | Break
