"""Pairing's channel, over a stream of bytes that another thread carries."""

import threading
from collections import deque
from collections.abc import Callable

from duckwalk.bluetooth.records import Garbled, Records, framed
from duckwalk.pairing.channel import MAX_MESSAGE_BYTES, Gone

KNOCK = framed(b"")
"""The laptop's first record, and no message. It tells the duck that someone listens, whoever is to speak first."""
MAX_UNREAD = 16


class StreamChannel:
    def __init__(self, write: Callable[[bytes], None]) -> None:
        self.is_open = True
        self._write = write
        self._records = Records(MAX_MESSAGE_BYTES)
        self._unread: deque[bytes] = deque()
        self._change = threading.Condition()

    def send(self, message: bytes) -> None:
        if not 0 < len(message) <= MAX_MESSAGE_BYTES:
            raise ValueError(f"a message has 1 to {MAX_MESSAGE_BYTES} bytes, not {len(message)}")
        if not self.is_open:
            raise Gone
        self._write(framed(message))

    def receive(self, timeout_s: float) -> bytes:
        """What came before the other end left can still be read."""
        with self._change:
            self._change.wait_for(lambda: self._unread or not self.is_open, timeout_s)
            if not self._unread:
                raise Gone
            return self._unread.popleft()

    def feed(self, stream: bytes) -> None:
        with self._change:
            try:
                self._unread.extend(filter(None, self._records.feed(stream)) if self.is_open else ())
            except Garbled:
                self.is_open = False
            self.is_open &= len(self._unread) <= MAX_UNREAD
            self._change.notify_all()

    def close(self) -> None:
        with self._change:
            self.is_open = False
            self._change.notify_all()
