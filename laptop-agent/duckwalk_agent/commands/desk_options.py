"""The options that the desk duck's commands share."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from duckwalk.commands.options import add_json
from duckwalk.errors import DuckWalkError

if TYPE_CHECKING:
    from duckwalk_agent.desk.hunting.evidence import Failure


def add_folder(parser: ArgumentParser) -> None:
    parser.add_argument("-C", dest="folder", type=Path, metavar="DIR", help="work on the project that DIR is in")


def add_evidence(parser: ArgumentParser) -> None:
    """What `ask` and `compare` both take."""
    parser.add_argument("question", nargs="*", help="in your own words")
    parser.add_argument("--stdin", action="store_true", help="read a failing run's output from a pipe")
    parser.add_argument("--image", type=Path, metavar="FILE", help="read an error from a screenshot")
    parser.add_argument(
        "--depth", type=int, choices=(1, 2, 3), default=2, help="30, 80 or 150 lines of each file (default: 2)"
    )
    parser.add_argument("--explain", action="store_true", help="add the likely cause, but never a patch")
    add_folder(parser)
    add_json(parser)


def given_failure(arguments: Namespace) -> "Failure":
    from duckwalk_agent.desk.hunting.evidence import Failure
    from duckwalk_agent.failures.reading import read_log

    logs = {}
    if arguments.image:
        from duckwalk_agent.desk.screenshot import read_screenshot

        logs["the screenshot"] = read_screenshot(arguments.image)
    if arguments.stdin:
        if sys.stdin is None or sys.stdin.isatty():
            raise DuckWalkError("--stdin reads a pipe. Use it like: pytest 2>&1 | duckwalk ask --stdin")
        with open(sys.stdin.fileno(), "rb", closefd=False) as pipe:
            logs["the piped output"] = read_log(pipe)
    failure = Failure.first_in("\n".join(logs.values()), next(reversed(logs), ""))
    if arguments.stdin and not failure.excerpt:
        print("No failure came down the pipe. Errors often need 2>&1 before it.", file=sys.stderr)
    return failure
