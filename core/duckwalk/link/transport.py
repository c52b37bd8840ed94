"""The roads that the link's payloads travel, and the choice between them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from duckwalk.link.topics import OFFLINE, ONLINE, Topics

Receive = Callable[[str, bytes], None]


class Transport(Protocol):
    """May drop or repeat anything: the link's own acknowledgements make up for it.

    It tells of the other end by giving `receive` that end's presence topic. No call may block.
    """

    @property
    def connected(self) -> bool: ...

    @property
    def route(self) -> str:
        """The end of the sentence "Connected …"."""

    @property
    def refusal(self) -> str:
        """Why the other side turned us away, if it did, and the remedy."""

    def open(self, receive: Receive) -> None: ...

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        """A message that is sent again has the very same bytes, so a slow road can go on where it was."""

    def spare(self, is_sparing: bool) -> None:
        """While the duck talks, its memory is for the engines: a road keeps no process of its own running."""

    def close(self) -> None: ...


class Roads:
    """Several roads as one. A payload takes the first on which the other end is known to be."""

    def __init__(self, topics: Topics, roads: Sequence[Transport]) -> None:
        self._topics, self._roads = topics, roads
        self._has_peer = [False] * len(roads)
        self._tell: Receive = lambda _topic, _payload: None

    @property
    def connected(self) -> bool:
        return any(road.connected for road in self._roads)

    @property
    def route(self) -> str:
        return self._best.route

    @property
    def refusal(self) -> str:
        return next((road.refusal for road in self._roads if road.refusal), "")

    def reaches_by(self, road: Transport) -> bool:
        return road in self._with_peer

    def open(self, receive: Receive) -> None:
        self._tell = receive
        for number, road in enumerate(self._roads):
            road.open(partial(self._receive, number))

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        self._best.publish(topic, payload, retain)

    def spare(self, is_sparing: bool) -> None:
        for road in self._roads:
            road.spare(is_sparing)

    def close(self) -> None:
        for road in self._roads:
            road.close()

    @property
    def _best(self) -> Transport:
        return next(iter(self._with_peer or [road for road in self._roads if road.connected]), self._roads[0])

    @property
    def _with_peer(self) -> list[Transport]:
        return [road for road, has_peer in zip(self._roads, self._has_peer, strict=True) if has_peer and road.connected]

    def _receive(self, number: int, topic: str, payload: bytes) -> None:
        if topic == self._topics.peer_presence:
            self._has_peer[number] = payload == ONLINE
            payload = ONLINE if payload == ONLINE or self._with_peer else OFFLINE
        self._tell(topic, payload)
