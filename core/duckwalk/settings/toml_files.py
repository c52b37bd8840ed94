"""Reads the TOML files that users write: the config, and their overrides of our wording."""

import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from duckwalk.errors import DuckWalkError
from duckwalk.text import decode

FORMAT_VERSION = 1
MAX_BYTES = 1_000_000

Table = dict[str, Any]


def read_toml(path: Path) -> Table:
    """The file's table, with keys in lower_snake_case and without its `version`. A missing file is an empty one."""
    try:
        with path.open("rb") as file:
            saved = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return {}
    if len(saved) > MAX_BYTES:
        raise DuckWalkError(f"{path} is over {MAX_BYTES:,} bytes. Check that it is the right file.")
    try:
        table = _tidy(tomllib.loads(decode(saved).replace("\u00a0", " ")), path)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise DuckWalkError(f"{path} is not valid TOML: {cause}. Mend it, or delete it for the defaults.") from None
    if (version := table.pop("version", FORMAT_VERSION)) not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise DuckWalkError(f"{path} has version {version!r}, not {FORMAT_VERSION}. Upgrade DuckWalk to read it.")
    return table


def refuse_unknown(keys: Iterable[str], known: Iterable[str], path: Path) -> None:
    """A mistyped key would otherwise be a setting that silently does nothing."""
    choices = sorted(known)
    for key in keys:
        if key not in choices:
            elsewhere = [choice for choice in choices if choice.rpartition(".")[2] == key.rpartition(".")[2]]
            near = elsewhere or difflib.get_close_matches(key, choices, n=1)
            remedy = f"Did you mean `{near[0]}`?" if near else f"Use one of: {', '.join(choices)}."
            raise DuckWalkError(f"{path} has no setting `{key}`. {remedy}")


def flattened(table: Table) -> Table:
    """`[section] key` as `section.key`."""
    flat: Table = {}
    for name, value in table.items():
        flat |= {f"{name}.{key}": inner for key, inner in value.items()} if isinstance(value, dict) else {name: value}
    return flat


def _tidy(table: Table, path: Path) -> Table:
    tidy: Table = {}
    for key, value in table.items():
        name = key.strip().lower().replace("-", "_")
        if name in tidy:
            raise DuckWalkError(f"{path} sets `{name}` twice. Keep one.")
        tidy[name] = _tidy(value, path) if isinstance(value, dict) else value
    return tidy
