"""The road that a pairing is made over. Anyone may be listening, or at the other end."""

from typing import Protocol

MAX_MESSAGE_BYTES = 32_768


class Gone(Exception):
    """The other end has left, or has said nothing in time."""


class Channel(Protocol):
    """Whole messages, in order. Both calls block, and raise `Gone`."""

    def send(self, message: bytes) -> None: ...

    def receive(self, timeout_s: float) -> bytes: ...
