"""The link's tables: the outbox, and the memory of what has been applied.

A message's id is its sender and sequence number. Each message also has a slot. A newer message replaces an older
one in the same slot, in the outbox and at the receiver: so there is one current breadcrumb, and one copy of a walk.
A recipient is the name in a set of keys. A message with none is for whoever is there.
"""

import secrets
import sqlite3
from typing import Annotated

import msgspec
from msgspec import Meta

from duckwalk.link.topics import End
from duckwalk.messages import Message, SequenceNumber, Walk
from duckwalk.storage.database import Migrations, Shapes, transaction

MIGRATIONS: Migrations = [
    [
        "CREATE TABLE link_identity (sender TEXT NOT NULL, sequence INTEGER NOT NULL)",
        "CREATE TABLE outbox (sequence INTEGER PRIMARY KEY, slot TEXT UNIQUE, body BLOB NOT NULL, expires_at REAL)",
        "CREATE TABLE applied (sender TEXT, slot TEXT, sequence INTEGER NOT NULL, PRIMARY KEY (sender, slot))",
    ],
    [
        "ALTER TABLE outbox ADD recipient TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE outbox ADD kind TEXT NOT NULL DEFAULT ''",
        "UPDATE outbox SET kind = substr(slot, 1, instr(slot || '/', '/') - 1)",
        "CREATE INDEX outbox_by_kind ON outbox (kind, sequence, recipient, expires_at)",
    ],
]
SHAPES: Shapes = {
    "link_identity": {
        "sender": Annotated[str, Meta(pattern=r"^(duck|laptop)-[0-9a-f]{12}\Z")],
        "sequence": SequenceNumber,
    },
    "outbox": {"sequence": SequenceNumber, "body": Message},
    "applied": {"sender": str, "slot": str, "sequence": SequenceNumber},
}
LONGEST_LIFE_S = 600
"""Of a message that expires. One with longer left was posted before the clock was put back, and counts as expired."""
_IS_LIVE = f"(expires_at IS NULL OR expires_at - ? BETWEEN 0 AND {LONGEST_LIFE_S})"
_IS_FOR = "recipient IN ('', ?)"


class Mailbox:
    def __init__(self, store: sqlite3.Connection, end: End) -> None:
        self.store, self._end = store, end

    @property
    def sender(self) -> str:
        """The name lives and dies with the counter, so a wiped store is a new sender and not a replay."""
        while not (row := self.store.execute("SELECT sender FROM link_identity").fetchone()):
            self.store.execute(
                "INSERT INTO link_identity SELECT ?, 0 WHERE NOT EXISTS (SELECT * FROM link_identity)",
                (f"{self._end}-{secrets.token_hex(6)}",),
            )
        return str(row[0])

    def renew_sender(self) -> None:
        """For when the counter may go back: the store was salvaged, or has left a disk that will be read again."""
        self.store.execute("DELETE FROM link_identity")

    def next_sequence(self) -> int:
        """Past all that are in the outbox, which may have been salvaged without the counter."""
        query = (
            "UPDATE link_identity SET sequence = 1 + max(sequence, (SELECT coalesce(max(sequence), 0) FROM outbox))"
            " WHERE sender = ? RETURNING sequence"
        )
        return int(self.store.execute(query, (self.sender,)).fetchall()[0][0])

    def post(self, message: Message, expires_at: float | None = None, recipient: str = "") -> int:
        """Keeps the message until it is acknowledged, replaced, or past `expires_at`. Gives its sequence number."""
        with transaction(self.store):
            row = (self.next_sequence(), _slot(message), msgspec.json.encode(message), expires_at, recipient)
            self.store.execute("INSERT OR REPLACE INTO outbox VALUES (?, ?, ?, ?, ?, ?)", (*row, _kind(type(message))))
        return row[0]

    def waiting(self, wall_clock: float) -> list[int]:
        """The sequence numbers still to be delivered, oldest first."""
        return self._sequences(f"SELECT sequence FROM outbox WHERE {_IS_LIVE} ORDER BY sequence", wall_clock)

    def count(self, kind: type[Message], recipient: str | None = None) -> int:
        query = "SELECT count(*) FROM outbox WHERE kind = ?1 AND (?2 IS NULL OR recipient IN ('', ?2))"
        return int(self.store.execute(query, (_kind(kind), recipient)).fetchone()[0])

    def due(self, wall_clock: float, recipient: str) -> list[int]:
        """The oldest of each kind. So walks arrive in their order, and a long one holds up nothing else."""
        query = f"SELECT min(sequence) FROM outbox WHERE {_IS_LIVE} AND {_IS_FOR} GROUP BY kind ORDER BY 1"
        return self._sequences(query, wall_clock, recipient)

    def body(self, sequence: int) -> bytes:
        """It is decoded first: the other end would refuse a damaged one for ever, and the rest would wait behind it."""
        query = "SELECT CAST(body AS BLOB) FROM outbox WHERE sequence = ?"
        (body,) = self.store.execute(query, (sequence,)).fetchone() or (b"",)
        msgspec.json.decode(body, type=Message)
        return bytes(body)

    def address(self, sequence: int, recipient: str) -> None:
        """A message that was for whoever is there is now for this recipient alone."""
        self.store.execute(
            "UPDATE outbox SET recipient = ? WHERE sequence = ? AND recipient = ''", (recipient, sequence)
        )

    def acknowledge(self, sequence: int, recipient: str = "") -> Message | None:
        """Takes a delivered message out of the outbox and returns it, unless it is out already."""
        query = f"DELETE FROM outbox WHERE sequence = ? AND {_IS_FOR} RETURNING body"
        rows = self.store.execute(query, (sequence, recipient)).fetchall()
        message: Message | None = msgspec.json.decode(rows[0][0], type=Message) if rows else None
        return message

    def withdraw(self, kind: type[Message], recipient: str = "", name: str = "") -> None:
        """Takes out, undelivered, the message of this kind whose `id` is `name`, or else all of the kind."""
        query = "DELETE FROM outbox WHERE kind = ?1 AND recipient = ?2 AND (?3 = '' OR slot = ?1 || '/' || ?3)"
        self.store.execute(query, (_kind(kind), recipient, name))

    def expire(self, wall_clock: float) -> bool:
        """Whether there was anything to delete."""
        return self.store.execute(f"DELETE FROM outbox WHERE NOT {_IS_LIVE}", (wall_clock,)).rowcount > 0

    def admit(self, sender: str, sequence: int, message: Message) -> bool:
        """Records the message as applied. False for a repeat, and for one that a newer one has overtaken."""
        by_anyone = "SELECT * FROM applied WHERE slot = ?"
        if isinstance(message, Walk) and self.store.execute(by_anyone, (_slot(message),)).fetchone():
            return False  # a renewed sender must not bring back a walk that you have since forgotten
        change = self.store.execute(
            "INSERT INTO applied VALUES (?, ?, ?) ON CONFLICT (sender, slot)"
            " DO UPDATE SET sequence = excluded.sequence WHERE excluded.sequence > sequence",
            (sender, _slot(message), sequence),
        )
        return change.rowcount > 0

    def _sequences(self, query: str, *values: object) -> list[int]:
        return [sequence for (sequence,) in self.store.execute(query, values)]


def _kind(shape: type[Message]) -> str:
    return str(shape.__struct_config__.tag)


def _slot(message: Message) -> str:
    """A message with an `id` has a slot to itself."""
    return "/".join(filter(None, [_kind(type(message)), getattr(message, "id", "")]))
