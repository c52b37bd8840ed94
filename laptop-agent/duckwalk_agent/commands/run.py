"""Run a command, and let the agent see its output.

The shell hook sees only that a command failed, unless tmux, a test report or the editor has the text. Under `run`,
its output, colours and exit status pass through, and the lines around a failure are kept, with secrets redacted.
"""

from argparse import REMAINDER, ArgumentParser, Namespace

EXAMPLE = "duckwalk run -- pytest -x"


def configure(parser: ArgumentParser) -> None:
    parser.usage = "duckwalk run [-h] -- CMD [ARGUMENT ...]"
    parser.add_argument("command", nargs=REMAINDER, metavar="-- CMD", help="the command and its arguments")


def run(arguments: Namespace) -> int:
    import sqlite3
    import sys
    import time

    from duckwalk.errors import DuckWalkError
    from duckwalk_agent.shell.passthrough import watch

    command = arguments.command[arguments.command[:1] == ["--"] :]
    if not command:
        raise DuckWalkError(f"There is no command to run. Put it after two dashes: {EXAMPLE}")
    began = time.monotonic()
    status, output = watch(command)
    status = 128 - status if status < 0 else status
    try:
        _record(command, status, output, time.monotonic() - began)
    except (DuckWalkError, OSError, sqlite3.Error) as error:
        print(f"duckwalk: this run was not recorded. {error}", file=sys.stderr)
    return status


def _record(command: list[str], status: int, output: bytes, duration_s: float) -> None:
    import shlex
    import time
    from pathlib import Path

    from duckwalk_agent.laptop import this_laptop
    from duckwalk_agent.signals.commands import Commands
    from duckwalk_agent.signals.recorder import Finished, Recorder, safe

    # Each word alone too, since quoting can hide the shape of a secret inside one.
    line = shlex.join(safe(word) for word in [Path(command[0]).name, *command[1:]])
    with this_laptop() as laptop:
        recorder = Recorder(laptop.store, Commands(laptop.folders.config), laptop.privacy)
        finished = Finished(time.time(), line, [status], "run", duration_s, output)
        recorder.command(recorder.project_of(Path.cwd(), shlex.join(command)), finished)
