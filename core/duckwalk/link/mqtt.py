"""The road through an MQTT 3.1.1 broker."""

import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache

from paho.mqtt.client import topic_matches_sub

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import Keys
from duckwalk.link.network.framing import MAX_PACKET_BYTES
from duckwalk.link.network.session import ANSWER_S, RIGHTS_REMEDY, Publication, Session, join
from duckwalk.link.network.ways import way_to_broker
from duckwalk.link.topics import OFFLINE, ONLINE, Topics
from duckwalk.link.transport import Receive
from duckwalk.settings.link_config import LinkConfig

MAX_WAITING, MAX_WAITING_BYTES = 256, 2 * MAX_PACKET_BYTES
"""On a connection that has stalled, more is dropped. The link sends it again."""
_SHORT_BYTES = 1024
"""Two events may be the same bytes, and both be news. Nothing longer is."""
_RETRY_S = (0.25, 0.5, 1, 2)
"""From the start of one try to the next. The last goes on for ever."""
_REFUSED_S = 4
"""A refusal costs both sides a handshake, and lasts until somebody mends it."""
_STEADY_S = 10
"""A connection that lasted this long was no failed try."""
_TICK_S = 1
_GOODBYE_S = 0.05
"""How long `close` gives a working connection to say goodbye before the program ends. Failing that, the will does."""


class MqttTransport:
    """Everything goes at QoS 0 in a clean session. Higher levels would queue an old nudge and buzz it hours later."""

    route = "to the broker"

    def __init__(self, config: LinkConfig, topics: Topics, keys: Keys) -> None:
        self.connected, self.refusal = False, ""
        self.is_external = bool(keys.broker.url if keys.broker else config.broker)
        """The broker is the user's own, and not the agent's."""
        self.when_joined: list[Callable[[], object]] = []
        """Called on the network's thread, each time that the connection is made and listening."""
        self._topics, self._client_id = topics, f"dw-{topics.end}-{secrets.token_hex(6)}"
        self._way = cache(lambda: way_to_broker(config, keys, topics.end))  # a bad file is read again at each try
        self._hearers: dict[str, Callable[[str, bytes, bool], None]] = {}
        self._waiting: list[Publication] = []
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._clapper: socket.socket | None = None
        self._thread: threading.Thread | None = None

    def open(self, receive: Receive) -> None:
        """Connects in the background, and keeps trying for ever."""
        self._thread = threading.Thread(target=self._run, args=[receive], daemon=True)
        self._thread.start()

    def subscribe(self, topics: str, hear: Callable[[str, bytes, bool], None]) -> None:
        """Before `open`. `hear` gets the topic, the payload and whether it was retained, on the network's thread."""
        self._hearers[topics] = hear

    def spare(self, is_sparing: bool) -> None:
        """It holds nothing that it could give back."""

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        publication = Publication(topic, payload, retain)
        with self._lock:
            if not self.connected or len(topic.encode()) + len(payload) + 2 > MAX_PACKET_BYTES:
                return
            if retain:  # only the newest state counts
                self._waiting = [other for other in self._waiting if not (other.retain and other.topic == topic)]
            elif len(payload) > _SHORT_BYTES and publication in self._waiting:
                return  # the link repeats itself faster than a slow network takes a walk
            size = len(payload) + sum(len(other.payload) for other in self._waiting)
            if len(self._waiting) < MAX_WAITING and size <= MAX_WAITING_BYTES:
                self._waiting.append(publication)
        self._ring()

    def close(self) -> None:
        self._closed.set()
        self._ring()
        if self._thread and self.connected:
            self._thread.join(_GOODBYE_S)

    def _ring(self) -> None:
        with self._lock, suppress(BlockingIOError):  # then it is ringing already
            if self._clapper:
                self._clapper.send(b".")

    def _run(self, receive: Receive) -> None:
        failures = 0
        while not self._closed.is_set():
            began = time.monotonic()
            try:
                with closing(join(self._way(), self._client_id, self._topics.presence)) as session:
                    if not self._closed.is_set():
                        self._announce(session)
                        self._serve(session, receive)
            except DuckWalkError as error:
                self.refusal = str(error)
            except OSError:
                self.refusal = ""
            spent_s = time.monotonic() - began
            failures = 0 if spent_s > _STEADY_S else min(failures + 1, len(_RETRY_S) - 1)
            self._closed.wait((_REFUSED_S if self.refusal else _RETRY_S[failures]) - spent_s)

    def _announce(self, session: Session) -> None:
        """It makes the other end send its outbox, so we must be listening first."""
        topics = self._topics
        denied = session.subscribe([topics.incoming, topics.peer_presence], [topics.presence, *self._hearers])
        session.publish(Publication(topics.presence, ONLINE, retain=True))
        # Mosquitto grants every subscription, and then applies its ACL in silence.
        if topics.presence not in denied and not session.wait(lambda: bool(session.heard), ANSWER_S):
            raise DuckWalkError(f"Nothing under {topics.under('#')} gets through {self._way().name}. {RIGHTS_REMEDY}")

    def _serve(self, session: Session, receive: Receive) -> None:
        bell, clapper = socket.socketpair()
        with bell, clapper:
            bell.setblocking(False)
            clapper.setblocking(False)
            self._clapper, self.connected, self.refusal = clapper, True, ""
            try:
                for call in self.when_joined:
                    call()
                while not self._closed.is_set():
                    while session.heard:
                        self._pass_on(session.heard.popleft(), receive)
                    self._send(session)
                    session.step(_TICK_S, bell)
                    with suppress(BlockingIOError):
                        bell.recv(4096)
                self.publish(self._topics.presence, OFFLINE, retain=True)
                if session.wait(lambda: self._send(session), _TICK_S):
                    session.leave()
            finally:
                with self._lock:
                    self._clapper, self.connected, self._waiting = None, False, []
                # The broker may come back without its state, and then has no will to say that the other end has gone.
                receive(self._topics.peer_presence, OFFLINE)

    def _send(self, session: Session) -> bool:
        """paho's queue has no limit, so it gets one at a time. Whether all have gone."""
        while not session.is_sending:
            with self._lock:
                if not self._waiting:
                    return True
                publication = self._waiting.pop(0)
            session.publish(publication)
        return False

    def _pass_on(self, heard: Publication, receive: Receive) -> None:
        # Neither end retains an envelope, so a retained one is old, and might be a nudge.
        if heard.topic == self._topics.peer_presence or (heard.topic == self._topics.incoming and not heard.retain):
            receive(heard.topic, heard.payload)
        elif heard == (self._topics.presence, OFFLINE, False):
            # The will of a connection that died unnoticed can come after this one's greeting.
            self.publish(self._topics.presence, ONLINE, retain=True)
        for topics, hear in self._hearers.items():
            if topic_matches_sub(topics, heard.topic):
                hear(*heard)
