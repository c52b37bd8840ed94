"""Turns a short code and an open channel into a strong key and a sealed channel.

SPAKE2 gives each end a key, equal only if their codes were, and tells a listener nothing to test a guess against.
HKDF binds it to every byte that has passed, and each end proves its key with an HMAC before anything is sealed.
"""

import hashlib
import hmac
from typing import Annotated, TypeVar

import msgspec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from msgspec import Meta, Struct
from nacl.secret import Aead
from spake2 import SPAKE2_A, SPAKE2_B, SPAKEError
from spake2.ed25519_basic import NotOnCurve

from duckwalk.errors import DuckWalkError
from duckwalk.link.envelope import UNDECODABLE, UNOPENABLE
from duckwalk.link.topics import End
from duckwalk.pairing.channel import MAX_MESSAGE_BYTES, Channel

VERSION = 1
STEP_S = 20
"""For an answer that waits on no person. SPAKE2 is pure Python, and the radio slow."""
_PROTOCOL = f"duckwalk pairing {VERSION}".encode()

Shape = TypeVar("Shape", bound=Struct)


class WrongCode(DuckWalkError):
    def __init__(self) -> None:
        super().__init__("That was not the duck's code, and a code is good for one try. Press five times for another.")


class Garbled(DuckWalkError):
    def __init__(self) -> None:
        super().__init__("The pairing was garbled, or someone interfered with it. Try again, closer to the duck.")


class OtherVersion(DuckWalkError):
    def __init__(self) -> None:
        super().__init__("The duck pairs in another way than this laptop. Upgrade the one with the older DuckWalk.")


class _Hello(Struct, tag="hello"):
    version: int


class _Share(Struct, tag="share"):
    element: Annotated[bytes, Meta(min_length=33, max_length=33)]


class _Proof(Struct, tag="proof"):
    mac: bytes


class Session:
    """One try: `greet`, `agree`, and then sealed messages. The laptop speaks first in each round."""

    def __init__(self, channel: Channel, end: End) -> None:
        self._channel = channel
        self._end, self._peer = end, "duck" if end == "laptop" else "laptop"
        self._transcript = hashlib.sha256(_PROTOCOL)
        self._agreed = b""
        self._sent = self._received = 0

    def greet(self) -> None:
        if self._swap(_Hello(VERSION), STEP_S).version != VERSION:
            raise OtherVersion

    def agree(self, code: str, timeout_s: float = STEP_S) -> None:
        spake = (SPAKE2_A if self._end == "laptop" else SPAKE2_B)(code.encode(), idA=b"laptop", idB=b"duck")
        share = self._swap(_Share(spake.start()), timeout_s)
        try:
            self._agreed = spake.finish(share.element)
        except (SPAKEError, NotOnCurve, ValueError):
            raise Garbled from None
        transcript = self._transcript.digest()
        ours, theirs = (hmac.digest(self.key(f"{end} proof"), transcript, "sha256") for end in (self._end, self._peer))
        if not hmac.compare_digest(self._swap(_Proof(ours), STEP_S).mac, theirs):
            raise WrongCode

    def key(self, purpose: str) -> bytes:
        assert self._agreed, "there is no key before `agree`"
        return HKDF(SHA256(), 32, salt=self._transcript.digest(), info=purpose.encode()).derive(self._agreed)

    def send(self, message: Struct) -> None:
        """Each direction has a key and a count of its own, so nothing can be repeated, dropped or sent back."""
        self._sent += 1
        box = Aead(self.key(f"{self._end} seal"))
        self._channel.send(bytes(box.encrypt(msgspec.json.encode(message), str(self._sent).encode())))

    def receive(self, shape: type[Shape], timeout_s: float = STEP_S) -> Shape:
        self._received += 1
        box = Aead(self.key(f"{self._peer} seal"))
        try:
            return _decoded(box.decrypt(self._channel.receive(timeout_s), str(self._received).encode()), shape)
        except UNOPENABLE:
            raise Garbled from None

    def _swap(self, message: Shape, timeout_s: float) -> Shape:
        ours = msgspec.json.encode(message)
        if self._end == "laptop":
            self._channel.send(ours)
        theirs = self._channel.receive(timeout_s)
        answer = _decoded(theirs, type(message))
        if self._end == "duck":
            self._channel.send(ours)
        for said in (ours, theirs) if self._end == "laptop" else (theirs, ours):
            self._transcript.update(hashlib.sha256(said).digest())
        return answer


def _decoded(message: bytes, shape: type[Shape]) -> Shape:
    if len(message) > MAX_MESSAGE_BYTES:
        raise Garbled
    try:
        return msgspec.json.decode(message, type=shape)
    except UNDECODABLE:
        raise Garbled from None
