"""Gets the duck's next question ready, in words and in sound, before it is due.

It begins on a reply in the first breath of silence, and drops it if the walker goes on. In spare time it has the model
read what has been said, and voices a prepared question to stand in should the reply be late.
"""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from duckwalk.messages import Turn
from duckwalk.settings.wording import Wording
from duckwalk_appliance.engines import jobs
from duckwalk_appliance.engines.jobs import Job, Result, Talk
from duckwalk_appliance.engines.supervisor import Supervisor, Ticket, Urgency
from duckwalk_appliance.inbox import Inbox
from duckwalk_appliance.speaking.mouth import Mouth, Utterance
from duckwalk_appliance.upkeep.pace import Pace
from duckwalk_mind.vocabulary import Move, Response

_LATE = "the reply was late"


@dataclass(eq=False)
class Thought:
    talk: Talk
    ticket: Ticket
    turn: Turn = Turn("")  # noqa: RUF009 - it is frozen
    voice: Utterance | None = None
    is_leisurely: bool = False
    timed_from_s: float | None = None
    """Set while the model is working against the clock."""

    def drop(self) -> None:
        self.ticket.cancelled = True
        if self.voice:
            self.voice.drop()


class Thinker:
    def __init__(
        self,
        engines: Supervisor,
        mouth: Mouth,
        inbox: Inbox,
        pace: Pace,
        lines: Wording,
        failed: Callable[[Result], None],
    ) -> None:
        self._engines, self._mouth, self._inbox, self._pace = engines, mouth, inbox, pace
        self._lines, self._failed = lines, failed
        self._reply: Thought | None = None
        self._stand_ins: list[Thought] = []
        self._reading: Ticket | None = None
        self._readied_for: Talk | None = None
        self._reserve = deque(mouth.voice(text, Urgency.IDLE_TIME) for text in lines.all("lines.reserve"))

    @property
    def reply(self) -> Thought | None:
        """Once it can be begun aloud."""
        thought = self._reply
        if not (thought and thought.voice and thought.voice.can_begin):
            return None
        if thought.timed_from_s is not None:
            self._pace.thought(time.monotonic() - thought.timed_from_s)
            thought.timed_from_s = None
        return thought

    @property
    def _stand_in(self) -> Thought | None:
        """The latest that has been voiced."""
        return next((one for one in reversed(self._stand_ins) if one.voice and one.voice.is_whole), None)

    @property
    def can_stand_in(self) -> bool:
        """With a question made for this talk, or failing that with one of those in reserve, which fit any."""
        return self._stand_in is not None or self._reserve[0].is_whole

    def think(self, talk: Talk, left_s: float) -> None:
        """Goes on with the reply in hand if it is to the same words, unless it was begun at leisure and is now due."""
        begun = self._reply
        is_overtaken = begun and begun.is_leisurely and not (begun.voice or self._pace.could_use_the_model(left_s))
        if begun and begun.talk == talk and not is_overtaken:
            return
        self.drop()
        self._engines.rouse()
        tries = self._pace.tries(left_s)
        excuse = "" if tries else "the duck was too hot" if self._pace.is_hot else "there was no time for the model"
        self._reply = self._begin(jobs.Reply(talk, tries), talk, Urgency.THINKING, excuse)
        self._reply.is_leisurely = bool(tries) and left_s == math.inf
        self._reply.timed_from_s = time.monotonic() if tries and left_s < math.inf else None

    def drop(self) -> None:
        if self._reply:
            self._reply.drop()
        self._reply = None

    def take(self) -> tuple[Turn, Utterance]:
        """The reply, or else a question to stand in for it. Either outdates all that was made ready."""
        thought = self.reply or self._stand_in
        if self._reply and self._reply.timed_from_s is not None:
            self._pace.missed(time.monotonic() - self._reply.timed_from_s)
        self.forget(keeping=thought)
        if thought and thought.voice:
            return thought.turn, thought.voice
        self._reserve.rotate(-1)
        return Turn("", self._reserve[-1].text, Move.LEARNED, fallback=_LATE), self._reserve[-1]

    def forget(self, keeping: Thought | None = None) -> None:
        for thought in [self._reply, *self._stand_ins]:
            if thought and thought is not keeping:
                thought.drop()
        if self._reading:
            self._reading.cancelled = True
        self._reply, self._stand_ins, self._reading, self._readied_for = None, [], None, None

    def use_spare_time(self, talk: Talk, within_s: float) -> None:
        if talk == self._readied_for:
            return
        self._readied_for = talk
        # A quick duck hardly ever needs a stand-in, so it does not keep one up to date.
        if not (self._stand_ins and self._pace.is_eager):
            for unfinished in self._stand_ins[-1:]:
                unfinished.drop()
            newer = self._begin(jobs.StandIn(talk), talk, Urgency.SPARE_TIME, _LATE)
            self._stand_ins = [*filter(None, [self._stand_in]), newer]
        if self._reading:
            self._reading.cancelled = True
        if self._pace.could_use_the_model(within_s):
            self._reading = self._engines.submit(Ticket(jobs.ReadAhead(talk), Urgency.IDLE_TIME))

    def _begin(self, job: Job, talk: Talk, urgency: Urgency, excuse: str) -> Thought:
        def answered(result: Result) -> None:
            if thought.ticket.cancelled:
                return
            if not isinstance(result, Turn):
                self._failed(result)
                result = Turn("", move=Response.WAIT, fallback="the engines failed")
            thought.turn = replace(result, fallback=result.fallback or excuse)
            text = self._lines.line("lines.noted") if result.move == Response.NOTE else result.reply
            thought.voice = self._mouth.voice(text, Urgency.SPEAKING if urgency == Urgency.THINKING else urgency)

        thought = Thought(talk, self._engines.submit(Ticket(job, urgency, self._inbox.later(answered))))
        return thought
