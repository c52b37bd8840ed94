"""The link's tables: the outbox, and the memory of what has been applied.

A message's id is its sender and sequence number. Each message also has a slot. A newer message replaces an older
one in the same slot, in the outbox and at the receiver: so there is one current breadcrumb, and one copy of a walk.
"""

import secrets
import sqlite3

import msgspec

from duckwalk.link.topics import End
from duckwalk.messages import Message, Walk
from duckwalk.storage import Migrations, transaction

MIGRATIONS: Migrations = [
    [
        "CREATE TABLE link_identity (sender TEXT NOT NULL, sequence INTEGER NOT NULL)",
        "CREATE TABLE outbox (sequence INTEGER PRIMARY KEY, slot TEXT UNIQUE, body BLOB NOT NULL, expires_at REAL)",
        "CREATE TABLE applied (sender TEXT, slot TEXT, sequence INTEGER NOT NULL, PRIMARY KEY (sender, slot))",
    ]
]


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

    def post(self, message: Message, expires_at: float | None = None) -> int:
        """Keeps the message until it is acknowledged, replaced, or past `expires_at`. Gives its sequence number."""
        with transaction(self.store):
            row = (self.next_sequence(), _slot(message), msgspec.json.encode(message), expires_at)
            self.store.execute("INSERT OR REPLACE INTO outbox VALUES (?, ?, ?, ?)", row)
        return row[0]

    def waiting(self, wall_clock: float, limit: int = -1) -> list[int]:
        """The sequence numbers still to be delivered, oldest first."""
        query = "SELECT sequence FROM outbox WHERE expires_at IS NULL OR expires_at > ? ORDER BY sequence LIMIT ?"
        return [sequence for (sequence,) in self.store.execute(query, (wall_clock, limit))]

    def body(self, sequence: int) -> bytes:
        return bytes(self.store.execute("SELECT body FROM outbox WHERE sequence = ?", (sequence,)).fetchone()[0])

    def acknowledge(self, sequence: int) -> Message | None:
        """Takes a delivered message out of the outbox and returns it, unless it is out already."""
        rows = self.store.execute("DELETE FROM outbox WHERE sequence = ? RETURNING body", (sequence,)).fetchall()
        message: Message | None = msgspec.json.decode(rows[0][0], type=Message) if rows else None
        return message

    def admit(self, sender: str, sequence: int, message: Message) -> bool:
        """Records the message as applied. False for a repeat, and for one that a newer one has overtaken."""
        change = self.store.execute(
            "INSERT INTO applied VALUES (?, ?, ?) ON CONFLICT (sender, slot)"
            " DO UPDATE SET sequence = excluded.sequence WHERE excluded.sequence > sequence",
            (sender, _slot(message), sequence),
        )
        return change.rowcount > 0


def _slot(message: Message) -> str:
    kind = str(message.__struct_config__.tag)
    return f"{kind}/{message.id}" if isinstance(message, Walk) else kind
