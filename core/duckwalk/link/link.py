"""One end of the link. It sends the outbox until it is acknowledged, and applies each message that arrives once."""

import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from duckwalk.link.envelope import MAX_BYTES, Refused, seal, unseal
from duckwalk.link.keys import Keys
from duckwalk.link.mailbox import Mailbox
from duckwalk.link.topics import ONLINE, Topics
from duckwalk.link.transport import Transport
from duckwalk.messages import Ack, Message
from duckwalk.reports import Report
from duckwalk.storage.database import transaction

RESEND_S = 3.0
RESEND_TO_ABSENT_S = 60.0
"""An absent peer announces its return, so this only covers a broker that lost the announcement."""
_MAX_UNREAD = 64
"""A flood is dropped here, and real messages among it come again."""


@dataclass
class News:
    """What one poll brought."""

    received: list[Message] = field(default_factory=list)
    delivered: list[Message] = field(default_factory=list)
    changes: list[Report] = field(default_factory=list)
    """In the state of the connection."""


class Link:
    """Only `poll` touches the store, so the owner's thread does all the work. `wake` tells it when to."""

    def __init__(
        self,
        mailbox: Mailbox,
        keys: Keys,
        topics: Topics,
        transport: Transport,
        greeting: Callable[[], Message] | None = None,
    ) -> None:
        """`greeting` is told whenever the other end turns up, and again ahead of the outbox: it sets a clock there."""
        self.mailbox = mailbox
        self.topics = topics
        self.transport = transport
        self.dropped: Counter[str] = Counter()
        self.peer_online = False
        self.keys = keys
        self._greeting, self._owes_greeting = greeting, False
        self._status = Report("connecting", "")
        self._unread: deque[tuple[str, bytes]] = deque(maxlen=_MAX_UNREAD)
        self._in_flight: dict[tuple[str, int], bytes] = {}
        self._sent_at: dict[int, float] = {}

    def open(self, wake: Callable[[], object]) -> None:
        def receive(topic: str, payload: bytes) -> None:
            if len(self._unread) == _MAX_UNREAD:
                self.dropped["flood"] += 1
            self._unread.append((topic, payload[: MAX_BYTES + 1]))
            wake()

        self.transport.open(receive)

    def close(self) -> None:
        self.transport.close()

    def tell(self, message: Message) -> None:
        """Sends once, now or never, for news that is worthless later."""
        self._publish(message, self.mailbox.next_sequence())

    def poll(self, now: float, keep: Callable[[Message], None]) -> News:
        """`keep` stores a new message, in the same transaction that marks it as applied."""
        news = News()
        while self._unread:
            topic, payload = self._unread.popleft()
            if topic == self.topics.peer_presence:
                self.peer_online = self._owes_greeting = payload == ONLINE
                if self.peer_online:
                    self._sent_at.clear()
            else:
                self._read(payload, keep, news)
        if self.transport.connected:
            self._send_outbox(now)
        else:
            self.peer_online = False
            self._sent_at.clear()
        if (status := self._current_status()) != self._status:
            news.changes.append(status)
            self._status = status
        return news

    def _current_status(self) -> Report:
        if self.transport.connected:
            return Report("online", f"Connected {self.transport.route}.")
        if refusal := self.transport.refusal:
            return Report("trouble", refusal)
        return (
            Report("offline", "The broker is out of reach. Messages wait in the outbox.")
            if self._status.line
            else self._status
        )

    def _read(self, payload: bytes, keep: Callable[[Message], None], news: News) -> None:
        try:
            envelope, message = unseal(payload, self.keys, self.topics.incoming)
        except Refused as refusal:
            self.dropped[str(refusal)] += 1
            return
        if isinstance(message, Ack):
            is_ours = message.sender == self.mailbox.sender
            if is_ours and (sent := self.mailbox.acknowledge(message.sequence, self.keys.duck)):
                news.delivered.append(sent)
            return
        with transaction(self.mailbox.store):
            if self.mailbox.admit(envelope.sender, envelope.sequence, message):
                keep(message)
                news.received.append(message)
            else:
                self.dropped["repeat"] += 1
        self._publish(Ack(envelope.sender, envelope.sequence), sequence=0)

    def _send_outbox(self, now: float) -> None:
        patience_s = RESEND_S if self.peer_online else RESEND_TO_ABSENT_S
        due = self.mailbox.due(time.time(), self.keys.duck)
        ids = [(self.mailbox.sender, sequence) for sequence in due]
        self._in_flight = {
            id_: self._in_flight.get(id_) or self._sealed(self.mailbox.body(id_[1]), id_[1]) for id_ in ids
        }
        self._sent_at = {sequence: at for sequence, at in self._sent_at.items() if sequence in due}
        sending = {
            sequence: payload
            for (_, sequence), payload in self._in_flight.items()
            if sequence not in self._sent_at or now - self._sent_at[sequence] >= patience_s
        }
        if self._greeting and (self._owes_greeting or sending):
            self.tell(self._greeting())
            self._owes_greeting = False
        for sequence, payload in sending.items():
            if self.peer_online and self.topics.end == "duck":
                self.mailbox.address(sequence, self.keys.duck)  # or a second laptop would get it too
            self._sent_at[sequence] = now
            self.transport.publish(self.topics.outgoing, payload)

    def _publish(self, message: Message, sequence: int) -> None:
        self.transport.publish(self.topics.outgoing, self._sealed(msgspec.json.encode(message), sequence))

    def _sealed(self, body: bytes, sequence: int) -> bytes:
        return seal(body, self.keys, self.topics.outgoing, self.mailbox.sender, sequence)
