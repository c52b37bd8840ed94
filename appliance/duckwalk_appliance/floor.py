"""Whose turn it is to speak: what the ear, the thinker and the button add up to, as events of the walk."""

import math
from collections.abc import Callable

from duckwalk.settings.config import WalkConfig
from duckwalk_appliance.engines.jobs import Talk
from duckwalk_appliance.listening.ear import Ear
from duckwalk_appliance.listening.turns import ending_pause_s
from duckwalk_appliance.storage.journal import Journal
from duckwalk_appliance.thinker import Thinker
from duckwalk_appliance.walk import AT_REST, TALKING, Event, Phase
from duckwalk_mind.vocabulary import Response

_SLACK_S = 0.3
"""Of the time to answer: for the voice detector to let go, and for the sound card."""
_SLOW_THOUGHT_S = 2
"""Past this, a hum says that the duck has heard you. A quick answer needs none."""
_LEANING_S = 15
"""A button that stays down through this much silence is being leant on, and no longer holds the floor."""
_FALSE_ALARMS = 2
"""After so many interruptions with no words in them, the duck stops listening while it speaks, for this walk."""


class Floor:
    def __init__(
        self, ear: Ear, thinker: Thinker, journal: Journal, config: WalkConfig, is_button_down: Callable[[], bool]
    ) -> None:
        self._ear, self._thinker, self._journal, self._is_button_down = ear, thinker, journal, is_button_down
        self._due_s = config.answer_within_s - _SLACK_S
        self._false_alarms = 0
        self._is_insisting = self._was_cut_off = False

    @property
    def is_mid_turn(self) -> bool:
        return self._ear.busy or self._journal.unanswered is not None

    @property
    def may_interrupt(self) -> bool:
        return not self._is_insisting and self._false_alarms < _FALSE_ALARMS

    def begin(self) -> None:
        self._false_alarms, self._was_cut_off = 0, False

    def insist(self) -> None:
        self._false_alarms, self._is_insisting = self._false_alarms + 1, True

    def is_keeping_you_waiting(self, phase: Phase) -> bool:
        is_working = phase == Phase.THINKING or (phase == Phase.LISTENING and self._ear.owes_a_turn)
        return is_working and self._ear.silence_s >= _SLOW_THOUGHT_S and not self._is_held

    def think_ahead(self, phase: Phase) -> None:
        journal, words = self._journal, self._ear.last_words
        if phase in (*AT_REST, Phase.WAITING) and not (self._ear.busy or self._ear.crowds_out_the_model):
            left_s = self._due_s if phase == Phase.WAITING else math.inf
            self._thinker.think(Talk(journal.breadcrumb, journal.turns_with("")), left_s)
        elif phase in TALKING:
            if words or (words is not None and journal.unanswered):
                self._thinker.think(Talk(journal.breadcrumb, journal.turns_with(words)), self._left_s)
            else:
                self._thinker.drop()
            turns = journal.turns_with(preview) if (preview := self._ear.preview) else tuple(journal.walk.turns)
            self._thinker.use_spare_time(Talk(journal.breadcrumb, turns), self._due_s)

    def observe(self, phase: Phase) -> Event | None:
        ear, unanswered, reply = self._ear, self._journal.unanswered, self._thinker.reply
        self._is_insisting &= phase == Phase.SPEAKING
        self._was_cut_off &= phase == Phase.LISTENING and not unanswered
        if phase in (Phase.SPEAKING, Phase.THINKING) and (ear.hears_speech if phase == Phase.SPEAKING else ear.busy):
            self._was_cut_off = phase == Phase.SPEAKING
            return Event.SPEECH_BEGAN
        if phase not in (Phase.LISTENING, Phase.THINKING) or self._is_held:
            return None
        if phase == Phase.THINKING and reply:
            return Event.AGREED_TO_END if reply.turn.move == Response.FINISH else Event.REPLIED
        if phase == Phase.LISTENING and not ear.busy:
            if unanswered:
                return Event.TURN_ENDED if ear.silence_s >= ending_pause_s(unanswered.heard) else None
            was_for_nothing = self._was_cut_off and not ear.found_words and ear.silence_s >= ending_pause_s("")
            return Event.CUT_OFF_FOR_NOTHING if was_for_nothing else None
        is_late = self._left_s <= 0 and (unanswered or ear.owes_a_turn)
        return Event.OUT_OF_TIME if is_late and self._thinker.can_stand_in else None

    @property
    def _left_s(self) -> float:
        return self._due_s - self._ear.silence_s

    @property
    def _is_held(self) -> bool:
        return self._is_button_down() and self._ear.silence_s < _LEANING_S
