"""How loud the duck is. You set it by saying so, or from Home Assistant, and it is kept across restarts."""

import numpy as np

from duckwalk.link.home_assistant import VOLUMES
from duckwalk.settings.wording import Wording
from duckwalk.sound import Sound
from duckwalk.storage.database import Migrations
from duckwalk_appliance.storage.card import Card

MIGRATIONS: Migrations = [["CREATE TABLE volume (step INTEGER NOT NULL)", "INSERT INTO volume VALUES (0)"]]
_FULL_SCALE = 5
"""The level at which the voice is played as it is. The store counts steps from here."""
_STEP_DB = 5
_POLITE = r"\W*(?:(?:um+|uh+|ok|okay|sorry|hey|duck|please|can you|could you|a bit|a little|much)\W+)*"
_REQUEST = _POLITE + r"(?:%s)(?:\W+(?:please|duck|a bit|a little))*\W*"


class Volume:
    def __init__(self, card: Card, lines: Wording) -> None:
        self._card = card
        (self._step,) = card.store.execute("SELECT step FROM volume").fetchone()
        self._requests = {1: lines.pattern("heard.louder", _REQUEST), -1: lines.pattern("heard.quieter", _REQUEST)}

    @property
    def gain(self) -> float:
        return float(10 ** (self._step * _STEP_DB / 20))

    @property
    def level(self) -> int:
        return int(self._step + _FULL_SCALE)

    def set(self, level: int) -> None:
        """A level past either end changes nothing."""
        if level != self.level and level in VOLUMES:
            self._step = level - _FULL_SCALE
            self._card.write(lambda: self._card.store.execute("UPDATE volume SET step = ?", (self._step,)))

    def obeys(self, phrase: str) -> bool:
        """Whether the phrase was a request to change it, and nothing else."""
        change = next((change for change, request in self._requests.items() if request.fullmatch(phrase)), 0)
        self.set(self.level + change)
        return bool(change)

    def applied(self, sound: Sound) -> Sound:
        """The voice already peaks at full scale, so it gets louder by having its peaks rounded off."""
        scaled = sound.samples * np.float32(self.gain)
        return Sound(np.tanh(scaled) if self._step > 0 else scaled, sound.rate_hz)
