"""A finished command's output, read back from its tmux pane."""

import re

from duckwalk_agent.programs import output_of
from duckwalk_agent.shell.spool import Typed

_SCROLLBACK_LINES = 1000


def pane_output(typed: Typed) -> bytes:
    """Empty outside tmux."""
    server = typed.tmux.rsplit(",", 2)[0]
    if not (server.startswith("/") and re.fullmatch(r"%\d+", typed.pane)):
        return b""
    pane = output_of("tmux", "-S", server, "capture-pane", "-p", "-J", "-S", f"-{_SCROLLBACK_LINES}", "-t", typed.pane)
    return after_command(pane, typed.command).encode()


def after_command(pane: str, command: str) -> str:
    """From where the command was typed to the next prompt. Older text is another command's, and is not taken."""
    lines = [line.rstrip() for line in pane.rstrip().split("\n")]
    typed = command.strip().rpartition("\n")[2].strip()
    # Anything far to the right of the command is a right-hand prompt.
    echo = re.compile(rf"(?:^|[^\w./-]){re.escape(typed)}(?:$|\s{{3}})")
    starts = [index for index, line in enumerate(lines[:-1]) if echo.search(line)]
    if not starts:
        # It has scrolled away, or the shell expanded an alias: then go by the look of the prompt.
        prompt = lines[-1].strip()
        starts = [
            index for index, line in enumerate(lines[:-1]) if prompt and line.startswith(prompt) and line != prompt
        ]
        return (
            "\n".join(lines[starts[-1] + 1 if starts else 0 : -1])
            if starts or len(lines) > _SCROLLBACK_LINES / 2
            else ""
        )
    prompt = lines[starts[-1]][: lines[starts[-1]].rfind(typed)].strip()
    output = lines[starts[-1] + 1 :]
    end = next((index for index, line in enumerate(output) if len(prompt) > 2 and line.startswith(prompt)), -1)
    return "\n".join(output[:end])
