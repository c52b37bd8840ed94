"""Runs the walk's state machine: turns what happens into its events, and carries out its actions."""

import time
from collections.abc import Callable
from functools import partial

from msgspec import to_builtins

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Brief, Turn
from duckwalk.reports import Report, Reporter
from duckwalk.settings.config import WalkConfig
from duckwalk.settings.wording import Wording
from duckwalk.sound import Sound
from duckwalk_appliance.engines.jobs import Draft, Failed, Job, Reply, Result
from duckwalk_appliance.engines.supervisor import Supervisor, Ticket
from duckwalk_appliance.housekeeping import Housekeeping
from duckwalk_appliance.inbox import Inbox
from duckwalk_appliance.journal import Journal
from duckwalk_appliance.listening.ear import Ear
from duckwalk_appliance.mouth import Mouth
from duckwalk_appliance.steps import StepWatch
from duckwalk_appliance.volume import Volume
from duckwalk_appliance.walk import TABLE, Event, Phase, WalkState, due, step
from duckwalk_firmware import cues
from duckwalk_firmware.body import Body
from duckwalk_mind.vocabulary import Response

_TICK_S = 0.25
_SLOW_THOUGHT_S = 2
"""Past this, a hum says that the duck has heard you. A quick answer needs none."""
_SPOKEN_BRIEF_WORDS = 35
_RESUMED = {"waiting": Event.RESUMED_WAITING, "talking": Event.RESUMED_TALKING, "closing": Event.RESUMED_CLOSING}


class Duck:
    """Each action of the table is the method of the same name, here or in `Housekeeping`."""

    def __init__(
        self,
        body: Body,
        engines: Supervisor,
        journal: Journal,
        volume: Volume,
        config: WalkConfig,
        lines: Wording,
        report: Reporter,
    ) -> None:
        self.inbox = Inbox()
        self.state = WalkState()
        self._body, self._engines, self._journal = body, engines, journal
        self._config, self._lines, self._report = config, lines, report
        self._ear = Ear(body, engines, self.inbox, self._heard)
        self._mouth = Mouth(body.speaker, volume, engines, self.inbox, self._failed)
        self._steps = StepWatch(body.accelerometer)
        self._thought: Ticket | None = None
        self._reply: tuple[Turn, Sound | None] = (Turn(""), None)
        self._brief = Brief("")
        self._turn_ended_s = 0.0
        self._attentive = False
        self._volume, self._has_hummed = volume, False
        self.housekeeping = Housekeeping(body, journal, volume, lines, self._say, report)
        body.pins.watch_button(self.inbox.later(lambda gesture: self.happen(Event(gesture))))

    def resume(self) -> None:
        """Goes on with the walk in the journal, if there is one."""
        if self._journal.is_open:
            walk = self._journal.walk
            offered = walk.elapsed_s >= self._config.wrap_up_min * 60
            self.state = WalkState(began_s=time.monotonic() - walk.elapsed_s, offered_wrap_up=offered)
            self.happen(_RESUMED[walk.stage])

    def tick(self) -> None:
        """Handles one thing from the inbox, then whatever has become true."""
        self.inbox.run_next(_TICK_S)
        self.housekeeping.tick(time.monotonic())
        if event := self._observe():
            self.happen(event)
        is_slow = self.state.phase == Phase.THINKING and time.monotonic() - self._turn_ended_s >= _SLOW_THOUGHT_S
        if is_slow and not self._has_hummed:
            self.housekeeping.cue(cues.THINKING)
        self._has_hummed = is_slow
        attentive = self.state.phase == Phase.LISTENING and not self._mid_turn
        if attentive != self._attentive:
            self._attentive = attentive
            self._report(Report("attentive" if attentive else "engaged", ""))

    def happen(self, event: Event) -> None:
        before = self.state.phase
        self.state, actions = step(self.state, event, time.monotonic(), self._config)
        for action in actions:
            (getattr(self, f"_{action}", None) or getattr(self.housekeeping, action))()
        if self.state.phase != before:
            self._report(Report(self.state.phase, ""))

    def _observe(self) -> Event | None:
        phase = self.state.phase
        unanswered = self._journal.walk.unanswered if self._journal.is_open else None
        if self.housekeeping.battery.is_flat and (phase, Event.BATTERY_FLAT) in TABLE:
            return Event.BATTERY_FLAT
        if self.housekeeping.needs_care and (phase, Event.NEEDS_CARE) in TABLE and not self._mid_turn:
            return Event.NEEDS_CARE
        if phase == Phase.WAITING and self._has_set_off():
            return Event.WALKING
        if phase == Phase.THINKING and self._ear.busy:
            return Event.SPEECH_BEGAN
        if phase == Phase.LISTENING and unanswered and self._ear.turn_is_over(unanswered.heard):
            return Event.TURN_ENDED
        if phase == Phase.CLOSING and not self._ear.busy:
            return Event.ALL_HEARD
        return due(self.state, time.monotonic(), self._config, self._mid_turn)

    @property
    def _mid_turn(self) -> bool:
        return self._ear.busy or (self._journal.is_open and self._journal.walk.unanswered is not None)

    def _has_set_off(self) -> bool:
        try:
            return self._steps.has_set_off()
        except OSError as error:
            self._failed(Failed(f"The accelerometer does not answer ({error.strerror}). Check its wires."))
            return True

    @property
    def _elapsed_s(self) -> float:
        return time.monotonic() - self.state.began_s

    def _heard(self, result: Result) -> None:
        if not isinstance(result, str):
            self._failed(result)
        elif self._volume.obeys(result):
            self.happen(Event.VOLUME_SET)
        elif result:
            self._journal.add_words(result, self._elapsed_s)
            self._report(Report("heard", "", {"text": result}))

    def _failed(self, result: Result) -> None:
        self.housekeeping.cue(cues.TROUBLE)
        self._report(Report("trouble", result.cause if isinstance(result, Failed) else "An engine gave no answer."))

    def _ask_mind(self, job: Job, done: Callable[[Result], None]) -> None:
        def answered(result: Result) -> None:
            if not ticket.cancelled:
                done(result)

        ticket = self._thought = self._engines.submit(job, self.inbox.later(answered))

    def _thought_of(self, result: Result) -> None:
        if not isinstance(result, Turn):
            self._failed(result)
            result = Turn(self._journal.walk.turns[-1].heard, move=Response.WAIT, fallback="the engines failed")
        turn = result

        def voiced(sound: Sound | None) -> None:
            self._reply = turn, sound
            self.happen(Event.AGREED_TO_END if turn.move == Response.FINISH else Event.REPLIED)

        self._mouth.voice(self._lines.line("lines.noted") if turn.move == Response.NOTE else turn.reply, voiced)

    def _drafted(self, result: Result) -> None:
        if not isinstance(result, Brief):
            self._failed(result)
        self._brief = result if isinstance(result, Brief) else Brief("")
        self.happen(Event.DRAFTED)

    def _say(self, text: str) -> None:
        self._ear.cover()
        self._report(Report("says", "", {"text": text}))
        self._mouth.say(text, partial(self.happen, Event.SPOKEN))

    def _begin(self) -> None:
        self._journal.begin()
        self._engines.try_language_again()
        self._report(Report("began", "A walk has begun."))

    def _watch_steps(self) -> None:
        self._steps.start()

    def _ignore_steps(self) -> None:
        self._steps.stop()

    def _abandon(self) -> None:
        self._journal.abandon()
        self._say(self._lines.line("lines.never_left"))

    def _set_off(self) -> None:
        self._journal.reach("talking", 0)

    def _open_mic(self) -> None:
        try:
            self._ear.open(self._journal.walk.breadcrumb)
            self.housekeeping.cue(cues.LISTENING)
        except DuckWalkError as error:
            self._failed(Failed(str(error)))

    def _close_mic(self) -> None:
        self._ear.close()
        self._journal.reach("closing", self._elapsed_s)

    def _think(self) -> None:
        self._turn_ended_s = time.monotonic()
        self._ask_mind(Reply(self._journal.walk.breadcrumb, tuple(self._journal.walk.turns)), self._thought_of)

    def _drop_thought(self) -> None:
        self._mouth.hush()
        if self._thought:
            self._thought.cancelled = True

    def _keep_reply(self) -> None:
        turn, wait_s = self._reply[0], round(time.monotonic() - self._turn_ended_s, 2)
        self._journal.write_turn(turn, self._elapsed_s)
        line = f"Turn {len(self._journal.walk.turns) - 1}: {turn.move}, {turn.source}, {wait_s} s. {turn.fallback}"
        self._report(Report("turn", line.strip(), to_builtins(turn) | {"wait_s": wait_s}))

    def _speak_reply(self) -> None:
        if sound := self._reply[1]:
            self._ear.cover()
        self._mouth.play(sound, partial(self.happen, Event.SPOKEN))

    def _offer_wrap_up(self) -> None:
        offer = self._lines.line("lines.wrap_up", minutes=str(max(1, round(self._elapsed_s / 60))))
        self._journal.write_turn(Turn("", offer, Response.OFFER_FINISH), self._elapsed_s)
        self._say(offer)

    def _announce_restart(self) -> None:
        walk = self._journal.walk
        question = walk.last_question if walk.stage == "talking" and not walk.unanswered else ""
        self._report(Report("resumed", f"Resumed a walk at turn {len(walk.turns)}."))
        self._say(f"{self._lines.line('lines.restarted')} {question}".strip())

    def _repeat(self) -> None:
        self._say(self._journal.walk.last_question)

    def _try_volume(self) -> None:
        self._say(f"{self._lines.line('lines.volume')} {self._journal.walk.last_question}".strip())

    def _hush(self) -> None:
        self._mouth.hush()

    def _listen(self) -> None:
        self._ear.listen(self._journal.walk.breadcrumb)

    def _draft(self) -> None:
        self._ask_mind(Draft(self._journal.walk.breadcrumb, tuple(self._journal.walk.turns)), self._drafted)

    def _file_walk(self) -> None:
        walk = self._journal.file(self._brief)
        self.housekeeping.cue(cues.SAVED)
        self._report(
            Report("filed", f"Walk {walk.id} is in the outbox.", {"id": walk.id, "draft": to_builtins(walk.draft)})
        )

    def _speak_brief(self) -> None:
        """Its first line, and its second if both are short. The rest is for the desk."""
        lines = self._brief.text.splitlines()[:2] or [self._lines.line("lines.empty_walk")]
        self._say(" ".join(lines) if len(" ".join(lines).split()) <= _SPOKEN_BRIEF_WORDS else lines[0])
