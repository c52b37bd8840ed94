"""When the mic is open, and what for. No I/O and no clock."""

from enum import StrEnum, auto

from duckwalk.settings.config import WalkConfig
from duckwalk_appliance.walk import AT_REST, ON_NOTICE, TALKING, Phase
from duckwalk_appliance.walk_state import WalkState

_PARTING_PAUSE_S, _PARTING_WORDS_S = 1, 60
"""What you say as you press is kept, up to such a pause or for so long, and is answered once you are walking."""


class MicUse(StrEnum):
    CLOSED = auto()
    WAKE_WORD = auto()
    HOLDING = auto()
    """From the button going down. The sound is held until the gesture tells whether it was meant for the duck."""
    TALK = auto()


def mic_use(state: WalkState, now_s: float, config: WalkConfig, was: MicUse, silence_s: float) -> MicUse:
    if state.phase in (*TALKING, Phase.NOTING):
        return MicUse.TALK
    if state.phase in ON_NOTICE:
        return MicUse.HOLDING if state.touched else MicUse.CLOSED
    if state.phase not in (*AT_REST, Phase.WAITING, Phase.OFFERING_OFF):
        return MicUse.CLOSED
    goes_on = was == MicUse.TALK and silence_s < _PARTING_PAUSE_S and now_s - state.began_s < _PARTING_WORDS_S
    if state.phase == Phase.WAITING and (goes_on or (was == MicUse.HOLDING and not state.touched)):
        return MicUse.TALK
    return MicUse.HOLDING if state.touched else MicUse.WAKE_WORD if config.wake_word else MicUse.CLOSED
