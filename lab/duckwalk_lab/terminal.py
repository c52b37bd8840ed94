"""A real interactive shell on a pseudo-terminal, with none of the user's own start-up files."""

import os
import pty
import re
import select
import shlex
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.text import printable
from duckwalk_lab.program import command_line

_PATIENCE_S = 60
# Each prompt has its own number, so that one which is merely drawn again is not taken for the next.
_SHELLS = {
    "bash": ("--norc --noprofile -i", "PS1='<ready $((++drawn))> '"),
    "zsh": ("-f -i", "setopt prompt_subst; drawn=0; precmd() { ((++drawn)); }; PS1='<ready $drawn> '"),
    "fish": (
        "--no-config -i",
        "set -e fish_private_mode; "
        "function fish_prompt; set -g drawn (math 0$drawn + 1); printf '<ready %s> ' $drawn; end",
    ),
}
_PROMPT = re.compile(rb"<ready (\d+)> ")


class Terminal(ExitStack):
    def __init__(self, shell: str, folder: Path, environment: Mapping[str, str]) -> None:
        super().__init__()
        self._shell, self._drawn = shell, 0
        self._keyboard, screen = pty.openpty()
        self.callback(os.close, self._keyboard)
        scratch = self.enter_context(tempfile.TemporaryDirectory())
        settings = {name: value for name, value in environment.items() if not name.startswith("TMUX")}
        settings |= {"TERM": "dumb", "HISTFILE": f"{scratch}/history", "XDG_DATA_HOME": scratch}
        flags, prompt = _SHELLS[shell]
        process = subprocess.Popen(
            [shell, *flags.split()],
            cwd=folder,
            env=settings,
            preexec_fn=lambda: os.login_tty(screen),
            pass_fds=[screen],
        )
        os.close(screen)
        self.callback(process.wait)
        self.callback(process.kill)
        self.enter(prompt)

    def install_hook(self) -> None:
        init = shlex.join(command_line("init", self._shell))
        self.enter(f"{init} | source" if self._shell == "fish" else f'eval "$({init})"')

    def enter(self, line: str) -> str:
        """What is on the screen from the typing of the line to the next prompt."""
        os.write(self._keyboard, f"{line}\n".encode())
        shown = b""
        while (drawn := max(map(int, _PROMPT.findall(shown)), default=0)) <= self._drawn:
            if not select.select([self._keyboard], [], [], _PATIENCE_S)[0]:
                raise DuckWalkError(f"{self._shell} gave no prompt in {_PATIENCE_S} s. Check that it starts by itself.")
            shown += os.read(self._keyboard, 65536)
        self._drawn = drawn
        return printable(shown.decode(errors="replace"))
