"""One MQTT connection, from the dialling to its end. Only one thread may use it."""

import selectors
import socket
import struct
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.properties import MQTTException  # type: ignore[attr-defined]
from paho.mqtt.reasoncodes import ReasonCode

from duckwalk.errors import DuckWalkError
from duckwalk.link.access import Address
from duckwalk.link.network.dialling import dial
from duckwalk.link.network.framing import CappedSocket, Malformed, tune
from duckwalk.link.network.trust import speaks_tls
from duckwalk.link.network.ways import Login, Way
from duckwalk.link.topics import OFFLINE

KEEPALIVE_S = 10
"""Wi-Fi that dies without closing the connection is noticed after twice this, at the latest."""
ANSWER_S = 4
"""For each step of joining. A longer wait would be spent on a dead connection after the network is back."""
RIGHTS_REMEDY = "Give each user of the broker the rights in docs/network.md."
_MAX_EARLY = 16
"""Messages held while we join."""
_PARSING_FAILURES = (Malformed, struct.error, ValueError, LookupError, MQTTException)


class Publication(NamedTuple):
    topic: str
    payload: bytes
    retain: bool = False


class _WrongLogin(DuckWalkError):
    pass


class _HungUp(ConnectionResetError):
    """With no answer to our CONNECT."""


class _Client(mqtt.Client):
    """paho, on a connection of our making: it could neither pin a certificate nor cap a packet."""

    connection: CappedSocket

    def _create_socket(self) -> CappedSocket:
        return self.connection


class Session:
    """A step raises OSError when the connection is lost, and DuckWalkError when the user can do something about it."""

    def __init__(self, way: Way, connection: socket.socket, client_id: str) -> None:
        self.heard: deque[Publication] = deque(maxlen=_MAX_EARLY)
        self._way, self._socket = way, CappedSocket(connection)
        self._answers: list[list[ReasonCode]] = []
        self._client = client = _Client(CallbackAPIVersion.VERSION2, client_id, reconnect_on_failure=False)
        client.connection = self._socket
        client.disable_logger()  # it would print a line for each lost connection
        # Methods as callbacks would make a cycle, and keep a dead session's buffers until the next collection.
        heard, answers = self.heard, self._answers
        client.on_connect = lambda _client, _data, _flags, reason, _properties: answers.append([reason])
        client.on_subscribe = lambda _client, _data, _id, reasons, _properties: answers.append(reasons)
        client.on_message = lambda _client, _data, it: heard.append(Publication(it.topic, bytes(it.payload), it.retain))

    @property
    def is_sending(self) -> bool:
        return self._client.want_write()

    def log_in(self, login: Login, will_topic: str) -> None:
        if login.username:
            self._client.username_pw_set(login.username, login.password or None)
        if will_topic:
            self._client.will_set(will_topic, OFFLINE, retain=True)
        self._client.connect("unused", keepalive=KEEPALIVE_S)
        with suppress(ConnectionError):  # paho hangs up on a refusal
            if not self.wait(lambda: bool(self._answers), ANSWER_S):
                raise TimeoutError
        if not self._answers:
            raise _HungUp
        if (reason := self._answers.pop()[0]).is_failure:
            raise _WrongLogin(f"We were refused by {self._way.name}: {str(reason).lower()}. {self._way.login_remedy}")

    def subscribe(self, needed: Sequence[str], wanted: Sequence[str] = ()) -> list[str]:
        """Gives those of the wanted that the broker denies."""
        filters = [*needed, *wanted]
        self._client.subscribe([(topics, 0) for topics in filters])
        if not self.wait(lambda: bool(self._answers), ANSWER_S):
            raise TimeoutError
        denied = [topics for topics, reason in zip(filters, self._answers.pop(), strict=False) if reason.is_failure]
        if denied and denied[0] in needed:
            raise DuckWalkError(f"We may not subscribe to {denied[0]} at {self._way.name}. {RIGHTS_REMEDY}")
        return denied

    def publish(self, publication: Publication) -> None:
        self._client.publish(publication.topic, publication.payload, retain=publication.retain)

    def wait(self, is_done: Callable[[], bool], limit_s: float) -> bool:
        deadline = time.monotonic() + limit_s
        while not is_done() and (left_s := deadline - time.monotonic()) > 0:
            self.step(left_s)
        return is_done()

    def step(self, limit_s: float, bell: socket.socket | None = None) -> None:
        """Waits until the network or `bell` has news, and reads at most one packet."""
        if not self._client.socket():
            raise ConnectionResetError
        self._answers.clear()  # nobody waited for them
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ | selectors.EVENT_WRITE * self.is_sending)
            if bell:
                selector.register(bell, selectors.EVENT_READ)
            selector.select(0 if self._socket.pending() else limit_s)
        try:
            failure = self._client.loop_read() or self._client.loop_write() or self._client.loop_misc()
        except _PARSING_FAILURES:
            setting = "broker" if self._way.is_users_own else "port"
            raise DuckWalkError(
                f"What answers for {self._way.name} does not speak MQTT. Set `{setting}` under [link] to another port."
            ) from None
        if failure:
            raise ConnectionResetError

    def leave(self) -> None:
        """Without the will."""
        self._client.disconnect()

    def close(self) -> None:
        self._socket.close()


def join(way: Way, client_id: str, will_topic: str = "") -> Session:
    """One try at each place. A place that refuses us does not keep us from the next."""
    addresses = way.places.addresses()
    failures: list[OSError | DuckWalkError] = []
    for login in way.logins:
        try:
            for address, connection in dial(addresses):
                try:
                    session = _greet(way, connection, login, client_id, will_topic)
                except DuckWalkError as refusal:
                    failures.insert(0, refusal)
                except OSError as error:
                    failures.append(_explained(error, way, address))
                else:
                    way.places.reached(address)
                    return session
        except OSError as error:
            failures.append(error)
        if not isinstance(failures[0], _WrongLogin):
            break
    raise failures[0]


def _greet(way: Way, connection: socket.socket, login: Login, client_id: str, will_topic: str) -> Session:
    try:
        tune(connection)
        connection.settimeout(ANSWER_S)
        connection = way.tls(connection) if way.tls else connection
        (session := Session(way, connection, client_id)).log_in(login, will_topic)
    except BaseException:
        connection.close()
        raise
    return session


def _explained(error: OSError, way: Way, address: Address) -> OSError | DuckWalkError:
    """A hang-up is mostly the network's doing, but it is also all that a broker says to the wrong scheme."""
    if isinstance(error, TimeoutError) or not way.is_users_own:
        return error
    # TLS 1.2 refuses a client in the handshake. TLS 1.3 does so after it, and its alert is often lost in the hang-up.
    if way.tls and (isinstance(error, _HungUp) or "_ALERT_" in str(getattr(error, "reason", ""))):
        remedy = "If it asks for a client certificate, set `cert_file` and `key_file` under [link] to one it trusts."
        return DuckWalkError(f"TLS is broken off by {way.name}. {remedy}")
    if way.tls:
        return DuckWalkError(f"TLS fails with {way.name}. Set `broker` under [link] to its port for TLS, often 8883.")
    if speaks_tls(address):
        return DuckWalkError(f"We need TLS for {way.name}. Start `broker` under [link] with mqtts://")
    return error
