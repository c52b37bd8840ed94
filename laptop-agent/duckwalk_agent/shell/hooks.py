"""The hook for each shell, with this user's state folder written into it."""

import shlex
from pathlib import Path

SHELLS = ("bash", "zsh", "fish")


def hook(shell: str, state_folder: Path) -> str:
    template = Path(__file__).with_name(f"hook.{shell}").read_text(encoding="utf-8")
    return template.replace("@STATE@", quoted(shell, state_folder))


def quoted(shell: str, path: Path) -> str:
    if shell != "fish":
        return shlex.quote(str(path))
    return "'" + str(path).replace("\\", "\\\\").replace("'", "\\'") + "'"


def shell_name(written: str) -> str:
    """`$SHELL` will do."""
    return Path(written).name.lower()
