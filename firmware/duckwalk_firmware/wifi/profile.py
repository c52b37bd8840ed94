"""Matches a network, as you typed it, to one that is on the air, and writes NetworkManager's settings for it."""

import re
import unicodedata
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from duckwalk.pairing.network import Network
from duckwalk.text import decode

OUR_PREFIX = "DuckWalk: "
"""Of a profile's name. Profiles without it are never changed."""
_PRIVACY = 0x1
_PSK, _SAE, _OWE, _OWE_TRANSITION = 0x100, 0x400, 0x800, 0x1000
_WPA2_PASSWORD_BYTES = range(8, 64)
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")

Settings = dict[str, dict[str, tuple[str, object]]]


class Why(StrEnum):
    NO_WIFI = auto()
    SWITCHED_OFF = auto()
    NOT_ALLOWED = auto()
    NOT_FOUND = auto()
    NOT_FOUND_ON_2_GHZ = auto()
    NEEDS_PASSWORD = auto()
    NEEDS_NO_PASSWORD = auto()
    WRONG_PASSWORD = auto()
    UNSUPPORTED = auto()
    NO_ADDRESS = auto()
    NO_ANSWER = auto()
    NO_ANSWER_TO_WPA3 = auto()


class NotJoined(Exception):
    def __init__(self, why: Why) -> None:
        super().__init__(why)
        self.why = why


@dataclass(frozen=True)
class AccessPoint:
    ssid: bytes
    flags: int
    security: int
    """Its WPA and RSN flags together."""


def on_the_air(name: str, seen: Sequence[AccessPoint]) -> list[AccessPoint]:
    """A name is bytes, which nobody can see. So failing an exact match, the one name that reads the same will do."""
    alike = [point for point in seen if _reading(decode(point.ssid)) == _reading(name)]
    exact = [point for point in alike if point.ssid == name.encode()]
    return exact or (alike if len({point.ssid for point in alike}) == 1 else [])


def key_management(network: Network, points: Sequence[AccessPoint]) -> str:
    """Empty for an open network. With a password it is never open, or anyone could take the network's name."""
    password = network.password
    suits_wpa2 = len(password.encode()) in _WPA2_PASSWORD_BYTES or bool(re.fullmatch("[0-9a-fA-F]{64}", password))
    if not points:
        return "" if not password else "wpa-psk" if suits_wpa2 else "sae"
    offered = {_kind(point) for point in points}
    for kind in ("wpa-psk" if suits_wpa2 else "sae", "sae") if password else ("", "owe"):
        if kind in offered:
            return kind
    if offered & {"wpa-psk", "sae"}:
        raise NotJoined(Why.WRONG_PASSWORD if password else Why.NEEDS_PASSWORD)
    raise NotJoined(Why.NEEDS_NO_PASSWORD if offered & {"", "owe"} else Why.UNSUPPORTED)


def settings(network: Network, ssid: bytes, key_management: str) -> Settings:
    profile: Settings = {
        "connection": {
            "id": ("s", OUR_PREFIX + decode(ssid)),
            "uuid": ("s", str(uuid.uuid4())),
            "type": ("s", "802-11-wireless"),
            # By default four failures are followed by a pause of minutes, and a duck walks out of range every day.
            "autoconnect-retries": ("i", 0),
        },
        "802-11-wireless": {"ssid": ("ay", ssid), "mode": ("s", "infrastructure"), "hidden": ("b", network.hidden)},
    }
    if key_management:
        secret = {"psk": ("s", network.password)} if network.password else {}
        profile["802-11-wireless-security"] = {"key-mgmt": ("s", key_management), **secret}
    return profile


def _kind(point: AccessPoint) -> str | None:
    """WPA2 where both are offered, since NetworkManager moves up to WPA3 if the chip can. None for WEP and 802.1X."""
    for flag, kind in ((_PSK, "wpa-psk"), (_SAE, "sae"), (_OWE, "owe")):
        if point.security & flag:
            return kind
    return None if point.flags & _PRIVACY or point.security & ~_OWE_TRANSITION else ""


def _reading(name: str) -> str:
    return unicodedata.normalize("NFKC", name).translate(_STRAIGHT_QUOTES).casefold().strip()
