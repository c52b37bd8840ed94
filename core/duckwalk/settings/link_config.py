"""The [link] section of the config."""

import re
from contextlib import suppress
from ipaddress import IPv4Address, ip_address
from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

from msgspec import Meta, Struct

LOOPBACK = "127.0.0.1"
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_MAX_URL_CHARACTERS = 300
Credential = Annotated[str, Meta(max_length=4096)]
_NEEDS = {
    "password": "username",
    "key_file": "cert_file",
    "duck_broker": "broker",
    "duck_username": "broker",
    "duck_password": "duck_username",
}
"""Without the second, the first would silently do nothing."""


class BrokerUrl(NamedTuple):
    host: str
    port: int
    has_tls: bool


def broker_url(written: str, setting: str = "broker") -> BrokerUrl:
    with suppress(ValueError):
        url = urlsplit(written.strip() if "://" in written else f"mqtt://{written.strip()}")
        is_host = re.fullmatch(r"[\w.:%-]+", host := url.hostname or "") and host.encode("idna")
        if url.scheme in _PORTS and is_host and "@" not in written and len(written) <= _MAX_URL_CHARACTERS:
            return BrokerUrl(host, url.port or _PORTS[url.scheme], url.scheme == "mqtts")
    raise ValueError(
        f"`link.{setting}` should be like mqtt://host or mqtts://host:8883, with no user or password in it"
    )


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"


class LinkConfig(Struct, frozen=True):
    broker: str = ""
    port: Annotated[int, Meta(ge=1, le=65535)] = 18830
    listen: str = ""
    username: Credential = ""
    password: Credential = ""
    ca_file: str = ""
    cert_file: str = ""
    key_file: str = ""
    duck_broker: str = ""
    duck_username: Credential = ""
    duck_password: Credential = ""
    bluetooth: bool = True

    def __post_init__(self) -> None:
        urls = [broker_url(getattr(self, name), name) for name in ("broker", "duck_broker") if getattr(self, name)]
        for name in ("ca_file", "cert_file"):
            if getattr(self, name) and urls and not any(url.has_tls for url in urls):
                raise ValueError(f"`link.{name}` is for TLS, so `link.broker` should start with mqtts://")
        for name, needed in _NEEDS.items():
            if getattr(self, name) and not getattr(self, needed):
                raise ValueError(f"`link.{name}` needs a `link.{needed}`")
        _ = self.pinned_address

    @property
    def pinned_address(self) -> str:
        """Where to listen and use mDNS. Empty for every network."""
        written = self.listen.strip().lower()
        try:
            address = IPv4Address({"": "0.0.0.0", "localhost": LOOPBACK}.get(written, written))
        except ValueError:
            raise ValueError("`link.listen` should be an IPv4 address of this machine, like 192.168.1.20") from None
        return "" if address.is_unspecified else str(address)
