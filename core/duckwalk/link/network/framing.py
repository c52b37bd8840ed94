"""The outside of an MQTT packet, and a socket that keeps a hostile broker's packets small."""

import socket
import ssl

from duckwalk.link.envelope import MAX_BYTES

MAX_PACKET_BYTES = MAX_BYTES + 1024
"""The largest envelope, and its topic."""
_MORE = 0x80
_MAX_HEADER_BYTES = 5
_EXPECTED = frozenset({0x20, 0x30, 0x31, 0x38, 0x39, 0x90, 0xD0})
"""CONNACK, PUBLISH at QoS 0, SUBACK and PINGRESP. paho would store or answer any number of the others."""
_SKIP_BYTES = 2**16
_UNACKNOWLEDGED_MS = 5000
"""TCP doubles its wait after each loss, and the other end may have moved: a new connection is the quicker way back."""


class Malformed(Exception):
    """The other side does not keep to MQTT, or to our limits."""


def header(first_byte: int, length: int) -> bytes:
    digits = bytearray([first_byte])
    while length >= _MORE:
        length, digit = divmod(length, _MORE)
        digits.append(digit | _MORE)
    return bytes([*digits, length])


def body_length(start: bytes) -> int | None:
    """From the first bytes of a packet. None while they are not yet its whole header."""
    if len(start) > 1 and start[-1] < _MORE:
        return sum(digit % _MORE * _MORE**place for place, digit in enumerate(start[1:]))
    if len(start) == _MAX_HEADER_BYTES:
        raise Malformed
    return None


def tune(connection: socket.socket) -> None:
    """For small messages over a radio that may die."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if option := getattr(socket, "TCP_USER_TIMEOUT", 0):  # Linux only
        connection.setsockopt(socket.IPPROTO_TCP, option, _UNACKNOWLEDGED_MS)


class CappedSocket:
    """Cuts an oversized packet short and skips its rest. Hanging up would never get us past one that is retained."""

    def __init__(self, inner: socket.socket) -> None:
        self.send, self.close, self.fileno, self.setblocking = inner.send, inner.close, inner.fileno, inner.setblocking
        self._inner = inner
        self._arriving = self._header = b""
        self._to_pass = self._to_skip = 0

    def pending(self) -> int:
        return self._inner.pending() if isinstance(self._inner, ssl.SSLSocket) else 0

    def recv(self, size: int) -> bytes:
        while not (self._header or self._to_pass):
            if self._to_skip:
                self._to_skip -= len(self._read(min(self._to_skip, _SKIP_BYTES)))
            else:
                self._read_header()
        if self._header:
            data, self._header = self._header[:size], self._header[size:]
        else:
            data = self._read(min(size, self._to_pass))
            self._to_pass -= len(data)
        return data

    def _read_header(self) -> None:
        self._arriving += self._read(1)
        if self._arriving[0] not in _EXPECTED:
            raise Malformed
        if (length := body_length(self._arriving)) is not None:
            self._to_pass = min(length, MAX_PACKET_BYTES)
            self._to_skip = length - self._to_pass
            self._arriving, self._header = b"", header(self._arriving[0], self._to_pass)

    def _read(self, size: int) -> bytes:
        if not (data := self._inner.recv(size)):
            raise ConnectionResetError
        return data
