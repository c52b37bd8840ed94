"""Runs a notice walk: gets its mission, has each note written up, and works out what to say back."""

import math
import secrets
import time
from collections.abc import Callable
from functools import partial
from typing import Protocol, cast

from msgspec import to_builtins

from duckwalk.messages import Entry, Fact, Notice
from duckwalk.reports import Report, Reporter
from duckwalk.settings.config import WalkConfig
from duckwalk.settings.wording import Wording
from duckwalk.text import counted
from duckwalk_appliance.engines import jobs
from duckwalk_appliance.engines.jobs import Job, Result
from duckwalk_appliance.engines.supervisor import Supervisor, Ticket, Urgency
from duckwalk_appliance.inbox import Inbox
from duckwalk_appliance.noticing.requests import KINDS, READINGS, Request, Requests
from duckwalk_appliance.storage.journal import Journal
from duckwalk_appliance.walk import Event, Phase

_INVITATION_S = 15 * 60
"""For so long after `duckwalk walk --notice`, a press starts that walk."""
_MOST_NOTES = 100
"""Keeps any walk within one message."""


class Speech(Protocol):
    def __call__(self, text: str, slowly: bool = False) -> None: ...


class Notebook:
    """Each action of the table that is about notice walks is the method of the same name."""

    def __init__(
        self,
        engines: Supervisor,
        journal: Journal,
        inbox: Inbox,
        config: WalkConfig,
        lines: Wording,
        say: Speech,
        failed: Callable[[Result], None],
        report: Reporter,
    ) -> None:
        self._engines, self._journal, self._inbox, self._config = engines, journal, inbox, config
        self._lines, self._say, self._failed, self._report = lines, say, failed, report
        self._requests = Requests(lines)
        self._invited: Notice = ""
        self._invited_s = -math.inf
        self._ticket: Ticket | None = None
        self._request: Request | None = None
        self._withheld, self._is_first_phrase = "", False
        self._answer: Callable[[], None] = lambda: None
        self._last_walk: tuple[Notice, str] = "walk", ""
        """Its kind and its mission, for an afterthought."""
        self._is_afterthought = False

    def invite(self, kind: Notice) -> None:
        """To the kind of walk that the next press starts. With none, it is up to the breadcrumb again."""
        self._invited, self._invited_s = kind, time.monotonic()

    @property
    def kind_due(self) -> Notice:
        """What a press would start, or has started. Empty for a talk."""
        if self._invited and time.monotonic() - self._invited_s < _INVITATION_S:
            return self._invited
        crumb, setting = self._journal.breadcrumb, self._config.notice
        has_trouble = self._journal.unanswered or (crumb and (crumb.error or crumb.command or crumb.earlier))
        return "walk" if setting == "always" or (setting == "auto" and not has_trouble) else ""

    def asked_at_the_start(self, phrase: str) -> Event | None:
        """What the first words of a talk ask for in its place."""
        if self._journal.walk.notice or self._journal.walk.has_words:
            return None
        if (request := self._requests.made_by(phrase)) not in (*KINDS, *READINGS):
            return None
        self._request = request
        return Event.ASKED_TO_NOTICE if request in KINDS else Event.ASKED_TO_READ

    def for_the_note(self, phrase: str) -> str:
        """What to write down now. What sounds like a request is held back, and is a note after all if more follows."""
        is_first, self._is_first_phrase = self._is_first_phrase, False
        if is_first and (request := self._requests.made_by(phrase)):
            self._request, self._withheld = request, phrase
            return ""
        if withheld := self._withheld:
            self._request, self._withheld = None, ""
        return f"{withheld} {phrase}".strip()

    def observe(self, phase: Phase) -> Event | None:
        """Once all that was said is in words, takes the next step of what is owed."""
        walk, note = self._journal.walk, self._journal.unanswered
        if phase == Phase.NOTICING:
            return Event.OVERDUE if len(walk.entries) >= _MOST_NOTES else None
        if self._ticket or phase not in (Phase.PONDERING, Phase.CLOSING):
            return None
        if note and phase == Phase.PONDERING and self._requests.wants_to_talk(note.heard):
            return Event.ASKED_TO_TALK
        if note:
            self._write(jobs.Note(walk.mission, note.heard, self._config.name))
        elif phase == Phase.CLOSING:
            return Event.ALL_NOTED
        elif self._request == Request.END:
            return Event.AGREED_TO_END
        elif self._request in KINDS or not walk.mission:
            self._choose_mission()
        elif self._is_afterthought:
            return Event.ALL_NOTED if walk.entries else Event.NOTHING_NOTED
        else:
            return Event.PONDERED
        return None

    def take_notice(self) -> None:
        self._journal.turn_to_notice(self.kind_due or "walk")
        self._withheld, self._is_first_phrase, self._is_afterthought = "", False, False
        self.invite("")

    def take_afterthought(self) -> None:
        self._journal.turn_to_notice(*self._last_walk)
        self._is_afterthought = True

    def take_up_notes(self) -> None:
        self._report(
            Report("resumed", f"Resumed a notice walk with {counted(len(self._journal.walk.entries), 'note')}.")
        )
        self._owe("lines.restarted")

    def open_note(self) -> None:
        """A note that is still being written up goes on with these words."""
        self.drop_work()
        self._withheld, self._is_first_phrase = "", True
        self._owe("notice.not_heard")
        self._engines.submit(Ticket(jobs.LoadSenses(), Urgency.HEARING))

    def drop_work(self) -> None:
        if self._ticket:
            self._ticket.cancelled = True
        self._ticket = self._request = None

    def owe_volume(self) -> None:
        self._owe("lines.volume")

    def answer(self) -> None:
        request, self._request = self._request, None
        if request == Request.MISSION:
            self.repeat_mission()
        elif request == Request.SCRATCH:
            self._say(
                self._lines.line("notice.scratched" if self._journal.drop_entry() else "notice.nothing_to_scratch")
            )
        elif request:
            self._read(request)
        else:
            self._answer()

    def repeat_mission(self) -> None:
        self._say(self._journal.walk.mission, slowly=True)

    def hand_over(self) -> None:
        self._journal.turn_to_talk()
        self._report(Report("began", "The notice walk has become a talk."))

    def drop_walk(self) -> None:
        self._journal.abandon()

    def welcome_back(self) -> None:
        walk = self._journal.walk
        self._last_walk, notes = (walk.notice, walk.mission), sum(bool(entry.facts) for entry in walk.entries)
        self._say(self._lines.line("notice.ended" if notes else "lines.empty_walk", notes=counted(notes, "note")))

    @property
    def _facts(self) -> tuple[Fact, ...]:
        entries = self._journal.walk.entries if self._journal.is_open else []
        kept = self._journal.card.write(self._journal.memory.facts)
        return (*kept, *(fact for entry in entries for fact in entry.facts))

    def _owe(self, line: str) -> None:
        self._answer = partial(self._say, self._lines.line(line))

    def _read(self, request: Request) -> None:
        """An entry that has been delivered is gone, and its facts stand in for it."""

        def recalled(result: Result) -> None:
            if not isinstance(result, str):
                self._failed(result)
            self._say(result if isinstance(result, str) else self._lines.line("notice.cannot_recall"))

        if request == Request.READ_BACK and (entry := self._journal.last_entry()):
            self._say(entry.text)
        else:
            self._submit(jobs.Recall(self._facts), recalled)

    def _choose_mission(self) -> None:
        def chosen(result: Result) -> None:
            if not isinstance(result, str):
                self._failed(result)
            mission = result if isinstance(result, str) else self._lines.line("notice.any_mission")
            self._journal.set_mission(kind, mission)
            self._request, self._is_afterthought = None, False
            self._answer = partial(self._say, self._lines.line("notice.mission", mission=mission), slowly=True)
            self._report(Report("mission", f"Gave a mission of the kind {kind}.", {"kind": kind, "text": mission}))

        walk = self._journal.walk
        kind = cast(Notice, str(self._request)) if self._request in KINDS else walk.notice
        last = (*self._journal.card.write(self._journal.memory.missions), *filter(None, [walk.mission]))
        self._submit(jobs.Mission(kind, self._facts, last, secrets.randbits(32)), chosen)

    def _write(self, note: jobs.Note) -> None:
        def written(result: Result) -> None:
            if not isinstance(result, Entry):
                self._failed(result)
                if note.with_model:
                    return self._write(jobs.Note(note.mission, note.said, note.walker, with_model=False))
                result = Entry(note.said, note.said, (Fact(note.said, note.said),), note.mission)
            self._journal.add_entry(result)
            self._owe("notice.noted" if result.facts else "notice.nothing_in_it")
            line = f"Note {len(self._journal.walk.entries)}: {counted(len(result.facts), 'fact')}, {result.source}."
            return self._report(Report("noted", line, to_builtins(result)))

        self._submit(note, written)

    def _submit(self, job: Job, then: Callable[[Result], None]) -> None:
        def done(result: Result) -> None:
            if self._ticket is ticket:
                self._ticket = None
                then(result)

        self._ticket = ticket = self._engines.submit(Ticket(job, Urgency.THINKING, self._inbox.later(done)))
