"""Reads the packets that an MQTT 3.1.1 client sends, and writes a broker's. Section numbers are the standard's."""

from dataclasses import dataclass, field
from enum import IntEnum

from duckwalk.link.network.framing import Malformed, header
from duckwalk.link.network.session import Publication

MAX_TOPIC_BYTES = 256
_LEVELS = {("MQTT", 4), ("MQIsdp", 3)}
"""3.1.1, and 3.1, which differs in nothing that we use."""


class Kind(IntEnum):
    """A packet's first byte. A PUBLISH has flags in its low four bits."""

    CONNECT = 0x10
    CONNACK = 0x20
    PUBLISH = 0x30
    PUBACK = 0x40
    PUBREC = 0x50
    PUBREL = 0x62
    PUBCOMP = 0x70
    SUBSCRIBE = 0x82
    SUBACK = 0x90
    UNSUBSCRIBE = 0xA2
    UNSUBACK = 0xB0
    PINGREQ = 0xC0
    PINGRESP = 0xD0
    DISCONNECT = 0xE0


class Verdict(IntEnum):
    ACCEPTED = 0
    WRONG_VERSION = 1
    WRONG_PASSWORD = 4
    NOT_AUTHORIZED = 5


@dataclass(frozen=True)
class Connect:
    client_id: str
    keepalive_s: int
    will: Publication | None
    username: str
    password: bytes = field(repr=False)


class Body:
    """A packet's fields, taken from the front."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    @property
    def left(self) -> int:
        return len(self._data) - self._at

    def take(self, size: int) -> bytes:
        if size > self.left:
            raise Malformed
        self._at += size
        return self._data[self._at - size : self._at]

    def number(self, size: int = 2) -> int:
        return int.from_bytes(self.take(size))

    def binary(self) -> bytes:
        return self.take(self.number())

    def text(self) -> str:
        if len(data := self.binary()) > MAX_TOPIC_BYTES or b"\0" in data:
            raise Malformed
        try:
            return data.decode()
        except UnicodeDecodeError:
            raise Malformed from None

    def topic(self) -> str:
        if not (topic := self.text()) or "+" in topic or "#" in topic:
            raise Malformed
        return topic

    def filter(self) -> str:
        """Section 4.7.1: a wildcard is a whole level, and `#` only the last."""
        levels = (topics := self.text()).split("/")
        if not topics or "#" in levels[:-1] or any(len(level) > 1 and {*level} & {"+", "#"} for level in levels):
            raise Malformed
        return topics


def read_connect(body: Body) -> Connect | None:
    """Section 3.1.2. None for a version that we do not speak."""
    if (body.text(), body.number(1)) not in _LEVELS:
        return None
    flags, keepalive_s, client_id = body.number(1), body.number(), body.text()
    will = Publication(body.topic(), body.binary(), retain=bool(flags & 0x20)) if flags & 0x04 else None
    username = body.text() if flags & 0x80 else ""
    password = body.binary() if flags & 0x40 else b""
    if flags & 0x01 or body.left:
        raise Malformed
    return Connect(client_id, keepalive_s, will, username, password)


def read_publish(first_byte: int, body: Body) -> tuple[Publication, bytes]:
    """Section 3.3. With the receipt that its QoS asks for, if any."""
    if (qos := first_byte >> 1 & 3) == 3:
        raise Malformed
    topic = body.topic()
    receipt = packet(Kind.PUBACK if qos == 1 else Kind.PUBREC, body.take(2)) if qos else b""
    return Publication(topic, body.take(body.left), retain=bool(first_byte & 1)), receipt


def packet(first_byte: int, body: bytes = b"") -> bytes:
    return header(first_byte, len(body)) + body


def publish_packet(topic: str, payload: bytes, retain: bool = False) -> bytes:
    return packet(Kind.PUBLISH | retain, len(name := topic.encode()).to_bytes(2) + name + payload)
