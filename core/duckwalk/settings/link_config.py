"""The [link] section of the config."""

from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta, Struct

_MQTT_PORT = 1883


class LinkConfig(Struct, frozen=True):
    broker: str = ""
    port: Annotated[int, Meta(ge=1, le=65535)] = 18830
    username: str = ""
    password: str = ""
    bluetooth: bool = True

    def __post_init__(self) -> None:
        try:
            host, _ = self.address
        except ValueError:
            host = ""
        if not host:
            raise ValueError("`link.broker` should be like mqtt://host:1883, with no user or password in it")

    @property
    def address(self) -> tuple[str, int]:
        """The broker's host and port: the configured one, or else the agent's own."""
        if not self.broker:
            return "127.0.0.1", self.port
        url = urlsplit(self.broker.strip() if "://" in self.broker else f"mqtt://{self.broker.strip()}")
        if url.scheme != "mqtt" or url.username:
            raise ValueError(url.scheme)
        return url.hostname or "", url.port or _MQTT_PORT
