"""A Wi-Fi network, as the laptop describes it to the duck."""

import re

from msgspec import Struct

_NAME_BYTES = 32
_PASSWORD_BYTES = 128
"""WPA2 stops at 63. WPA3 sets no limit."""


class Network(Struct, frozen=True):
    name: str
    password: str = ""
    hidden: bool = False
    later: bool = False
    """It is somewhere else, so it is saved without being tried."""

    def __post_init__(self) -> None:
        if re.search("[\0\ud800-\udfff]", self.name + self.password):
            raise ValueError("a Wi-Fi name or password must be UTF-8 text")
        if not 0 < len(self.name.encode()) <= _NAME_BYTES:
            raise ValueError(f"a Wi-Fi name has 1 to {_NAME_BYTES} bytes")
        if len(self.password.encode()) > _PASSWORD_BYTES:
            raise ValueError(f"a Wi-Fi password has at most {_PASSWORD_BYTES} bytes")

    def __repr__(self) -> str:
        return f"Network(name={self.name!r})"
