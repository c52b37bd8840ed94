"""The keys that a duck and a laptop share, kept in `keys.json`. A laptop has one set, and a duck one for each laptop.

Before any pairing a set is made on first use. It serves a duck and an agent that share one config folder.
"""

import hashlib
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from duckwalk.errors import DuckWalkError
from duckwalk.link.access import BrokerAccess
from duckwalk.storage.files import write_whole
from duckwalk.text import decode

Name = Annotated[str, Meta(pattern=r"^[a-z0-9-]{1,64}\Z")]
FILE_NAME = "keys.json"
VERSION = 2


class Keys(Struct, frozen=True):
    duck: Name
    """The duck's name in this laptop's topics. It outlasts pairing again, so waiting walks still find their way."""
    key_id: Name
    secret: Annotated[bytes, Meta(min_length=32, max_length=32)]
    is_paired: bool = False
    """Until then neither end reaches for the LAN or for Bluetooth, unless its config names a broker."""
    broker: BrokerAccess | None = None
    """On a duck: the way to this laptop's broker. With none it goes by its config."""

    def derived(self, purpose: str) -> bytes:
        """A key for one purpose, which tells nothing of the secret or of any other."""
        return hashlib.blake2b(purpose.encode(), key=self.secret, digest_size=32).digest()

    def __repr__(self) -> str:
        return f"Keys(duck={self.duck!r}, key_id={self.key_id!r})"


class DamagedKeys(DuckWalkError):
    pass


class _Versioned(Struct):
    version: int = 1
    """Version 1 was one set of keys, with no list around it."""


class _KeyFile(_Versioned):
    keys: tuple[Keys, ...] = ()


def new_keys() -> Keys:
    return Keys(duck=f"duck-{secrets.token_hex(3)}", key_id=secrets.token_hex(4), secret=secrets.token_bytes(32))


def load_keys(config_folder: Path) -> Keys:
    """A laptop's."""
    return all_keys(config_folder)[0]


def all_keys(config_folder: Path) -> tuple[Keys, ...]:
    """A duck's. There is always at least one set."""
    path = config_folder / FILE_NAME
    if not path.exists():
        with suppress(FileExistsError):  # both ends may start at once on one machine
            write_whole(path, _encoded([new_keys()]), replace=False)
    with suppress(msgspec.DecodeError, RecursionError):
        version = msgspec.json.decode(text := decode(path.read_bytes()), type=_Versioned).version
        if version > VERSION:
            raise DuckWalkError(f"{path} was written by a newer DuckWalk. Upgrade to open it.")
        if version == 1:
            return (msgspec.json.decode(text, type=Keys),)
        if keys := msgspec.json.decode(text, type=_KeyFile).keys:
            return keys
    raise DamagedKeys(f"{path} is damaged. Delete it, and run: duckwalk pair. A duck also takes: duckwalk pair --card")


def save_keys(config_folder: Path, keys: Sequence[Keys]) -> None:
    """With none, it is as before any pairing."""
    write_whole(config_folder / FILE_NAME, _encoded(keys or [new_keys()]))


def _encoded(keys: Sequence[Keys]) -> bytes:
    return msgspec.json.encode(_KeyFile(VERSION, tuple(keys)))
