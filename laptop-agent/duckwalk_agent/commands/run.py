"""Run a command, and let the agent see how it went.

Its output, colours and exit status pass through. Only the lines around a failure are kept, with secrets redacted.
"""

from argparse import REMAINDER, ArgumentParser, Namespace

EXAMPLE = "duckwalk run -- pytest -x"
_COMMAND_CHARACTERS = 1000
_ONE_MEANS_NO = ("grep", "egrep", "rg", "ag", "diff", "cmp", "test", "[", "which", "pgrep")
"""Their status 1 is an answer, not a failure."""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("command", nargs=REMAINDER, metavar="-- CMD", help="the command and its arguments")


def run(arguments: Namespace) -> int:
    import signal
    import sqlite3
    import sys

    from duckwalk.errors import DuckWalkError
    from duckwalk_agent.desk.watching import watch

    command = arguments.command[arguments.command[:1] == ["--"] :]
    if not command:
        raise DuckWalkError(f"There is no command to run. Put it after two dashes: {EXAMPLE}")
    status, output = watch(command)
    status = 128 - status if status < 0 else status
    was_stopped = status - 128 in (signal.SIGINT, signal.SIGTERM, signal.SIGPIPE)
    if status - 128 in signal.valid_signals() and not was_stopped:
        output += f"\nfatal: {signal.strsignal(status - 128)}\n".encode()  # a shell would say so; the command cannot
    if not was_stopped and not (status == 1 and command[0].rpartition("/")[2] in _ONE_MEANS_NO):
        try:
            _record(command, status, output)
        except (DuckWalkError, OSError, sqlite3.Error) as error:
            print(f"duckwalk: this run was not recorded. {error}", file=sys.stderr)
    return status


def _record(command: list[str], status: int, output: bytes) -> None:
    import io
    import os
    import shlex
    import time
    from contextlib import closing
    from pathlib import Path

    from duckwalk.redaction import redact
    from duckwalk.settings.folders import Folders
    from duckwalk.text import printable
    from duckwalk_agent.desk.repository import project_root
    from duckwalk_agent.desk.runs import Run, record_run
    from duckwalk_agent.failures.excerpt import excerpt
    from duckwalk_agent.store import open_laptop_store

    # Each word alone too, since quoting can hide the shape of a secret inside one.
    words = [redact(printable(word)) for word in [Path(command[0]).name, *command[1:]]]
    line = redact(shlex.join(words))[:_COMMAND_CHARACTERS]
    folder = os.fsencode(project_root(Path.cwd()))
    with closing(open_laptop_store(Folders.from_environment())) as store:
        record_run(store, Run(time.time(), folder, line, status == 0, excerpt(io.BytesIO(output)) if status else ""))
