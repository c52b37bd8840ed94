"""Marks where each record ends in a stream of bytes: two bytes of length go before it."""

_LENGTH_BYTES = 2


class Garbled(Exception):
    """The other end broke the protocol, or lacks the keys. Nothing more that it says can be read."""


def framed(record: bytes) -> bytes:
    return len(record).to_bytes(_LENGTH_BYTES) + record


class Records:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._unread = bytearray()

    def feed(self, stream: bytes) -> list[bytes]:
        """The records that this completes. One that is too long is refused by its length, before it has come."""
        self._unread += stream
        records = []
        while len(self._unread) >= _LENGTH_BYTES:
            if (length := int.from_bytes(self._unread[:_LENGTH_BYTES])) > self._max_bytes:
                raise Garbled("oversized")
            if len(self._unread) < (end := _LENGTH_BYTES + length):
                break
            records.append(bytes(self._unread[_LENGTH_BYTES:end]))
            del self._unread[:end]
        return records
