"""The road that the link's payloads travel: the protocol, and MQTT 3.1.1 as its first form."""

import secrets
from collections.abc import Callable
from typing import Protocol

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from duckwalk.link.topics import OFFLINE, ONLINE, Topics
from duckwalk.settings.config import LinkConfig

KEEPALIVE_S = 10
"""Wi-Fi that dies without closing the connection is noticed after twice this."""
_RECONNECT_S = (1, 4)


class Transport(Protocol):
    """May drop or repeat anything: the link's own acknowledgements make up for it."""

    @property
    def connected(self) -> bool: ...

    @property
    def refusal(self) -> str:
        """Why the other side turned us away, if it did."""

    def open(self, receive: Callable[[str, bytes], None]) -> None: ...

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None: ...

    def close(self) -> None: ...


class MqttTransport:
    """Everything goes at QoS 0 in a clean session. Higher levels would queue an old nudge and buzz it hours later."""

    def __init__(self, config: LinkConfig, topics: Topics) -> None:
        self.refusal = ""
        self._address = config.address
        self._topics = topics
        self._client = mqtt.Client(CallbackAPIVersion.VERSION2, f"dw-{topics.end}-{secrets.token_hex(6)}")
        if config.username:
            self._client.username_pw_set(config.username, config.password)
        self._client.will_set(topics.presence, OFFLINE, retain=True)
        self._client.reconnect_delay_set(*_RECONNECT_S)
        self._client.on_connect = lambda _client, _data, _flags, reason, _properties: self._joined(reason)
        # Announcing ourselves makes the other end send its outbox, so we must be listening first.
        self._client.on_subscribe = lambda *_: self.publish(topics.presence, ONLINE, retain=True)

    @property
    def connected(self) -> bool:
        return self._client.is_connected()

    def open(self, receive: Callable[[str, bytes], None]) -> None:
        """Connects in the background, and keeps trying for ever."""
        self._client.on_message = lambda _client, _data, message: receive(message.topic, bytes(message.payload))
        self._client.connect_async(*self._address, keepalive=KEEPALIVE_S)
        self._client.loop_start()

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        self._client.publish(topic, payload, retain=retain)

    def close(self) -> None:
        self.publish(self._topics.presence, OFFLINE, retain=True)
        self._client.disconnect()
        self._client.loop_stop()

    def _joined(self, reason: ReasonCode) -> None:
        self.refusal = str(reason) if reason.is_failure else ""
        if not reason.is_failure:
            self._client.subscribe([(self._topics.incoming, 0), (self._topics.peer_presence, 0)])
