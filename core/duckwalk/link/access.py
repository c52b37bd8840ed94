"""What a laptop tells its duck about the way to its broker."""

from ipaddress import IPv4Address
from typing import Annotated

from msgspec import Meta, Struct

from duckwalk.settings.link_config import Credential, broker_url

MAX_ADDRESSES = 8
MAX_CA_CHARACTERS = 16_000
"""About eight certificates. They cross Bluetooth at pairing."""
Address = tuple[str, Annotated[int, Meta(ge=1, le=65535)]]


class BrokerAccess(Struct, frozen=True):
    url: str = ""
    """Empty for the laptop's own broker, whose password each end derives from its keys."""
    username: Credential = ""
    password: Credential = ""
    ca: Annotated[str, Meta(max_length=MAX_CA_CHARACTERS)] = ""
    """PEM certificates to trust in place of the system's."""
    fingerprint: str = ""
    """The SHA-256 of the certificate of the laptop's own broker."""
    addresses: Annotated[tuple[Address, ...], Meta(max_length=MAX_ADDRESSES)] = ()
    """Where the broker was at pairing, if it runs on the laptop. They stand in for the host in `url`."""

    def __post_init__(self) -> None:
        if self.url:
            broker_url(self.url)
        if not self.ca.isascii():
            raise ValueError("`ca` should be certificates in PEM")
        try:
            for host, _ in self.addresses:
                IPv4Address(host)
        except ValueError:
            raise ValueError('`addresses` should be like [["192.168.1.20", 18830]]') from None

    def __repr__(self) -> str:
        return f"BrokerAccess(url={self.url!r})"
