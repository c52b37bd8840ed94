"""The duck's tone, and séance mode's voices. Each is a lead-in to a question that has already passed the guard."""

from collections.abc import Sequence

from duckwalk.settings.wording import Wording
from duckwalk_mind.asking.guard import MAX_WORDS
from duckwalk_mind.asking.knowledge import PATIENCE
from duckwalk_mind.wording import SEANCES


class Voices:
    def __init__(self, questions: Wording, seances: Wording) -> None:
        self._asks = {name: seances.all(f"{name}.asks") for name in SEANCES}
        self._begged = {name: seances.all(f"{name}.begged") for name in SEANCES}
        self._seances = seances
        self._own = questions.all("replies.begged")

    @property
    def lead_ins(self) -> Sequence[str]:
        """Every one, so that a question can be read back without it. The longest first, since one may begin another."""
        every = (text for texts in (self._own, *self._asks.values(), *self._begged.values()) for text in texts)
        return sorted(every, key=len, reverse=True)

    def arrival(self, seance: str) -> str:
        return self._seances.line(f"{seance}.arrives")

    def voiced(self, question: str, seance: str, number: int, patience: int | None = None) -> str:
        """The `number`th question of a talk. `patience` is what is left, if the walker has just begged.

        A question that leaves no room for a lead-in is asked as it is, and so is one in a voice that is not known.
        """
        if patience is None:
            asks = self._asks.get(seance, [])
            lead_in = asks[number % len(asks)] if asks else ""
        else:
            begged = self._begged.get(seance, self._own)
            lead_in = begged[min(PATIENCE - patience, len(begged)) - 1]
        whole = f"{lead_in} {question[:1].lower()}{question[1:]}"
        return whole if lead_in and question and len(whole.split()) <= MAX_WORDS else question
