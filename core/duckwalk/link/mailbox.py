"""The link's tables: the outbox, and the memory of what has been applied.

A message's id is its sender and sequence number. Each message also has a slot. A newer message replaces an older
one in the same slot, in the outbox and at the receiver: so there is one current breadcrumb, and one copy of a walk.
A recipient is the name in a set of keys. A message with none is for whoever is there.
"""

import secrets
import sqlite3

import msgspec

from duckwalk.link.topics import End
from duckwalk.messages import Message
from duckwalk.storage import Migrations, transaction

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
_IS_LIVE = "(expires_at IS NULL OR expires_at > ?)"
_IS_FOR = "recipient IN ('', ?)"


class Mailbox:
    def __init__(self, store: sqlite3.Connection, end: End) -> None:
        self.store = store
        with transaction(store):
            # The name lives and dies with the counter, so a wiped store is a new sender and not a replay.
            store.execute(
                "INSERT INTO link_identity SELECT ?, 0 WHERE NOT EXISTS (SELECT * FROM link_identity)",
                (f"{end}-{secrets.token_hex(6)}",),
            )
        self.sender: str = store.execute("SELECT sender FROM link_identity").fetchone()[0]

    def next_sequence(self) -> int:
        return int(
            self.store.execute("UPDATE link_identity SET sequence = sequence + 1 RETURNING sequence").fetchall()[0][0]
        )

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
        return bytes(self.store.execute("SELECT body FROM outbox WHERE sequence = ?", (sequence,)).fetchone()[0])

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

    def expire(self, wall_clock: float) -> None:
        self.store.execute(f"DELETE FROM outbox WHERE NOT {_IS_LIVE}", (wall_clock,))

    def admit(self, sender: str, sequence: int, message: Message) -> bool:
        """Records the message as applied. False for a repeat, and for one that a newer one has overtaken."""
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
