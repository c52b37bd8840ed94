"""Runs the walk's state machine: turns what happens into its events, and carries out its actions."""

import gc
import time
from functools import partial

from msgspec import to_builtins
from msgspec.structs import replace

from duckwalk.messages import Brief, Turn
from duckwalk.reports import Report, Reporter
from duckwalk.settings.config import WalkConfig
from duckwalk.settings.wording import Wording
from duckwalk_appliance.engines.jobs import Draft, Failed, Result, Talk
from duckwalk_appliance.engines.supervisor import Supervisor, Ticket, Urgency
from duckwalk_appliance.floor import Floor
from duckwalk_appliance.inbox import Inbox
from duckwalk_appliance.listening.ear import Ear
from duckwalk_appliance.listening.mic_use import MicUse, mic_use
from duckwalk_appliance.listening.transcriber import Transcriber
from duckwalk_appliance.noticing.notebook import Notebook
from duckwalk_appliance.speaking.mouth import Mouth, Utterance
from duckwalk_appliance.speaking.volume import Volume
from duckwalk_appliance.steps import StepWatch
from duckwalk_appliance.storage.journal import Journal
from duckwalk_appliance.thinker import Thinker
from duckwalk_appliance.upkeep.housekeeping import Housekeeping
from duckwalk_appliance.walk import AT_REST, TABLE, Event, Phase
from duckwalk_appliance.walk_state import WalkState, due, step
from duckwalk_firmware import cues
from duckwalk_firmware.body import Body
from duckwalk_firmware.gestures import Gesture
from duckwalk_mind.vocabulary import Response
from duckwalk_models.engines.memory import give_back_memory
from duckwalk_models.profiles import Profile

_TICK_S = 0.25
_SPOKEN_BRIEF_WORDS = 35
_FRESH_BREADCRUMB_S = 2
"""A press asks the laptop for one. The duck gives it this long to bring trouble, before it gives a mission."""
_LAST_WORD_S = 0.3
"""People let go of the button on their last word, and the sound card is behind."""


class Duck:
    """Each action of the table is the method of the same name, here or in one of `performers`."""

    def __init__(
        self,
        body: Body,
        engines: Supervisor,
        journal: Journal,
        volume: Volume,
        config: WalkConfig,
        profile: Profile,
        lines: Wording,
        report: Reporter,
    ) -> None:
        self.inbox = Inbox()
        self.state = WalkState()
        self._body, self._engines, self._journal = body, engines, journal
        self._config, self._lines, self._report = config, lines, report
        self._volume = volume
        self.housekeeping = Housekeeping(body, journal, volume, lines, self.say, report)
        self.notebook = Notebook(engines, journal, self.inbox, config, lines, self.say, self._failed, report)
        self.performers: list[object] = [self.housekeeping, self.notebook]
        pace = self.housekeeping.pace
        self._words = Transcriber(engines, self.inbox, pace, lines, self._heard)
        self._ear = Ear(body, self._words, self.inbox, pace, config, profile, partial(self.happen, Event.WOKEN))
        self._mouth = Mouth(body.speaker, volume, engines, self.inbox, pace.voice, self._failed)
        self._thinker = Thinker(engines, self._mouth, self.inbox, pace, lines, self._failed)
        self._floor = Floor(
            self._ear, self._thinker, journal, config, lambda: self.state.touched or body.pins.button.is_pressed
        )
        self._steps = StepWatch(body.accelerometer)
        self._reply = Utterance("", is_whole=True)
        self._brief = Brief("")
        self._attentive = self._has_hummed = False
        self._held_s = 0.0
        body.pins.watch_button(self.inbox.later(self._pressed))

    def resume(self) -> None:
        """Goes on with the walk in the journal, if there is one."""
        if self._journal.is_open:
            walk = self._journal.walk
            offered = walk.elapsed_s >= self._config.wrap_up_min * 60
            self.state = WalkState(began_s=time.monotonic() - walk.elapsed_s, offered_wrap_up=offered)
            self.happen(Event(f"resumed_{walk.stage}"))

    def tick(self) -> None:
        """Handles one thing from the inbox, then whatever has become true."""
        self.inbox.run_next(_TICK_S)
        self.housekeeping.tick(time.monotonic())
        self._mind_the_mic()
        self._floor.think_ahead(self.state.phase)
        if event := self._observe():
            self.happen(event)
        if self.state.phase in (*AT_REST, Phase.NOTICING):
            self._engines.rest(time.monotonic())
        if (is_slow := self._floor.is_keeping_you_waiting(self.state.phase)) and not self._has_hummed:
            self.housekeeping.cue(cues.THINKING)
        self._has_hummed = is_slow
        attentive = self.state.phase == Phase.LISTENING and not self._floor.is_mid_turn
        if attentive != self._attentive:
            self._attentive = attentive
            if attentive:
                gc.collect()  # a turn's sound hangs in cycles of callbacks, too few for Python to collect by itself
                give_back_memory()
            self._report(Report("attentive" if attentive else "engaged", ""))

    def happen(self, event: Event) -> None:
        before, may_notice = self.state.phase, bool(self.notebook.kind_due)
        self.state, actions = step(self.state, event, time.monotonic(), self._config, may_notice)
        for action in actions:
            elsewhere = (getattr(performer, action) for performer in self.performers if hasattr(performer, action))
            (getattr(self, f"_{action}", None) or next(elsewhere))()
        self._mind_the_mic()
        if self.state.phase != before:
            self._report(Report(self.state.phase, ""))

    def say(self, text: str, slowly: bool = False) -> None:
        self._report(Report("says", "", {"text": text}))
        self._mouth.play(self._mouth.voice(text, slowly=slowly), partial(self.happen, Event.SPOKEN))

    def _pressed(self, gesture: Gesture) -> None:
        self._report(Report("button", "", {"gesture": gesture}))
        self.happen(Event(gesture))

    def _mind_the_mic(self) -> None:
        self._words.breadcrumb = self._journal.breadcrumb
        use = mic_use(self.state, time.monotonic(), self._config, self._ear.use, self._ear.silence_s)
        self._ear.follow(use, self._mouth.saying, self._floor.may_interrupt)

    def _observe(self) -> Event | None:
        phase = self.state.phase
        if self.housekeeping.battery.is_flat and (phase, Event.BATTERY_FLAT) in TABLE:
            return Event.BATTERY_FLAT
        if self.housekeeping.needs_care and (phase, Event.NEEDS_CARE) in TABLE and not self._floor.is_mid_turn:
            return Event.NEEDS_CARE
        return (
            self._progress(phase)
            or self._floor.observe(phase)
            or due(self.state, time.monotonic(), self._config, self._floor.is_mid_turn)
        )

    def _progress(self, phase: Phase) -> Event | None:
        """What moves a walk on outside its conversation: setting off, a note, and the last words."""
        is_quiet = not (self._ear.busy or self.state.touched)
        if phase == Phase.WAITING and self.notebook.kind_due:
            has_waited = self._ear.use != MicUse.TALK and self._elapsed_s >= _FRESH_BREADCRUMB_S
            return Event.NOTHING_TO_SOLVE if is_quiet and has_waited else None
        if phase == Phase.WAITING and self._has_set_off():
            return Event.WALKING
        if phase == Phase.NOTING:
            return Event.RELEASED if self._has_let_go() else None
        if self._journal.is_open and self._journal.walk.notice:
            return self.notebook.observe(phase) if is_quiet else None
        return Event.ALL_HEARD if phase == Phase.CLOSING and not self._ear.busy else None

    def _has_let_go(self) -> bool:
        """Not while sound waits in the inbox, or a duck that has fallen behind would lose the end of the note."""
        if self._body.pins.button.is_pressed:
            self._held_s = time.monotonic()
        return self.inbox.is_empty and time.monotonic() - max(self._held_s, self.state.active_s) >= _LAST_WORD_S

    def _has_set_off(self) -> bool:
        try:
            return not self._config.wait_for_walking or self._steps.has_set_off()
        except OSError as error:
            self._failed(Failed(f"The accelerometer does not answer ({error.strerror}). Check its wires."))
            return True

    @property
    def _elapsed_s(self) -> float:
        return time.monotonic() - self.state.began_s

    def _heard(self, result: Result, is_late: bool) -> None:
        if not isinstance(result, str):
            self._failed(result)
        elif not (self._journal.unanswered and self._journal.walk.notice) and self._volume.obeys(result):
            self.happen(Event.VOLUME_SET)
        elif result and self._journal.is_open:
            self._keep(result, is_late)

    def _keep(self, words: str, is_late: bool) -> None:
        if (event := self.notebook.asked_at_the_start(words)) and (self.state.phase, event) in TABLE:
            return self.happen(event)
        if self._journal.walk.notice:
            words, is_late = self.notebook.for_the_note(words), False
        if words:
            (self._journal.add_late_words if is_late else self._journal.add_words)(words, self._elapsed_s)
            self._report(Report("heard", "", {"text": words}))
        return None

    def _failed(self, result: Result) -> None:
        self.housekeeping.trouble(result.cause if isinstance(result, Failed) else "An engine gave no answer.")

    def _drafted(self, result: Result) -> None:
        if not isinstance(result, Brief):
            self._failed(result)
        self._brief = result if isinstance(result, Brief) else Brief("")
        self.happen(Event.DRAFTED)

    def _begin(self) -> None:
        self._journal.begin()
        self.notebook.drop_work()
        self._engines.rouse(retry_language=True)
        self._report(Report("began", "A walk has begun."))

    def _watch_steps(self) -> None:
        self._steps.start()

    def _ignore_steps(self) -> None:
        self._steps.stop()

    def _abandon(self) -> None:
        self._journal.abandon()
        self.say(self._lines.line("lines.never_left"))

    def _set_off(self) -> None:
        self.notebook.invite("")
        self._journal.reach("talking", 0)
        self._floor.begin()
        self.housekeeping.cue(cues.LISTENING)

    def _turn_back(self) -> None:
        self._thinker.forget()
        self._journal.reach("closing", self._elapsed_s)

    def _stop_thinking(self) -> None:
        self._thinker.forget()

    def _drop_thought(self) -> None:
        self._thinker.drop()

    def _keep_reply(self) -> None:
        turn, self._reply = self._thinker.take()
        unanswered, wait_s = self._journal.unanswered, round(self._ear.silence_s, 2)
        turn = replace(turn, heard=unanswered.heard if unanswered else "")
        self._words.fall_behind()
        self._journal.write_turn(turn, self._elapsed_s)
        line = f"Turn {len(self._journal.walk.turns) - 1}: {turn.move}, {turn.source}, {wait_s} s. {turn.fallback}"
        self._report(Report("turn", line.strip(), to_builtins(turn) | {"wait_s": wait_s}))

    def _speak_reply(self) -> None:
        self._mouth.play(self._reply, partial(self.happen, Event.SPOKEN))

    def _offer_wrap_up(self) -> None:
        offer = self._lines.line("lines.wrap_up", minutes=str(max(1, round(self._elapsed_s / 60))))
        self._journal.write_turn(Turn("", offer, Response.OFFER_FINISH), self._elapsed_s)
        self._thinker.forget()
        self.say(offer)

    def _announce_restart(self) -> None:
        walk = self._journal.walk
        question = walk.last_question if walk.stage == "talking" and not walk.unanswered else ""
        self._report(Report("resumed", f"Resumed a walk at turn {len(walk.turns)}."))
        self.say(f"{self._lines.line('lines.restarted')} {question}".strip())

    def _repeat(self) -> None:
        self.say(self._journal.walk.last_question)

    def _insist(self) -> None:
        self._floor.insist()
        self._repeat()

    def _try_volume(self) -> None:
        self.say(f"{self._lines.line('lines.volume')} {self._journal.walk.last_question}".strip())

    def _hush(self) -> None:
        self._mouth.hush()

    def _draft(self) -> None:
        talk = Talk(self._journal.breadcrumb, tuple(self._journal.walk.turns))
        self._engines.submit(Ticket(Draft(talk), Urgency.THINKING, self.inbox.later(self._drafted)))

    def _file_walk(self) -> None:
        walk = self._journal.file(self._brief)
        self.housekeeping.cue(cues.SAVED)
        self._report(
            Report("filed", f"Walk {walk.id} is in the outbox.", {"id": walk.id, "draft": to_builtins(walk.draft)})
        )

    def _speak_brief(self) -> None:
        """Its first line, and its second if both are short. The rest is for the desk."""
        lines = self._brief.text.splitlines()[:2] or [self._lines.line("lines.empty_walk")]
        self.say(" ".join(lines) if len(" ".join(lines).split()) <= _SPOKEN_BRIEF_WORDS else lines[0])
