"""How much the duck takes on, by how long its engines have been taking and how hot it is. No I/O and no clock."""

from duckwalk_mind.vocabulary import TRIES

HOT_C, COOLED_C = 80, 72
"""A Raspberry Pi slows its own cores from 80 °C, and this one is against someone's chest."""
_SLOW_HEARING, _SLOW_VOICE = 0.15, 0.45
"""Seconds of work for each of speech. Past either, working on guesses would hold up the real work."""
_FRESH_S_AT_THAT = 2.5
"""What a fresh question takes on a board that is just that slow. Until the model has been timed, we go by this."""
_MEMORY = 0.6
_FORGIVENESS = 0.9
"""Each time that the model is passed over, it is thought this much quicker, so that it gets another try."""


class Rate:
    """Seconds of work for each second of speech, lately."""

    def __init__(self) -> None:
        self._speech_s, self._work_s = 1.0, 0.0

    @property
    def value(self) -> float:
        return self._work_s / self._speech_s

    def add(self, speech_s: float, work_s: float) -> None:
        self._speech_s = self._speech_s * _MEMORY + speech_s
        self._work_s = self._work_s * _MEMORY + work_s


class Pace:
    def __init__(self) -> None:
        self.is_hot = False
        self.hearing, self.voice = Rate(), Rate()
        self._fresh_s = 0.0

    @property
    def is_eager(self) -> bool:
        return not self.is_hot and self._slowness < 1

    def feel(self, temperature_c: float | None) -> None:
        self.is_hot = temperature_c is not None and temperature_c >= (COOLED_C if self.is_hot else HOT_C)

    def thought(self, took_s: float) -> None:
        """From asking the model to the first sound of its question."""
        self._fresh_s = self._fresh_s * _MEMORY + took_s * (1 - _MEMORY) if self._fresh_s else took_s

    def missed(self, after_s: float) -> None:
        """The model had not finished when the time ran out."""
        self._fresh_s = max(self._fresh_s, after_s) / _FORGIVENESS**2

    def could_use_the_model(self, within_s: float) -> bool:
        """If not, even reading ahead is a loss: on a Zero 2 it pushes hearing and the voice out of memory."""
        return not self.is_hot and self._slowness * _FRESH_S_AT_THAT <= within_s

    def tries(self, left_s: float) -> int:
        """How many the model gets at a question that is due in this time."""
        if not self.could_use_the_model(left_s):
            return 0
        if self._fresh_s > left_s:
            self._fresh_s *= _FORGIVENESS
            return 0
        return TRIES if self.is_eager else 1

    @property
    def _slowness(self) -> float:
        return max(self.hearing.value / _SLOW_HEARING, self.voice.value / _SLOW_VOICE)
