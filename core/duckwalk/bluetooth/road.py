"""The link's road over Bluetooth, and one connection along it. Each end has a carrier that moves the bytes."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Protocol

import msgspec

from duckwalk.bluetooth.chunks import WINDOW, Chunk, Receipt, Receiver, Sender, read_frame
from duckwalk.bluetooth.records import Garbled
from duckwalk.bluetooth.tunnel import Tunnel
from duckwalk.link.envelope import MAX_BYTES
from duckwalk.link.keys import Keys
from duckwalk.link.topics import OFFLINE, ONLINE, End, Topics
from duckwalk.link.transport import Receive

PING_S = 5.0
SILENCE_S = 25.0
"""Then the other end is absent. It is longer than the gap between two of a laptop's turns."""
_IDLE_S = 2.0
SPARING_BYTES = 65_536
"""While the duck talks it takes nothing longer. A breadcrumb fits."""


class Carrier(Protocol):
    """It has a thread of its own. No call may block for long."""

    def start(self) -> None: ...

    def wake(self) -> None: ...

    def stop(self) -> None: ...


class BluetoothRoad:
    """A `Transport` to the link's thread. The other methods are for the carrier's."""

    route = "by Bluetooth"
    refusal = ""

    def __init__(self, keys: Keys, end: End, carrier: Carrier, clock: Callable[[], float] = time.monotonic) -> None:
        self.keys = keys
        self.connected = False
        self._topics, self._carrier, self._clock = Topics(keys.duck, end), carrier, clock
        self._sender, self._receiver = Sender(), Receiver()
        self._receipts: list[Receipt] = []
        self._heard_at = self._chunk_at = 0.0
        self._receive: Receive = lambda _topic, _payload: None
        self._lock = threading.Lock()

    def open(self, receive: Receive) -> None:
        self._receive = receive
        self._carrier.start()

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        """Only sealed messages go this way. The score and the like are for a broker's listeners."""
        if topic == self._topics.outgoing:
            with self._lock:
                self._sender.queue(payload, self._clock())
            self._carrier.wake()

    def spare(self, is_sparing: bool) -> None:
        with self._lock:
            self._receiver.limit(SPARING_BYTES if is_sparing else MAX_BYTES)

    def close(self) -> None:
        self._carrier.stop()
        self.connected = False

    def is_idle(self, now: float) -> bool:
        return self._sender.is_idle and now - self._chunk_at >= _IDLE_S

    def arrive(self, now: float) -> None:
        with self._lock:
            self._sender.reconnect()
        self._receipts, self._heard_at, self.connected = [], now, True
        self._receive(self._topics.peer_presence, ONLINE)

    def hear(self, record: bytes, now: float) -> None:
        """An empty record only says that the other end is there."""
        self._heard_at, payload = now, None
        with self._lock:
            match read_frame(record) if record else None:
                case Receipt() as receipt:
                    self._sender.take(receipt, now)
                case Chunk() as chunk if len(self._receipts) < WINDOW:
                    receipt, payload = self._receiver.take(chunk)
                    self._receipts.append(receipt)
                    self._chunk_at = now
                case Chunk():
                    raise Garbled("flood")
        if payload:
            self._receive(self._topics.incoming, payload)

    def records(self, now: float) -> list[bytes]:
        with self._lock:
            self._sender.expire(now)
            frames, self._receipts = [*self._receipts, *self._sender.chunks()], []
        return [msgspec.msgpack.encode(frame) for frame in frames]

    def tick(self, now: float) -> None:
        """Every few seconds, with a connection or without."""
        with self._lock:
            self._sender.expire(now)
        if self.connected and now - self._heard_at >= SILENCE_S:
            self.connected = False
            self._receive(self._topics.peer_presence, OFFLINE)


class Visit:
    """One connection. It belongs to the road whose keys the other end proves to hold."""

    def __init__(self, end: End, roads: Sequence[BluetoothRoad], now: float) -> None:
        self.road: BluetoothRoad | None = None
        self._roads = roads
        self._tunnel = Tunnel(end, [road.keys for road in roads])
        self._began_at = self._spoke_at = now

    def is_silent(self, now: float) -> bool:
        return not self.road.connected if self.road else now - self._began_at >= SILENCE_S

    def exchange(self, heard: bytes, now: float) -> bytes:
        """What to send next. Raises `Garbled`."""
        for record in self._tunnel.feed(heard):
            if not self.road:
                self.road = next(road for road in self._roads if road.keys is self._tunnel.proven)
                self.road.arrive(now)
            self.road.hear(record, now)
        if self.road:
            for record in self.road.records(now) or [b""] * (now - self._spoke_at >= PING_S):
                self._spoke_at = now
                self._tunnel.send(record)
        return self._tunnel.output()
