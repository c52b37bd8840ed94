"""Cuts payloads into chunks and joins them again, across any number of connections.

A payload is known by its digest. Each chunk gets one receipt, in order, which says how much of that payload the
receiver holds, and the sender goes on from there. That is both the flow control and the resuming.
"""

import hashlib
from collections import deque
from dataclasses import dataclass
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from duckwalk.bluetooth.records import Garbled
from duckwalk.link.envelope import MAX_BYTES, UNDECODABLE

CHUNK_BYTES = 1024
WINDOW = 4
"""Chunks with no receipt yet. It covers a round trip of 0.2 s at 20 kB/s, and is all that a nudge waits behind."""
MAX_QUEUED = 32
STALE_S = 15.0
"""The link publishes what it still wants every few seconds. The rest was delivered, replaced or forgotten."""
ACK_S = 5.0
"""A repeat this soon after the last chunk has crossed the link's own acknowledgement."""
_MAX_UNFINISHED = 2
_DIGEST_BYTES = 16

_Count = Annotated[int, Meta(ge=0, le=MAX_BYTES)]


class Chunk(Struct, frozen=True, array_like=True, tag=0):
    digest: Annotated[bytes, Meta(min_length=_DIGEST_BYTES, max_length=_DIGEST_BYTES)]
    size: _Count
    offset: _Count
    data: Annotated[bytes, Meta(min_length=1, max_length=CHUNK_BYTES)]


class Receipt(Struct, frozen=True, array_like=True, tag=1):
    held: _Count | None
    """None if the payload is turned down for now."""


_FRAME: msgspec.msgpack.Decoder[Chunk | Receipt] = msgspec.msgpack.Decoder(Chunk | Receipt)


def read_frame(record: bytes) -> Chunk | Receipt:
    try:
        return _FRAME.decode(record)
    except UNDECODABLE:
        raise Garbled("garbage") from None


@dataclass
class _Transfer:
    payload: bytes
    digest: bytes
    wanted_at: float
    sent: int = 0
    held: int = 0


class Sender:
    def __init__(self) -> None:
        self._transfers: dict[bytes, _Transfer] = {}
        """By payload, since Python keeps the hash of bytes: a repeat costs nothing."""
        self._unreceipted: deque[tuple[_Transfer, int]] = deque()
        """With where each chunk ended."""
        self._finished: deque[tuple[bytes, float]] = deque(maxlen=MAX_QUEUED)

    @property
    def is_idle(self) -> bool:
        return not self._transfers

    def queue(self, payload: bytes, now: float) -> None:
        if transfer := self._transfers.get(payload):
            transfer.wanted_at = now
        elif len(self._transfers) < MAX_QUEUED and 0 < len(payload) <= MAX_BYTES:
            digest = _digest(payload)
            if not any(digest == finished and now - at < ACK_S for finished, at in self._finished):
                self._transfers[payload] = _Transfer(payload, digest, now)

    def expire(self, now: float) -> None:
        self._transfers = {key: one for key, one in self._transfers.items() if now - one.wanted_at < STALE_S}

    def reconnect(self) -> None:
        self._unreceipted.clear()
        for transfer in self._transfers.values():
            transfer.sent = transfer.held

    def chunks(self) -> list[Chunk]:
        """As many as may go now. Payloads of one chunk go ahead of long ones."""
        chunks = []
        for transfer in sorted(self._transfers.values(), key=lambda one: len(one.payload) > CHUNK_BYTES):
            while transfer.sent < len(transfer.payload) and len(self._unreceipted) < WINDOW:
                data = transfer.payload[transfer.sent : transfer.sent + CHUNK_BYTES]
                chunks.append(Chunk(transfer.digest, len(transfer.payload), transfer.sent, data))
                transfer.sent += len(data)
                self._unreceipted.append((transfer, transfer.sent))
        return chunks

    def take(self, receipt: Receipt, now: float) -> None:
        if not self._unreceipted:
            raise Garbled("a receipt for nothing")
        transfer, end = self._unreceipted.popleft()
        if receipt.held is None or receipt.held >= len(transfer.payload):
            if self._transfers.pop(transfer.payload, None):
                self._finished.append((transfer.digest, now))
        else:
            transfer.held = receipt.held
            transfer.sent = receipt.held if receipt.held < end else max(transfer.sent, receipt.held)


class Receiver:
    def __init__(self) -> None:
        self._max_bytes = MAX_BYTES
        self._unfinished: dict[tuple[bytes, int], bytearray] = {}
        """By digest and size. The one added to last comes last."""
        self._last_finished: tuple[bytes, int] | None = None

    def limit(self, max_bytes: int) -> None:
        """Longer payloads are turned down, and what has come of them is let go."""
        self._max_bytes = max_bytes
        self._unfinished = {key: held for key, held in self._unfinished.items() if key[1] <= max_bytes}

    def take(self, chunk: Chunk) -> tuple[Receipt, bytes | None]:
        """With the payload, if this completes it."""
        if chunk.offset + len(chunk.data) > chunk.size:
            raise Garbled("a chunk past the end")
        if chunk.size > self._max_bytes:
            return Receipt(None), None
        if (key := (chunk.digest, chunk.size)) == self._last_finished and chunk.offset:
            return Receipt(chunk.size), None  # its last receipts were lost with a connection
        held = self._unfinished.pop(key, bytearray())
        if chunk.offset <= len(held):
            held += chunk.data[len(held) - chunk.offset :]
        if len(held) < chunk.size:
            self._unfinished = dict([*self._unfinished.items(), (key, held)][-_MAX_UNFINISHED:])
            self._last_finished = None if key == self._last_finished else self._last_finished
            return Receipt(len(held)), None
        if _digest(payload := bytes(held)) != chunk.digest:
            raise Garbled("the wrong digest")
        if chunk.size > CHUNK_BYTES:
            self._last_finished = key
        return Receipt(chunk.size), payload


def _digest(payload: bytes) -> bytes:
    return hashlib.blake2b(payload, digest_size=_DIGEST_BYTES).digest()
