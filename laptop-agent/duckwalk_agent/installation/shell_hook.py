"""Puts the hook in a file of ours, and one line that reads it in the shell's start-up file.

A checkout's command is on no new shell's PATH, and its whole environment would hide a project's own `python` and
`pytest`. So where `duckwalk` is not found, the hook adds a folder that holds nothing else.
"""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from duckwalk.settings.folders import Folders
from duckwalk_agent.installation.steps import Step, content_of, shown, write, xdg_config
from duckwalk_agent.programs import output_of
from duckwalk_agent.shell.hooks import SHELLS, hook, quoted

_MARK = "# DuckWalk's hook. `duckwalk setup --undo` removes this line."
_IS_OLD_BASH = "((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)) && echo old"
_OURS = re.compile(rb"(?m)(?:\r?\n|\A)[^\n]*" + re.escape(_MARK.encode()) + rb"[^\n]*\n?")


def hook_steps(shell: str, folders: Folders) -> Iterator[Step]:
    ours, start_up = _hook_file(shell, folders), start_up_file(shell)
    path = quoted(shell, ours)
    line = f"if test -r {path}; source {path}; end" if shell == "fish" else f"if [ -r {path} ]; then . {path}; fi"
    added = os.fsencode(f"\n{line} {_MARK}\n")

    def install() -> str:
        _write_hook(shell, folders)
        write(start_up, _without_hook(content_of(start_up)) + added)
        if shell == "bash" and output_of("bash", "-c", _IS_OLD_BASH):
            return "It needs bash 5.1, and yours is older. Upgrade it, or run your tests with: duckwalk run -- CMD"
        return "It works in the shells that you open from now on, and so does the `duckwalk` command."

    if added.strip() not in content_of(start_up) or not ours.exists():
        yield Step(f"Add one line to {shown(start_up)}, so that the agent sees how each command ends?", install)


def unhook_steps(folders: Folders) -> Iterator[Step]:
    def remove(shell: str, start_up: Path) -> str:
        if (rest := _without_hook(content_of(start_up))) or start_up.is_symlink():
            write(start_up, rest)
        else:
            start_up.unlink()
        _hook_file(shell, folders).unlink(missing_ok=True)
        if not any(_hook_file(other, folders).exists() for other in SHELLS):
            with suppress(OSError):  # it has gone, or shares its folder with something of the user's
                _launcher(folders).unlink()
                _launcher(folders).parent.rmdir()
        return ""

    for shell in SHELLS:
        if _MARK.encode() in content_of(start_up := start_up_file(shell)):
            yield Step(f"Take the hook out of {shown(start_up)}?", partial(remove, shell, start_up))


def refresh_hooks(folders: Folders) -> None:
    """So that an upgrade needs no second `setup`."""
    for shell in SHELLS:
        if _hook_file(shell, folders).exists():
            with suppress(OSError):  # the config folder may be read-only
                _write_hook(shell, folders)


def _write_hook(shell: str, folders: Folders) -> None:
    launcher = _launcher(folders)
    folder = quoted(shell, launcher.parent)
    on_path = f"set -gxa PATH {folder}" if shell == "fish" else f'PATH="$PATH":{folder}'
    texts = {
        launcher: f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m duckwalk "$@"\n',
        _hook_file(shell, folders): f"{hook(shell, folders.state)}command -v duckwalk >/dev/null || {on_path}\n",
    }
    for path, text in texts.items():
        if content_of(path) != os.fsencode(text):
            write(path, os.fsencode(text))
    launcher.chmod(0o755)


def _without_hook(content: bytes) -> bytes:
    """As it was before. If lines have been added below ours, those above keep their line end."""

    def gap(ours: re.Match[bytes]) -> bytes:
        return b"\n" * (ours.start() > 0 and ours.end() < len(content) and not content[: ours.start()].endswith(b"\n"))

    return _OURS.sub(gap, content)


def _hook_file(shell: str, folders: Folders) -> Path:
    return folders.config / f"hook.{shell}"


def _launcher(folders: Folders) -> Path:
    return folders.config / "bin" / "duckwalk"


def start_up_file(shell: str) -> Path:
    home = Path.home()
    if shell == "fish":
        return xdg_config() / "fish" / "conf.d" / "duckwalk.fish"
    if shell == "zsh":
        return Path(os.environ.get("ZDOTDIR") or home) / ".zshrc"
    # A Mac's terminal opens login shells, which do not read .bashrc.
    return (
        home / ".bash_profile" if sys.platform == "darwin" and (home / ".bash_profile").exists() else home / ".bashrc"
    )
