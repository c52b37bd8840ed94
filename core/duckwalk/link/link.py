"""One end of the link. It sends the outbox until it is acknowledged, and applies each message that arrives once."""

import threading
import time
from collections import Counter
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
MAX_UNREAD, MAX_UNREAD_BYTES = 64, 2 * MAX_BYTES
"""A flood is dropped here, and real messages among it come again."""
_NEWER = "A message from a newer DuckWalk cannot be read here, and waits at its sender. Upgrade the {end}'s."


@dataclass
class News:
    """What one poll brought."""

    received: list[Message] = field(default_factory=list)
    delivered: list[Message] = field(default_factory=list)
    changes: list[Report] = field(default_factory=list)
    """In the state of the connection, for the log."""


class Link:
    """Only `poll` touches the store, so the owner's thread does all the work. `wake` tells it when to."""

    def __init__(
        self,
        mailbox: Mailbox,
        keys: Keys,
        topics: Topics,
        transport: Transport,
        greeting: Callable[[], Message] | None = None,
        shares_outbox: bool = False,
    ) -> None:
        """`greeting` is told whenever the other end turns up, and again ahead of the outbox: it sets a clock there.

        A link that `shares_outbox` with others sends only to a peer that it knows is there, or two might take one walk.
        """
        self.mailbox = mailbox
        self.topics = topics
        self.transport = transport
        self.dropped: Counter[str] = Counter()
        self.peer_online = False
        self.keys = keys
        self._greeting, self._owes_greeting = greeting, False
        self._status = Report("connecting", "")
        self._shares_outbox = shares_outbox
        self._news = News()
        self._arriving = threading.Lock()
        self._unread: list[bytes] = []
        self._presence: bytes | None = None
        self._in_flight: dict[tuple[str, int], bytes] = {}
        self._sent_at: dict[int, float] = {}

    def open(self, wake: Callable[[], object]) -> None:
        def receive(topic: str, payload: bytes) -> None:
            with self._arriving:
                is_first = not self._unread and self._presence is None
                if topic == self.topics.peer_presence:
                    self._presence = payload
                elif len(self._unread) < MAX_UNREAD and sum(map(len, self._unread), len(payload)) <= MAX_UNREAD_BYTES:
                    self._unread.append(payload)
                else:
                    self.dropped["flood"] += 1
            if is_first:
                wake()

        self.transport.open(receive)

    def close(self) -> None:
        self.transport.close()

    def tell(self, message: Message) -> None:
        """Sends once, now or never, for news that is worthless later."""
        self._publish(message, self.mailbox.next_sequence())

    def poll(self, now: float, keep: Callable[[Message], None]) -> News:
        """`keep` stores a new message, in the same transaction that marks it as applied.

        If the store fails part of the way, the next poll gives the news of what was done before that.
        """
        with self._arriving:
            unread, presence, self._unread, self._presence = self._unread, self._presence, [], None
        if presence is not None:
            self.peer_online = self._owes_greeting = presence == ONLINE
            if self.peer_online:
                self._sent_at.clear()
        for payload in unread:
            self._read(payload, keep)
        if not self.transport.connected:
            self.peer_online = False
            self._sent_at.clear()
        elif self.peer_online or not self._shares_outbox:
            self._send_outbox(now)
        if (status := self._current_status()) != self._status:
            self._news.changes.append(status)
            self._status = status
        news, self._news = self._news, News()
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

    def _read(self, payload: bytes, keep: Callable[[Message], None]) -> None:
        try:
            envelope, message = unseal(payload, self.keys, self.topics.incoming)
        except Refused as refusal:
            self.dropped[why := str(refusal)] += 1
            if why == "newer" and self.dropped[why] == 1:
                self._news.changes.append(Report("newer", _NEWER.format(end=self.topics.end)))
            return
        if isinstance(message, Ack):
            is_ours = message.sender == self.mailbox.sender
            if is_ours and (sent := self.mailbox.acknowledge(message.sequence, self.keys.duck)):
                self._news.delivered.append(sent)
            return
        with transaction(self.mailbox.store):
            if is_new := self.mailbox.admit(envelope.sender, envelope.sequence, message):
                keep(message)
        if is_new:
            self._news.received.append(message)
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
