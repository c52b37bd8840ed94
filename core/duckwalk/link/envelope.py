"""Seals a message with XChaCha20-Poly1305, and opens it again.

The header and the topic are authenticated too, so a message cannot be renumbered or sent back the way it came.
"""

from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct
from nacl.exceptions import CryptoError
from nacl.secret import Aead

from duckwalk.link.keys import Keys, Name
from duckwalk.messages import Message, SequenceNumber

VERSION = 1
MAX_BYTES = 1_500_000
"""Under Mosquitto's cap of 2 MB, and several times the longest walk."""
MAX_BODY_BYTES = MAX_BYTES * 3 // 4 - 1000
"""What fits in that as base64, beside the header."""
UNOPENABLE = (CryptoError, ValueError)
"""PyNaCl raises the second for a ciphertext that is shorter than its tag."""
UNDECODABLE = (msgspec.DecodeError, RecursionError, UnicodeError)


class _Versioned(Struct, frozen=True):
    """All that a later release's envelope must have in common with ours."""

    version: Annotated[int, Meta(ge=1)]


class Envelope(_Versioned, frozen=True):
    sender: Name
    key_id: Name
    sequence: SequenceNumber
    sealed: bytes


class Refused(Exception):
    """The payload is not a message for us. The argument is the reason, in one word."""


Shape = TypeVar("Shape", bound=Struct)
_MESSAGE: msgspec.json.Decoder[Message] = msgspec.json.Decoder(Message)


def seal(body: bytes, keys: Keys, topic: str, sender: str, sequence: int) -> bytes:
    sealed = Aead(keys.secret).encrypt(body, _header(topic, sender, keys.key_id, sequence))
    return msgspec.json.encode(Envelope(VERSION, sender, keys.key_id, sequence, bytes(sealed)))


def unseal(payload: bytes, keys: Keys, topic: str) -> tuple[Envelope, Message]:
    if len(payload) > MAX_BYTES:
        raise Refused("oversized")
    if _outside(payload, _Versioned).version > VERSION:
        raise Refused("newer")
    if (envelope := _outside(payload, Envelope)).key_id != keys.key_id:
        raise Refused("stranger")
    header = _header(topic, envelope.sender, envelope.key_id, envelope.sequence)
    try:
        body = Aead(keys.secret).decrypt(envelope.sealed, header)
    except UNOPENABLE:
        raise Refused("forged") from None
    try:
        return envelope, _MESSAGE.decode(body)
    except UNDECODABLE:
        raise Refused("newer") from None


def _outside(payload: bytes, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(payload, type=shape)
    except UNDECODABLE:
        raise Refused("garbage") from None


def _header(topic: str, sender: str, key_id: str, sequence: int) -> bytes:
    return f"{VERSION} {topic} {sender} {key_id} {sequence}".encode()
