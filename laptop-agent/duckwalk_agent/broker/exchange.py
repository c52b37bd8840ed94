"""The broker's rules, with no I/O: who is in, what each listens to, and what is retained.

It is as much of MQTT as the link uses. Sessions are always clean, and everything is delivered at QoS 0.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from duckwalk.link.keys import Keys
from duckwalk.link.network.framing import Malformed
from duckwalk.link.network.session import Publication
from duckwalk_agent.broker.packets import Body, Kind, Verdict, packet, publish_packet, read_connect, read_publish
from duckwalk_agent.broker.rights import Rights, covers, rights_of

MAX_SESSIONS, MAX_SUBSCRIPTIONS = 8, 32
"""For each device, and for each session. A new session ends the oldest, which has most likely died unnoticed."""
MAX_RETAINED, MAX_RETAINED_BYTES = 64, 16_384
"""For each device, so that a duck cannot crowd out the laptop; and for each message."""
_DENIED = 0x80


@dataclass(eq=False)
class Client:
    send: Callable[[bytes], None]
    hang_up: Callable[[], object]
    count: Callable[[str], None]
    """Takes what was turned away, as the end of "The broker turned away …"."""
    name: str = ""
    keepalive_s: int = 0
    will: Publication | None = None
    filters: set[str] = field(default_factory=set)


class Exchange:
    """A packet that breaks the protocol raises Malformed, and whoever called must then hang up."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._clients: dict[Client, Rights] = {}
        self._retained: dict[str, tuple[str, bytes]] = {}
        """For each topic, the device that set it and the payload."""

    def admit(self, client: Client, first_byte: int, data: bytes) -> bool:
        """Takes a client's first packet."""
        if first_byte != Kind.CONNECT:
            raise Malformed
        if not (connect := read_connect(Body(data))):
            return _answer(client, Verdict.WRONG_VERSION)
        if not connect.username:
            return _answer(client, Verdict.NOT_AUTHORIZED)
        if not (rights := rights_of(self._keys, connect.username, connect.password)):
            client.count("a wrong password")
            return _answer(client, Verdict.WRONG_PASSWORD)
        if connect.will and not rights.may_publish(connect.will.topic):
            client.count("a will for a forbidden topic")
            return _answer(client, Verdict.NOT_AUTHORIZED)
        client.name, client.keepalive_s, client.will = connect.client_id, connect.keepalive_s, connect.will
        kin = [other for other, theirs in self._clients.items() if theirs == rights]
        for other in [other for other in kin if client.name and other.name == client.name] or kin[: 1 - MAX_SESSIONS]:
            self.part(other)
            other.hang_up()
        self._clients[client] = rights
        return _answer(client, Verdict.ACCEPTED)

    def take(self, client: Client, first_byte: int, data: bytes) -> bool:
        """Takes any later packet. Whether the session goes on."""
        if not (rights := self._clients.get(client)):
            return False
        body = Body(data)
        match first_byte:
            case _ if first_byte & 0xF0 == Kind.PUBLISH:
                publication, receipt = read_publish(first_byte, body)
                self._publish(client, rights, publication)
                client.send(receipt)
            case Kind.PUBREL:
                client.send(packet(Kind.PUBCOMP, body.take(2)))
            case Kind.SUBSCRIBE:
                self._subscribe(client, rights, body)
            case Kind.UNSUBSCRIBE:
                number = body.take(2)
                while body.left:
                    client.filters.discard(body.filter())
                client.send(packet(Kind.UNSUBACK, number))
            case Kind.PINGREQ:
                client.send(packet(Kind.PINGRESP))
            case Kind.DISCONNECT:
                client.will = None
                return False
            case _:
                raise Malformed
        return True

    def part(self, client: Client) -> None:
        if (rights := self._clients.pop(client, None)) and client.will:
            self._publish(client, rights, client.will)

    def _publish(self, client: Client, rights: Rights, publication: Publication) -> None:
        topic, payload, retain = publication
        if not rights.may_publish(topic):
            client.count("a message for a forbidden topic")
            return
        if retain:
            self._retained.pop(topic, None)
            held = sum(device == rights.device for device, _ in self._retained.values())
            if held >= MAX_RETAINED or len(payload) > MAX_RETAINED_BYTES:
                client.count("a message that it has no room to retain")
            elif payload:
                self._retained[topic] = rights.device, payload
        delivery = publish_packet(topic, payload)
        for other in self._clients:
            if any(covers(topics, topic) for topics in other.filters):
                other.send(delivery)

    def _subscribe(self, client: Client, rights: Rights, body: Body) -> None:
        number, codes, granted = body.take(2), bytearray(), set()
        while body.left or not codes:
            topics, qos = body.filter(), body.number(1)
            if qos > 2 or len(codes) == MAX_SUBSCRIPTIONS:
                raise Malformed
            if is_granted := rights.may_subscribe(topics) and len(client.filters | {topics}) <= MAX_SUBSCRIPTIONS:
                client.filters.add(topics)
                granted.add(topics)
            codes.append(0 if is_granted else _DENIED)
        client.send(packet(Kind.SUBACK, number + codes))
        for topic, (_, payload) in self._retained.items():
            if any(covers(topics, topic) for topics in granted):
                client.send(publish_packet(topic, payload, retain=True))


def _answer(client: Client, verdict: Verdict) -> bool:
    client.send(packet(Kind.CONNACK, bytes([0, verdict])))
    return verdict is Verdict.ACCEPTED
