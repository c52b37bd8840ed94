"""The walk in progress, on disk. Each phrase is committed as it is recognised, and each reply before it is spoken."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from duckwalk.clock import this_instant
from duckwalk.link.envelope import MAX_BODY_BYTES
from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Breadcrumb, Brief, Turn, Walk
from duckwalk.storage import Migrations, Shapes, transaction
from duckwalk_appliance.card import Card
from duckwalk_appliance.timeline import Timeline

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
]

Stage = Literal["waiting", "talking", "closing"]
SHAPES: Shapes = {
    "breadcrumb": {"body": Breadcrumb, "laptop": str},
    "walk": {
        "id": str,
        "stage": Stage,
        "breadcrumb": Breadcrumb | None,
        "elapsed_s": Annotated[float, Meta(ge=0, le=1e6)],
    },
    "turns": {"body": Turn},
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

    @property
    def last_question(self) -> str:
        return next((turn.reply for turn in reversed(self.turns) if turn.reply), "")

    @property
    def unanswered(self) -> Turn | None:
        return self.turns[-1] if self.turns and not self.turns[-1].move else None


class Journal:
    def __init__(self, card: Card, mailbox: Mailbox, timeline: Timeline) -> None:
        self.card, self.mailbox, self._timeline = card, mailbox, timeline
        self._store = mailbox.store
        self._walk: OpenWalk | None = None
        kept, laptop = self._store.execute("SELECT body, laptop FROM breadcrumb").fetchone() or (None, "")
        self._next_breadcrumb, self._next_laptop = _breadcrumb(kept), str(laptop)
        bodies = dict(self._store.execute("SELECT number, body FROM turns ORDER BY number"))
        turns = [msgspec.json.decode(body, type=Turn) for body in bodies.values()]
        if row := self._store.execute("SELECT id, stage, breadcrumb, elapsed_s, laptop FROM walk").fetchone():
            self._walk = OpenWalk(row[0], row[1], _breadcrumb(row[2]), row[3], turns, row[4])
        elif turns:  # they were salvaged without their walk
            self._walk = OpenWalk(_new_id(), "talking", self._next_breadcrumb, 0, turns, self._next_laptop)
        if turns and not (row and list(bodies) == list(range(len(turns)))):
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
            if self._walk and not any(turn.heard for turn in self._walk.turns):
                self._walk.breadcrumb, self._walk.laptop = breadcrumb, laptop
                self._save_walk()
        self._next_breadcrumb, self._next_laptop = breadcrumb, laptop

    def erase_delivered(self, walk: Walk) -> None:
        """Its breadcrumb too, unless a newer one has come. So a lost duck tells little."""
        if walk.breadcrumb == self._next_breadcrumb:
            self._drop_breadcrumb()
        self.card.wipe_soon()

    def forget(self, laptop: str, walk_id: str = "") -> None:
        """One walk, or the laptop's breadcrumb. Only the laptop knows which other walks are to go, and drops those."""
        if walk_id:
            self._commit(partial(self.mailbox.withdraw, Walk, laptop, walk_id))
        else:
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

    def file(self, draft: Brief) -> Walk:
        """Moves the walk to the outbox in one step: at any instant it is in exactly one of the two."""
        taken, ended = self.walk, this_instant()
        spans = self._timeline.spans(ended.uptime_s)
        walk = Walk(taken.id, taken.breadcrumb, tuple(taken.turns), draft, round(taken.elapsed_s, 1), ended, spans)
        walk = _within_one_message(walk)
        self._commit(partial(self.mailbox.post, walk, recipient=taken.laptop), self._delete_walk)
        self._walk = None
        return walk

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
        self._store.execute("DELETE FROM walk")

    def _save_whole_walk(self) -> None:
        """From memory, which still has whatever a mending has lost."""
        with transaction(self._store):
            self._delete_walk()
            if self._walk:
                self._save_walk()
                rows = enumerate(map(msgspec.json.encode, self._walk.turns))
                self._store.executemany("INSERT INTO turns VALUES (?, ?)", rows)

    def _save_walk(self) -> None:
        walk = self.walk
        row = (walk.id, walk.stage, msgspec.json.encode(walk.breadcrumb), walk.elapsed_s, walk.laptop)
        self._store.execute("INSERT OR REPLACE INTO walk VALUES (?, ?, ?, ?, ?)", row)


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
        else:
            walk = replace(walk, draft=Brief(""))
    return walk


def _breadcrumb(body: bytes | None) -> Breadcrumb | None:
    breadcrumb: Breadcrumb | None = msgspec.json.decode(body or b"null", type=Breadcrumb | None)
    return breadcrumb
