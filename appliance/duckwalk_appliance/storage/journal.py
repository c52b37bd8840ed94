"""The walk in progress, on disk. Each phrase is committed as it is recognised, and each reply before it is spoken."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from duckwalk.clock import this_instant
from duckwalk.link.envelope import MAX_BODY_BYTES
from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Breadcrumb, Brief, Entry, Message, Notice, Turn, Walk
from duckwalk.storage.database import Migrations, Shapes, transaction
from duckwalk_appliance.noticing.memory import Memory
from duckwalk_appliance.storage.card import Card
from duckwalk_appliance.storage.timeline import Timeline

MIGRATIONS: Migrations = [
    [
        "CREATE TABLE breadcrumb (id INTEGER PRIMARY KEY CHECK (id = 1), body BLOB NOT NULL)",
        "CREATE TABLE walk (id TEXT PRIMARY KEY, stage TEXT NOT NULL, breadcrumb BLOB, elapsed_s REAL NOT NULL)",
        "CREATE TABLE turns (number INTEGER PRIMARY KEY, body BLOB NOT NULL)",
    ],
    [
        "ALTER TABLE breadcrumb ADD laptop TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE walk ADD laptop TEXT NOT NULL DEFAULT ''",
    ],
    [
        "ALTER TABLE walk ADD notice TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE walk ADD mission TEXT NOT NULL DEFAULT ''",
        "CREATE TABLE entries (number INTEGER PRIMARY KEY, body BLOB NOT NULL)",
    ],
]

Stage = Literal["waiting", "talking", "noticing", "closing"]
SHAPES: Shapes = {
    "breadcrumb": {"body": Breadcrumb, "laptop": str},
    "walk": {
        "id": str,
        "stage": Stage,
        "breadcrumb": Breadcrumb | None,
        "elapsed_s": Annotated[float, Meta(ge=0, le=1e6)],
        "notice": Notice,
    },
    "turns": {"body": Turn},
    "entries": {"body": Entry},
}


@dataclass
class OpenWalk:
    id: str
    stage: Stage
    breadcrumb: Breadcrumb | None
    elapsed_s: float
    turns: list[Turn]
    laptop: str = ""
    """Whose breadcrumb it began with. The walk goes home to no other."""
    notice: Notice = ""
    mission: str = ""
    entries: list[Entry] = field(default_factory=list)
    """A note that is not yet among them is the unanswered turn."""

    @property
    def has_words(self) -> bool:
        return any(turn.heard for turn in self.turns)

    @property
    def last_question(self) -> str:
        return next((turn.reply for turn in reversed(self.turns) if turn.reply), "")

    @property
    def unanswered(self) -> Turn | None:
        return self.turns[-1] if self.turns and not self.turns[-1].move else None


class Journal:
    def __init__(self, card: Card, mailbox: Mailbox, timeline: Timeline) -> None:
        self.card, self.mailbox, self._timeline = card, mailbox, timeline
        self._store, self.memory = mailbox.store, Memory(mailbox.store)
        self._walk: OpenWalk | None = None
        kept, laptop = self._store.execute("SELECT body, laptop FROM breadcrumb").fetchone() or (None, "")
        self._next_breadcrumb, self._next_laptop = _breadcrumb(kept), str(laptop)
        bodies = dict(self._store.execute("SELECT number, body FROM turns ORDER BY number"))
        turns = [msgspec.json.decode(body, type=Turn) for body in bodies.values()]
        written = self._store.execute("SELECT body FROM entries ORDER BY number")
        entries = [msgspec.json.decode(body, type=Entry) for (body,) in written]
        query = "SELECT id, stage, breadcrumb, elapsed_s, laptop, notice, mission FROM walk"
        if row := self._store.execute(query).fetchone():
            self._walk = OpenWalk(row[0], row[1], _breadcrumb(row[2]), row[3], turns, row[4], row[5], row[6], entries)
        elif entries:  # they were salvaged without their walk
            self._walk = OpenWalk(_new_id(), "noticing", None, 0, turns, "", "walk", entries[-1].mission, entries)
        elif turns:
            self._walk = OpenWalk(_new_id(), "talking", self._next_breadcrumb, 0, turns, self._next_laptop)
        if (turns or entries) and not (row and list(bodies) == list(range(len(turns)))):
            self._commit(self._save_whole_walk)
        card.when_mended = self._save_whole_walk
        card.wipe_soon()  # the power may have gone between a delivery and its wipe

    @property
    def is_open(self) -> bool:
        return self._walk is not None

    @property
    def walk(self) -> OpenWalk:
        assert self._walk is not None, "the walk's table takes no such action between walks"
        return self._walk

    @property
    def breadcrumb(self) -> Breadcrumb | None:
        """This walk's, or between walks the next one's."""
        return self._walk.breadcrumb if self._walk else self._next_breadcrumb

    @property
    def laptop(self) -> str:
        """The name in the keys of the laptop that sent `breadcrumb`."""
        return self._walk.laptop if self._walk else self._next_laptop

    @property
    def unanswered(self) -> Turn | None:
        return self._walk.unanswered if self._walk else None

    @property
    def undelivered(self) -> int:
        return self.card.write(partial(self.mailbox.count, Walk))

    def keep_breadcrumb(self, breadcrumb: Breadcrumb, laptop: str = "") -> None:
        """For the next walk, and for this one if nothing has been said on it yet."""
        with transaction(self._store):
            row = (msgspec.json.encode(breadcrumb), laptop)
            self._store.execute("INSERT OR REPLACE INTO breadcrumb VALUES (1, ?, ?)", row)
            if self._walk and not (self._walk.has_words or self._walk.notice):
                self._walk.breadcrumb, self._walk.laptop = breadcrumb, laptop
                self._save_walk()
        self._next_breadcrumb, self._next_laptop = breadcrumb, laptop

    def erase_delivered(self, walk: Walk, laptop: str = "") -> None:
        """Its breadcrumb too, unless a newer one has come. So a lost duck tells little."""
        self._commit(partial(self.memory.delivered, walk.id, laptop))
        if walk.breadcrumb == self._next_breadcrumb:
            self._drop_breadcrumb()
        self.card.wipe_soon()

    def forget(self, laptop: str, walk_id: str = "") -> None:
        """One walk, or the laptop's breadcrumb and facts. Only the laptop knows which undelivered walks are to go."""
        if walk_id:
            self._commit(
                partial(self.mailbox.withdraw, Walk, laptop, walk_id), partial(self.memory.forget_walk, laptop, walk_id)
            )
        else:
            self._commit(partial(self.memory.forget_laptop, laptop))
            self.card.remove_set_aside()
            if laptop == self._next_laptop:
                self._drop_breadcrumb()
        self.card.wipe_soon()

    def begin(self) -> None:
        self._walk = OpenWalk(_new_id(), "waiting", self._next_breadcrumb, 0, [], self._next_laptop)
        self._commit(self._save_walk)

    def reach(self, stage: Stage, elapsed_s: float) -> None:
        self.walk.stage, self.walk.elapsed_s = stage, elapsed_s
        if stage == "talking":
            self.add_words("", elapsed_s)
        else:
            self._commit(self._save_walk)

    def add_words(self, words: str, elapsed_s: float) -> None:
        """They join the turn that is still unanswered, or begin a new one."""
        self.write_turn(self.turns_with(words)[-1], elapsed_s)

    def add_late_words(self, words: str, elapsed_s: float) -> None:
        """They join the last turn, which was answered before they were recognised."""
        last = self.walk.turns[-1]
        self._write(len(self.walk.turns) - 1, replace(last, heard=f"{last.heard} {words}".strip(), acts=()), elapsed_s)

    def turns_with(self, words: str) -> tuple[Turn, ...]:
        """The walk as it would be with these words added. Between walks, the start of the next."""
        turns, earlier = self._walk.turns if self._walk else [], self.unanswered
        return (*turns[:-1], Turn(f"{earlier.heard} {words}".strip())) if earlier else (*turns, Turn(words))

    def write_turn(self, turn: Turn, elapsed_s: float) -> None:
        """In place of the unanswered turn, if there is one."""
        self._write(len(self.walk.turns) - bool(self.walk.unanswered), turn, elapsed_s)

    def _write(self, number: int, turn: Turn, elapsed_s: float) -> None:
        self.walk.turns[number:], self.walk.elapsed_s = [turn], elapsed_s
        self._commit(
            partial(
                self._store.execute, "INSERT OR REPLACE INTO turns VALUES (?, ?)", (number, msgspec.json.encode(turn))
            ),
            partial(self._store.execute, "UPDATE walk SET stage = ?, elapsed_s = ?", (self.walk.stage, elapsed_s)),
        )

    def turn_to_notice(self, kind: Notice) -> None:
        """What was said at the press is its first note. The breadcrumb is no part of it."""
        walk = self.walk
        walk.stage, walk.notice, walk.breadcrumb = "noticing", kind, None
        walk.turns = [Turn(turn.heard) for turn in walk.turns if turn.heard]
        self._commit(self._save_whole_walk)

    def turn_to_talk(self) -> None:
        """The note in hand opens a new walk. Any entries go home as the walk that they were."""
        noticed = self.walk
        posting = [partial(self._post, self._finished(Brief("")), noticed.laptop)] if noticed.entries else []
        self._walk = OpenWalk(_new_id(), "talking", self._next_breadcrumb, 0, noticed.turns, self._next_laptop)
        self._commit(*posting, self._save_whole_walk)

    def set_mission(self, kind: Notice, mission: str) -> None:
        self.walk.notice, self.walk.mission = kind, mission
        self._commit(self._save_walk)

    def add_entry(self, entry: Entry) -> None:
        """In place of the note that it was written from."""
        self.walk.entries, self.walk.turns = [*self.walk.entries, entry], []
        self._commit(self._save_whole_walk)

    def last_entry(self) -> Entry | None:
        """Of this walk, or of those in the outbox, which is the whole diary of a duck with no laptop."""

        def undelivered() -> Entry | None:
            bodies = map(self.mailbox.body, reversed(self.mailbox.waiting(time.time())))
            messages = (msgspec.json.decode(body, type=Message) for body in bodies)
            return next((one.entries[-1] for one in messages if isinstance(one, Walk) and one.entries), None)

        return self._walk.entries[-1] if self._walk and self._walk.entries else self.card.write(undelivered)

    def file(self, draft: Brief) -> Walk:
        """Moves the walk to the outbox in one step: at any instant it is in exactly one of the two."""
        walk = self._finished(draft)
        self._commit(partial(self._post, walk, self.walk.laptop), self._delete_walk)
        self._walk = None
        return walk

    def _finished(self, draft: Brief) -> Walk:
        """The draft of a notice walk is its entries."""
        taken, ended = self.walk, this_instant()
        spans = self._timeline.spans(ended.uptime_s)
        walk = Walk(taken.id, taken.breadcrumb, tuple(taken.turns), draft, round(taken.elapsed_s, 1), ended, spans)
        if taken.notice:
            draft, entries = Brief("\n".join(entry.text for entry in taken.entries)), tuple(taken.entries)
            walk = replace(walk, turns=(), draft=draft, notice=taken.notice, mission=taken.mission, entries=entries)
        return _within_one_message(walk)

    def _post(self, walk: Walk, laptop: str) -> None:
        self.mailbox.post(walk, recipient=laptop)
        if walk.notice:
            self.memory.keep(walk, laptop)

    def abandon(self) -> None:
        self._commit(self._delete_walk)
        self._walk = None
        self.card.wipe_soon()

    def _drop_breadcrumb(self) -> None:
        self._commit(partial(self._store.execute, "DELETE FROM breadcrumb"))
        self._next_breadcrumb, self._next_laptop = None, ""

    def _commit(self, *writes: Callable[[], object]) -> None:
        def all_of_them() -> None:
            with transaction(self._store):
                for write in writes:
                    write()

        self.card.write(all_of_them)

    def _delete_walk(self) -> None:
        self._store.execute("DELETE FROM turns")
        self._store.execute("DELETE FROM entries")
        self._store.execute("DELETE FROM walk")

    def _save_whole_walk(self) -> None:
        """From memory, which still has whatever a mending has lost."""
        with transaction(self._store):
            self._delete_walk()
            if self._walk:
                self._save_walk()
                rows = enumerate(map(msgspec.json.encode, self._walk.turns))
                self._store.executemany("INSERT INTO turns VALUES (?, ?)", rows)
                rows = enumerate(map(msgspec.json.encode, self._walk.entries))
                self._store.executemany("INSERT INTO entries VALUES (?, ?)", rows)

    def _save_walk(self) -> None:
        walk = self.walk
        row = (walk.id, walk.stage, msgspec.json.encode(walk.breadcrumb), walk.elapsed_s, walk.laptop)
        self._store.execute(
            "INSERT OR REPLACE INTO walk VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, walk.notice, walk.mission)
        )


def _new_id() -> str:
    return secrets.token_hex(6)


def _within_one_message(walk: Walk) -> Walk:
    """Or it would never be taken, and would hold up every later walk. The walker's words are the last to go."""
    while len(msgspec.json.encode(walk)) > MAX_BODY_BYTES:
        if walk.spans:
            walk = replace(walk, spans=())
        elif walk.breadcrumb:
            walk = replace(walk, breadcrumb=None)
        elif walk.turns:
            walk = replace(walk, turns=walk.turns[1 + len(walk.turns) // 20 :])
        elif walk.draft != Brief(""):
            walk = replace(walk, draft=Brief(""))
        else:
            walk = replace(walk, entries=walk.entries[1:])
    return walk


def _breadcrumb(body: bytes | None) -> Breadcrumb | None:
    breadcrumb: Breadcrumb | None = msgspec.json.decode(body or b"null", type=Breadcrumb | None)
    return breadcrumb
