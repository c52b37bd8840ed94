"""The duck's listening: the mic, the phrases in it, and the wake word. No sound is kept beyond its recognition."""

import time
from collections import deque
from collections.abc import Callable

import numpy as np

from duckwalk.settings.config import WalkConfig
from duckwalk.sound import HEARING_HZ, Samples, Sound
from duckwalk_appliance.inbox import Inbox
from duckwalk_appliance.listening.echo import EchoCanceller
from duckwalk_appliance.listening.mic_use import MicUse
from duckwalk_appliance.listening.phrases import PAUSES, SLOW_PAUSES, PhraseFinder
from duckwalk_appliance.listening.transcriber import Transcriber
from duckwalk_appliance.upkeep.pace import Pace
from duckwalk_firmware.body import Body
from duckwalk_models.engines.memory import give_back_memory
from duckwalk_models.engines.wake import WakeWord, runtime_for
from duckwalk_models.profiles import Profile

_HELD_S = {MicUse.WAKE_WORD: 1.2, MicUse.HOLDING: 4.0}
"""Enough for "hey duck" and what runs on from it, and for the longest gesture."""


class Ear:
    def __init__(
        self,
        body: Body,
        words: Transcriber,
        inbox: Inbox,
        pace: Pace,
        config: WalkConfig,
        profile: Profile,
        woken: Callable[[], None],
    ) -> None:
        self.use = MicUse.CLOSED
        self._body, self._words, self._inbox, self._pace, self._woken = body, words, inbox, pace, woken
        self._finder = PhraseFinder()
        self._canceller = EchoCanceller() if config.barge_in and not profile.frugal else None
        self._profile = profile
        self._wake_word = WakeWord(runtime_for(profile.name)) if config.wake_word else None
        self._held: deque[Samples] = deque()
        self._is_deaf = False
        self._voice = ""
        self._fed_s = 0.0

    @property
    def crowds_out_the_model(self) -> bool:
        """A small board has room for the wake word or for the language model, so they take turns."""
        return self._profile.frugal and self._wake_word is not None

    @property
    def hears_speech(self) -> bool:
        return self._finder.speaking

    @property
    def busy(self) -> bool:
        """Someone is talking, or what they said is not yet in words."""
        return self._finder.speaking or self._words.is_behind

    @property
    def owes_a_turn(self) -> bool:
        """Something has been said, and neither recognised nor answered."""
        return self._words.owes_a_turn

    @property
    def found_words(self) -> bool:
        return self._words.found_words

    @property
    def preview(self) -> str:
        return self._words.preview

    @property
    def silence_s(self) -> float:
        return self._finder.silence_s

    @property
    def last_words(self) -> str | None:
        """What would join the turn if it ended now. None while that is not known."""
        if self._words.is_behind:
            return None
        return self._words.early if self._finder.is_breathing else None if self._finder.speaking else ""

    def follow(self, use: MicUse, voice: str, may_interrupt: bool) -> None:
        """`voice` is what the duck is saying, if anything. The ear is deaf to it unless it can be taken out."""
        can_hear_over = may_interrupt and self._canceller is not None and use == MicUse.TALK
        is_deaf, was_attentive = bool(voice) and not can_hear_over, self._is_attentive
        if self._voice and not voice:
            self._finder.count_silence_from_now()
            if self._wake_word:
                self._wake_word.reset()
        self._is_deaf, self._voice = is_deaf, voice
        if use != self.use:
            self._switch(use)
        if was_attentive and not self._is_attentive:
            self._words.take(self._finder.flush())
        elif self._is_attentive and not was_attentive:
            self._finder.reset()
            while self._held:
                self._attend(self._held.popleft())
        if self._body.microphone.is_lost and self._is_attentive:
            # Time here is counted in samples, and a turn has to end all the same.
            self._attend(np.zeros(round(min(1, time.monotonic() - self._fed_s) * HEARING_HZ), np.float32))

    @property
    def _is_attentive(self) -> bool:
        return self.use == MicUse.TALK and not self._is_deaf

    def _switch(self, use: MicUse) -> None:
        microphone, speaker = self._body.microphone, self._body.speaker
        if use == MicUse.CLOSED:
            microphone.close()
            speaker.tap = None
            self._body.pins.show_mic(False)
        elif self.use == MicUse.CLOSED:
            self._body.pins.show_mic(True)
            if self._canceller:
                self._canceller.begin_again()
                speaker.tap = self._inbox.later(self._played)
            microphone.open(self._inbox.later(self._take))
        if use != MicUse.TALK:
            self._held.clear()
        if use == MicUse.WAKE_WORD:
            self._wake_word = self._wake_word or WakeWord(runtime_for(self._profile.name))
            self._wake_word.reset()
        elif use == MicUse.TALK and self.crowds_out_the_model:
            self._wake_word = None
            give_back_memory()
        self.use = use

    def _played(self, sound: Sound) -> None:
        if self._canceller:
            self._canceller.played(sound, is_speech=bool(self._voice))

    def _take(self, samples: Samples) -> None:
        if self._canceller:
            samples = self._canceller.without_echo(samples)
        if self._is_attentive:
            self._attend(samples)
        elif self.use in _HELD_S and not self._is_deaf:
            self._held.append(samples)
            while sum(map(len, self._held)) > _HELD_S[self.use] * HEARING_HZ:
                self._held.popleft()
            if self.use == MicUse.WAKE_WORD and self._wake_word and self._wake_word.feed(samples):
                self._words.expect_wake_word()
                self._woken()

    def _attend(self, samples: Samples) -> None:
        finder, self._fed_s = self._finder, time.monotonic()
        finder.pauses = PAUSES if self._pace.is_eager else SLOW_PAUSES
        self._words.take(finder.feed(samples))
        if finder.speaking and self._voice:
            self._words.spoken_over = self._voice
        self._words.guess(finder.so_far if finder.is_breathing and self._pace.is_eager else None)
