"""The road through an MQTT 3.1.1 broker."""

import secrets
from collections.abc import Callable

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from duckwalk.link.keys import Keys
from duckwalk.link.topics import OFFLINE, ONLINE, Topics
from duckwalk.settings.link_config import LinkConfig

KEEPALIVE_S = 10
"""Wi-Fi that dies without closing the connection is noticed after twice this."""
_RECONNECT_S = (1, 4)


class MqttTransport:
    """Everything goes at QoS 0 in a clean session. Higher levels would queue an old nudge and buzz it hours later."""

    route = "to the broker"

    def __init__(self, config: LinkConfig, topics: Topics, keys: Keys) -> None:
        self.refusal = ""
        self.is_external = bool(keys.broker.url if keys.broker else config.broker)
        """The broker is the user's own, and not the agent's."""
        self._filters = [topics.incoming, topics.peer_presence]
        self.when_joined: list[Callable[[], object]] = []
        """Called on the network's thread, each time that the connection is made and listening."""
        self._address = config.address
        self._topics = topics
        self._client = mqtt.Client(CallbackAPIVersion.VERSION2, f"dw-{topics.end}-{secrets.token_hex(6)}")
        if config.username:
            self._client.username_pw_set(config.username, config.password)
        self._client.will_set(topics.presence, OFFLINE, retain=True)
        self._client.reconnect_delay_set(*_RECONNECT_S)
        self._client.on_connect = lambda _client, _data, _flags, reason, _properties: self._joined(reason)
        # Announcing ourselves makes the other end send its outbox, so we must be listening first.
        self._client.on_subscribe = lambda *_: self._announce()

    @property
    def connected(self) -> bool:
        return self._client.is_connected()

    def open(self, receive: Callable[[str, bytes], None]) -> None:
        """Connects in the background, and keeps trying for ever."""
        self._client.on_message = lambda _client, _data, message: receive(message.topic, bytes(message.payload))
        self._client.connect_async(*self._address, keepalive=KEEPALIVE_S)
        self._client.loop_start()

    def subscribe(self, topics: str, hear: Callable[[str, bytes, bool], None]) -> None:
        """Before `open`. `hear` gets the topic, the payload and whether it was retained, on the network's thread."""
        self._filters.append(topics)
        self._client.message_callback_add(
            topics, lambda _client, _data, message: hear(message.topic, bytes(message.payload), message.retain)
        )

    def spare(self, is_sparing: bool) -> None:
        """It holds nothing that it could give back."""

    def publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        self._client.publish(topic, payload, retain=retain)

    def close(self) -> None:
        self.publish(self._topics.presence, OFFLINE, retain=True)
        self._client.disconnect()
        self._client.loop_stop()

    def _joined(self, reason: ReasonCode) -> None:
        self.refusal = (
            f"The broker refused us: {reason}. Check `username` and `password` under [link]." * reason.is_failure
        )
        if not reason.is_failure:
            self._client.subscribe([(topics, 0) for topics in self._filters])

    def _announce(self) -> None:
        self.publish(self._topics.presence, ONLINE, retain=True)
        for call in self.when_joined:
            call()
