"""What the duck tells you without words. No two cues share a tune, and rising is always good news."""

from dataclasses import dataclass

import numpy as np

from duckwalk.sound import VOICE_HZ, Sound

_NOTE_S = 0.09
_EDGE_S = 0.01
"""A note that starts or stops at once clicks."""
_C, _E, _G, _HIGH_C = 1047, 1319, 1568, 2093
"""A speaker the size of a coin gives little below 700 Hz, and wind and traffic mask what it does give."""
_LOW = 784


@dataclass(frozen=True)
class Buzz:
    on_s: float
    off_s: float
    times: int


@dataclass(frozen=True)
class Cue:
    name: str
    notes_hz: tuple[int, ...] = ()
    """0 is a rest."""
    buzz: Buzz | None = None
    blinks: int = 0
    """Only while the mic is closed, since a steady light means that it is open."""
    loudness: float = 0.25

    def sound(self, volume: float) -> Sound:
        times = np.arange(round(_NOTE_S * VOICE_HZ)) / VOICE_HZ
        shape = np.minimum(1, np.minimum(times, times[::-1]) / _EDGE_S) * self.loudness * volume
        notes = [shape * np.sin(2 * np.pi * hz * times) for hz in self.notes_hz]
        return Sound(np.concatenate(notes).astype(np.float32), VOICE_HZ)


TOUCH = Cue("touch", buzz=Buzz(0.04, 0, 1))
READY = Cue("ready", (_C, _E, _G), blinks=1)
# A nudge makes no sound, since it comes in an office.
NUDGE = Cue("nudge", buzz=Buzz(0.25, 0.15, 2), blinks=4)
GENTLE_NUDGE = Cue("gentle nudge", buzz=Buzz(0.15, 0, 1), blinks=4)
LISTENING = Cue("listening", (_G,))
THINKING = Cue("thinking", (_C, 0, _C), loudness=0.08)
SAVED = Cue("saved", (_C, _G), Buzz(0.04, 0.1, 2))
DELIVERED = Cue("delivered", (_G, _HIGH_C), blinks=2, loudness=0.12)
LOW_BATTERY = Cue("low battery", (_G, _E, _C), Buzz(0.25, 0.4, 3), blinks=3)
TROUBLE = Cue("trouble", (_LOW, _LOW, 0, _LOW, _LOW), Buzz(0.08, 0.08, 4), blinks=8)
CUES = (TOUCH, READY, NUDGE, GENTLE_NUDGE, LISTENING, THINKING, SAVED, DELIVERED, LOW_BATTERY, TROUBLE)
