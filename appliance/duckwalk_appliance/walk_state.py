"""Where a walk is in its table, with no I/O and no clock.

An event and the time go in; the next state and its actions come out. `due` turns the passing of time into events.
A touch hushes a speaking duck at once, and the press or hold that it turns out to be then does nothing more.
"""

import math
from dataclasses import dataclass, replace

from duckwalk.settings.config import WalkConfig
from duckwalk_appliance.walk import AT_REST, TABLE, A, Action, E, Event, P, Phase

ABANDONED_S = 20 * 60
"""So long without a word, once wrapping up has been offered, and the duck has been left on a shelf."""
LONGEST_WALK_S = 6 * 3600
"""Beyond the wrap-up. It keeps any walk within one message."""
LONGEST_NOTE_S = 60
FORGOTTEN_S = 8 * 3600
"""A day out, with the duck left at home. After that a notice walk is filed as it stands."""
JUST_BACK_S = 5 * 60
"""People press as they come in, and only then tell what they saw."""
_ANSWER_S = 4
"""The offer to wrap up leaves this long for an answer to the last question to begin."""
_LAPSES_S = {
    P.NUDGING: 120,
    P.OFFERING_OFF: 10,
    P.NOTING: LONGEST_NOTE_S,
    P.NOTICING: FORGOTTEN_S,
    # Each step of a pairing has its own time-out, so these only end one that has hung.
    P.PAIRING: 360,
    P.ACCEPTING: 360,
}
_GESTURE_ENDS = (E.PRESSED, E.HELD, E.PRESSED_TWICE, E.PRESSED_THRICE, E.PRESSED_FIVE_TIMES, E.FUMBLED)


@dataclass(frozen=True)
class WalkState:
    phase: Phase = Phase.IDLE
    began_s: float = 0
    """When the wait began, and then when the talk did."""
    active_s: float = 0
    """When the phase last changed."""
    offered_wrap_up: bool = False
    touched: bool = False
    """A gesture has begun, and it is not yet known which."""
    hushed: bool = False
    """By the latest touch."""
    back_s: float = -math.inf
    """When the last walk ended, if it was a notice walk."""


def step(
    state: WalkState, event: Event, now_s: float, config: WalkConfig, may_notice: bool = False
) -> tuple[WalkState, tuple[Action, ...]]:
    """With `may_notice` a press always waits, since the wait is where a notice walk begins."""
    if (state.phase, event) == (P.IDLE, E.HELD) and may_notice and now_s - state.back_s < JUST_BACK_S:
        state, event = replace(state, touched=False), E.HELD_JUST_BACK
    elif event == E.TOUCHED:
        state = replace(state, touched=True, hushed=(state.phase, event) in TABLE)
    elif state.touched and event in _GESTURE_ENDS:
        state = replace(state, touched=False)
        if state.hushed and (event == E.PRESSED or (event == E.HELD and state.phase != P.NOTICING)):
            return state, ()
    if state.phase in AT_REST and event == E.PRESSED and not (config.wait_for_walking or may_notice):
        event = E.HELD
    if (state.phase, event) not in TABLE:
        return state, ()
    phase, actions = TABLE[state.phase, event]
    if {A.BEGIN, A.WATCH_STEPS, A.SET_OFF} & set(actions):
        state = replace(state, began_s=now_s, offered_wrap_up=False)
    if A.FILE_WALK in actions:
        state = replace(state, back_s=now_s if event == E.ALL_NOTED else -math.inf)
    offered = state.offered_wrap_up or event == E.TIME_UP
    return replace(state, phase=phase, active_s=now_s, offered_wrap_up=offered), actions


def due(state: WalkState, now_s: float, config: WalkConfig, mid_turn: bool) -> Event | None:
    """The duck never cuts into a turn to offer to wrap up."""
    elapsed_s = now_s - state.began_s
    if now_s - state.active_s >= _LAPSES_S.get(state.phase, math.inf):
        return E.LAPSED
    if state.phase == P.WAITING and elapsed_s >= config.walking_wait_min * 60:
        return E.NEVER_LEFT
    if state.phase != P.LISTENING or (over_s := elapsed_s - config.wrap_up_min * 60) < 0:
        return None
    if over_s >= LONGEST_WALK_S or (state.offered_wrap_up and not mid_turn and now_s - state.active_s >= ABANDONED_S):
        return E.OVERDUE
    return None if state.offered_wrap_up or mid_turn or now_s - state.active_s < _ANSWER_S else E.TIME_UP
