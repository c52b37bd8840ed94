"""The key that a duck and its laptop share, made on first use and kept in `keys.json`."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from duckwalk.errors import DuckWalkError
from duckwalk.text import decode

Name = Annotated[str, Meta(pattern=r"^[a-z0-9-]{1,64}\Z")]


class Keys(Struct, frozen=True):
    duck: Name
    key_id: Name
    secret: Annotated[bytes, Meta(min_length=32, max_length=32)]
    version: Literal[1] = 1

    def __repr__(self) -> str:
        return f"Keys(duck={self.duck!r}, key_id={self.key_id!r})"


def new_keys() -> Keys:
    return Keys(duck=f"duck-{secrets.token_hex(3)}", key_id=secrets.token_hex(4), secret=secrets.token_bytes(32))


def load_keys(config_folder: Path) -> Keys:
    path = config_folder / "keys.json"
    if not path.exists():
        _create(path)
    try:
        return msgspec.json.decode(decode(path.read_bytes()), type=Keys)
    except (msgspec.DecodeError, RecursionError):
        raise DuckWalkError(f"{path} is damaged. Copy it from the other end, or delete it on both.") from None


def _create(path: Path) -> None:
    """Both ends may start at once on one machine. A link appears whole, and only the first one does."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as file:
        file.write(msgspec.json.encode(new_keys()))
        file.flush()
        os.fsync(file.fileno())
        with suppress(FileExistsError):
            os.link(file.name, path)
