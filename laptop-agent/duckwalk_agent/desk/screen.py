"""The desk duck's terminal: at most 80 columns, colour only where it is wanted, and no control codes but its own."""

import os
import select
import shutil
import sys
import textwrap
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum

from tqdm import tqdm

from duckwalk.text import one_line

_COLUMNS = (40, 80)
_NOTICED_S = 0.7
"""Work that takes longer than this shows that it is going on."""
_PASTE_S = 0.03
"""Lines that come closer together than this were pasted, and are one turn."""


class Style(StrEnum):
    PLAIN = ""
    BOLD = "1"
    DIM = "2"
    STAMP = "31"
    DUCK = "1;33"
    PLACE = "36"


def width() -> int:
    least, most = _COLUMNS
    return max(least, min(shutil.get_terminal_size().columns, most))


def styled(text: str, style: Style) -> str:
    is_wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{style}m{text}\x1b[0m" if is_wanted and style else text


def wrapped(text: str, columns: int, indent: int = 0, hanging: int = 0) -> list[str]:
    first, rest = " " * indent, " " * (indent + hanging)
    return textwrap.wrap(one_line(text), columns, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)


def say(text: str, style: Style = Style.PLAIN, indent: int = 0, hanging: int = 0) -> None:
    for line in wrapped(text, width(), indent, hanging):
        print(styled(line, style))


def warn(text: str) -> None:
    print("\n".join(wrapped(text, width())), file=sys.stderr)


def read_turn() -> str | None:
    """None at the end of the input."""
    if not sys.stdin.isatty():
        line = sys.stdin.buffer.readline()
        return line.decode("utf-8-sig", errors="replace").strip() if line else None
    with suppress(ImportError):
        import readline  # noqa: F401 - it gives `input` editing and a history
    lines: list[str] = []
    with suppress(EOFError):
        lines.append(input("> "))
        while select.select([sys.stdin], [], [], _PASTE_S)[0]:
            lines.append(input())
    return "\n".join(lines).strip() if lines else None


@contextmanager
def busy(doing: str) -> Iterator[Callable[[int, int], None]]:
    """A clock on standard error, if that is a terminal. Work that can count may tell it how much is done, of what."""
    done = threading.Event()
    with tqdm(
        desc=one_line(doing), bar_format="{desc}  {elapsed}", delay=_NOTICED_S, leave=False, disable=None
    ) as clock:

        def tick() -> None:
            while not done.wait(_NOTICED_S):
                clock.update()

        ticking = threading.Thread(target=tick, daemon=True)
        ticking.start()
        try:
            yield lambda count, total: clock.set_description_str(f"{doing} {count:,} of {total:,}", refresh=False)
        finally:
            done.set()
            ticking.join()
