"""Proves to each end that the other holds the keys, and seals every record after that.

Each end sends a fresh challenge. The keys for this connection come from both challenges and the paired secret, and
each end's first sealed record, an empty one, is its proof. The duck proves itself last, so a stranger gets only random
bytes from it. Messages are sealed already, but their envelopes carry names that a listener could follow a duck by.
"""

import hashlib
import secrets
from collections.abc import Sequence
from contextlib import suppress
from itertools import count

from nacl.secret import Aead

from duckwalk.bluetooth.records import Garbled, Records, framed
from duckwalk.link.envelope import UNOPENABLE
from duckwalk.link.keys import Keys
from duckwalk.link.topics import End

MAX_RECORD_BYTES = 2048
VERSION = 1
"""A duck answers a later laptop with its own. It is for the laptop to speak that one, or to tell its user."""
_CHALLENGE_BYTES = 16


class NewerDuck(Garbled):
    """Or something that copies its beacon."""


class _Direction:
    """The nonce is a count, so a record that is lost, repeated or moved cannot be opened."""

    def __init__(self, keys: Keys, challenges: bytes, sender: End) -> None:
        self._cipher = Aead(
            hashlib.blake2b(challenges, key=keys.derived(f"bluetooth {sender}"), digest_size=32).digest()
        )
        self._nonces = (number.to_bytes(Aead.NONCE_SIZE) for number in count())

    def seal(self, record: bytes) -> bytes:
        return self._cipher.encrypt(record, nonce=next(self._nonces)).ciphertext

    def open(self, sealed: bytes) -> bytes:
        try:
            return self._cipher.decrypt(sealed, nonce=next(self._nonces))
        except UNOPENABLE:
            raise Garbled("forged") from None


class Tunnel:
    def __init__(self, end: End, candidates: Sequence[Keys]) -> None:
        """A laptop has one candidate, and a duck one for each laptop."""
        self.proven: Keys | None = None
        self._is_duck, self._candidates = end == "duck", candidates
        self._challenge = bytes([VERSION]) + secrets.token_bytes(_CHALLENGE_BYTES)
        self._challenges = b""
        self._records = Records(MAX_RECORD_BYTES)
        self._unsent = b"" if self._is_duck else framed(self._challenge)
        self._outward: _Direction | None = None
        self._inward: _Direction | None = None

    def feed(self, stream: bytes) -> list[bytes]:
        """The records that it completes, opened. Raises `Garbled`."""
        opened = []
        for record in self._records.feed(stream):
            if self._inward:
                opened.append(self._inward.open(record))
            elif self._challenges:
                opened.append(self._check_proof(record))
            else:
                self._answer_challenge(record)
        return opened

    def send(self, record: bytes) -> None:
        assert self._outward
        self._unsent += framed(self._outward.seal(record))

    def output(self) -> bytes:
        stream, self._unsent = self._unsent, b""
        return stream

    def _answer_challenge(self, theirs: bytes) -> None:
        if len(theirs) != len(self._challenge) or theirs[0] < VERSION:
            raise Garbled("no challenge")
        if self._is_duck:
            self._challenges = theirs + self._challenge
            self._unsent += framed(self._challenge)
        elif theirs[0] > VERSION:
            raise NewerDuck
        else:
            self._challenges = self._challenge + theirs
            self._prove(self._candidates[0])

    def _check_proof(self, proof: bytes) -> bytes:
        for keys in self._candidates:
            inward = _Direction(keys, self._challenges, "laptop" if self._is_duck else "duck")
            with suppress(Garbled):
                record = inward.open(proof)
                self.proven, self._inward = keys, inward
                if self._is_duck:
                    self._prove(keys)
                return record
        raise Garbled("stranger")

    def _prove(self, keys: Keys) -> None:
        self._outward = _Direction(keys, self._challenges, "duck" if self._is_duck else "laptop")
        self.send(b"")
