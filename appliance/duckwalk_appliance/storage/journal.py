"""The walk in progress, on disk. Each phrase is committed as it is recognised, and each reply before it is spoken."""

import time
from collections.abc import Callable
from functools import partial
from itertools import chain

import msgspec
from msgspec.structs import replace

from duckwalk.clock import this_instant
from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Breadcrumb, Brief, Entry, Message, Notice, Turn, Walk
from duckwalk.storage.database import transaction
from duckwalk_appliance.noticing.memory import Memory
from duckwalk_appliance.storage import tables
from duckwalk_appliance.storage.card import Card
from duckwalk_appliance.storage.open_walk import OpenWalk, Stage
from duckwalk_appliance.storage.timeline import Timeline


class Journal:
    def __init__(self, card: Card, mailbox: Mailbox, timeline: Timeline) -> None:
        self.card, self.mailbox, self._timeline = card, mailbox, timeline
        self._store, self.memory = mailbox.store, Memory(mailbox.store)
        self._next_breadcrumb, self._next_laptop = tables.read_breadcrumb(self._store)
        self._walk, has_gaps = tables.read_walk(self._store)
        if has_gaps:
            self._commit(self._save_walk)
        card.when_mended = self._after_mending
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
            tables.save_breadcrumb(self._store, breadcrumb, laptop)
            if self._walk and not (self._walk.has_words or self._walk.notice):
                self._walk.breadcrumb, self._walk.laptop = breadcrumb, laptop
                self._save_heading()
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
        self._walk = OpenWalk("waiting", self._next_breadcrumb, self._next_laptop)
        self._commit(self._save_heading)

    def reach(self, stage: Stage, elapsed_s: float) -> None:
        self.walk.stage, self.walk.elapsed_s = stage, elapsed_s
        if stage == "talking":
            self.add_words("", elapsed_s)
        else:
            self._commit(self._save_heading)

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

    def turn_to_notice(self, kind: Notice, mission: str = "") -> None:
        """What was said at the press is its first note. The breadcrumb is no part of it."""
        walk = self.walk
        walk.stage, walk.notice, walk.mission, walk.breadcrumb = "noticing", kind, mission, None
        walk.turns = [Turn(turn.heard) for turn in walk.turns if turn.heard]
        self._commit(self._save_walk)

    def turn_to_talk(self) -> None:
        """The note in hand opens a new walk. Any entries go home as the walk that they were."""
        noticed = self.walk
        posting = [partial(self._post, self._finished(Brief("")), noticed.laptop)] if noticed.entries else []
        self._walk = OpenWalk("talking", self._next_breadcrumb, self._next_laptop, noticed.turns)
        self._commit(*posting, self._save_walk)

    def set_mission(self, kind: Notice, mission: str) -> None:
        self.walk.notice, self.walk.mission = kind, mission
        self._commit(self._save_heading)

    def add_entry(self, entry: Entry) -> None:
        """In place of the note that it was written from."""
        self.walk.entries, self.walk.turns = [*self.walk.entries, entry], []
        self._commit(self._save_walk)

    def drop_entry(self) -> bool:
        """This walk's last, if it has one."""
        had_one, self.walk.entries = bool(self.walk.entries), self.walk.entries[:-1]
        self._commit(self._save_walk)
        self.card.wipe_soon()
        return had_one

    def last_entry(self) -> Entry | None:
        """That has a fact. Of this walk, or of those in the outbox, which is all the diary of a duck with no laptop."""

        def latest() -> Entry | None:
            bodies = map(self.mailbox.body, reversed(self.mailbox.waiting(time.time())))
            messages = (msgspec.json.decode(body, type=Message) for body in bodies)
            walks = (one for one in chain([self._walk], messages) if isinstance(one, OpenWalk | Walk))
            return next((entry for walk in walks for entry in reversed(walk.entries) if entry.facts), None)

        return self.card.write(latest)

    def file(self, draft: Brief) -> Walk:
        """Moves the walk to the outbox in one step: at any instant it is in exactly one of the two."""
        walk = self._finished(draft)
        self._commit(partial(self._post, walk, self.walk.laptop), partial(tables.save_walk, self._store, None))
        self._walk = None
        return walk

    def abandon(self) -> None:
        self._walk = None
        self._commit(self._save_walk)
        self.card.wipe_soon()

    def _write(self, number: int, turn: Turn, elapsed_s: float) -> None:
        self.walk.turns[number:], self.walk.elapsed_s = [turn], elapsed_s
        self._commit(partial(tables.save_last_turn, self._store, self.walk))

    def _finished(self, draft: Brief) -> Walk:
        ended = this_instant()
        return self.walk.finished(draft, ended, self._timeline.spans(ended.uptime_s))

    def _post(self, walk: Walk, laptop: str) -> None:
        self.mailbox.post(walk, recipient=laptop)
        if walk.notice:
            self.memory.keep(walk, laptop)

    def _drop_breadcrumb(self) -> None:
        self._commit(partial(tables.delete_breadcrumb, self._store))
        self._next_breadcrumb, self._next_laptop = None, ""

    def _commit(self, *writes: Callable[[], object]) -> None:
        def all_of_them() -> None:
            with transaction(self._store):
                for write in writes:
                    write()

        self.card.write(all_of_them)

    def _after_mending(self) -> None:
        self.mailbox.renew_sender()
        self._save_walk()  # from memory, which still has whatever the store has lost

    def _save_walk(self) -> None:
        tables.save_walk(self._store, self._walk)

    def _save_heading(self) -> None:
        tables.save_heading(self._store, self.walk)
