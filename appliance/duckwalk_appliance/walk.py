"""The walk, as a state machine with no I/O and no clock.

An event and the time go in; the next state and a list of actions come out. `TABLE` is the whole machine: an event
that it does not list for a phase changes nothing. `due` turns the passing of time into events.

A press starts a walk, and the duck keeps quiet until you are walking. Then it goes round: think, speak, listen.
If you go on talking while it thinks, the thought is dropped; if the thought is late, a prepared question stands in.
`mic_use` says when the mic is open. A press ends the walk: the mic closes, the last words are recognised, and
the draft brief is read out.

The button's gestures are events like any other, so the table is also the whole of what the button does. A touch hushes
a speaking duck at once, and the press or hold that it turns out to be then does nothing more.

With nothing to solve, or when asked, the wait becomes a notice walk. That goes round too: ponder, tell, keep quiet,
and take a note for as long as the button is held. Its mic is open for nothing else.

Five presses offer to pair. A press accepts only once the laptop has proved that it has the code.
"""

import math
from dataclasses import dataclass, replace
from enum import StrEnum, auto

from duckwalk.diagrams import state_diagram
from duckwalk.settings.config import WalkConfig

ABANDONED_S = 20 * 60
"""So long without a word, once wrapping up has been offered, and the duck has been left on a shelf."""
LONGEST_WALK_S = 6 * 3600
"""Beyond the wrap-up. It keeps any walk within one message."""
LONGEST_NOTE_S = 60
FORGOTTEN_S = 8 * 3600
"""A day out, with the duck left at home. After that a notice walk is filed as it stands."""
_PARTING_PAUSE_S, _PARTING_WORDS_S = 1, 60
_ANSWER_S = 4
"""The offer to wrap up leaves this long for an answer to the last question to begin."""


class Phase(StrEnum):
    IDLE = auto()
    NUDGING = auto()
    OFFERING_OFF = auto()
    LEAVING = auto()
    PAIRING = auto()
    ACCEPTING = auto()
    WAITING = auto()
    THINKING = auto()
    SPEAKING = auto()
    LISTENING = auto()
    PONDERING = auto()
    TELLING = auto()
    NOTICING = auto()
    NOTING = auto()
    CLOSING = auto()
    DRAFTING = auto()
    BRIEFING = auto()


class Event(StrEnum):
    NUDGED = auto()
    NUDGED_GENTLY = auto()
    TOUCHED = auto()
    PRESSED = auto()
    HELD = auto()
    PRESSED_TWICE = auto()
    PRESSED_THRICE = auto()
    PRESSED_FIVE_TIMES = auto()
    FUMBLED = auto()
    WOKEN = auto()
    LAPSED = auto()
    NEEDS_CARE = auto()
    BATTERY_FLAT = auto()
    VOLUME_SET = auto()
    CODE_MATCHED = auto()
    PAIRING_ENDED = auto()
    WALKING = auto()
    NEVER_LEFT = auto()
    SPEECH_BEGAN = auto()
    TURN_ENDED = auto()
    REPLIED = auto()
    OUT_OF_TIME = auto()
    CUT_OFF_FOR_NOTHING = auto()
    AGREED_TO_END = auto()
    SPOKEN = auto()
    TIME_UP = auto()
    OVERDUE = auto()
    ALL_HEARD = auto()
    DRAFTED = auto()
    NOTHING_TO_SOLVE = auto()
    ASKED_TO_NOTICE = auto()
    ASKED_TO_READ = auto()
    ASKED_TO_TALK = auto()
    RELEASED = auto()
    PONDERED = auto()
    ALL_NOTED = auto()
    RESUMED_NOTICING = auto()
    RESUMED_WAITING = auto()
    RESUMED_TALKING = auto()
    RESUMED_CLOSING = auto()


class Action(StrEnum):
    BUZZ = auto()
    BUZZ_GENTLY = auto()
    SAY_LATER = auto()
    TELL_STATUS = auto()
    WARN = auto()
    OFFER_PAIRING = auto()
    REPEAT_PROMPT = auto()
    ASK_TO_ACCEPT = auto()
    ACCEPT = auto()
    STOP_PAIRING = auto()
    OFFER_OFF = auto()
    SAY_GOODBYE = auto()
    POWER_OFF = auto()
    BEGIN = auto()
    WATCH_STEPS = auto()
    IGNORE_STEPS = auto()
    ABANDON = auto()
    SET_OFF = auto()
    TURN_BACK = auto()
    DROP_THOUGHT = auto()
    KEEP_REPLY = auto()
    SPEAK_REPLY = auto()
    OFFER_WRAP_UP = auto()
    ANNOUNCE_RESTART = auto()
    REPEAT = auto()
    INSIST = auto()
    TRY_VOLUME = auto()
    HUSH = auto()
    DRAFT = auto()
    FILE_WALK = auto()
    SPEAK_BRIEF = auto()
    STOP_THINKING = auto()
    TAKE_NOTICE = auto()
    TAKE_UP_NOTES = auto()
    OPEN_NOTE = auto()
    OWE_VOLUME = auto()
    ANSWER = auto()
    REPEAT_MISSION = auto()
    DROP_WORK = auto()
    HAND_OVER = auto()
    DROP_WALK = auto()
    WELCOME_BACK = auto()


class MicUse(StrEnum):
    CLOSED = auto()
    WAKE_WORD = auto()
    HOLDING = auto()
    """From the button going down. The sound is held until the gesture tells whether it was meant for the duck."""
    TALK = auto()


P, E, A = Phase, Event, Action
_PAIRING = (P.PAIRING, P.ACCEPTING)
_LAPSES_S = {
    P.NUDGING: 120,
    P.OFFERING_OFF: 10,
    P.NOTING: LONGEST_NOTE_S,
    P.NOTICING: FORGOTTEN_S,
    **dict.fromkeys(_PAIRING, 360),
}
"""Each step of a pairing has its own time-out, so the one here only ends a pairing that has hung."""
AT_REST = (P.IDLE, P.NUDGING)
TALKING = (P.THINKING, P.SPEAKING, P.LISTENING)
ON_NOTICE = (P.PONDERING, P.TELLING, P.NOTICING, P.NOTING)
_STARTING = (P.WAITING, *TALKING)
_CHANGE_COURSE = (A.IGNORE_STEPS, A.HUSH, A.STOP_THINKING)
_GESTURE_ENDS = (E.PRESSED, E.HELD, E.PRESSED_TWICE, E.PRESSED_THRICE, E.PRESSED_FIVE_TIMES, E.FUMBLED)

TABLE: dict[tuple[Phase, Event], tuple[Phase, tuple[Action, ...]]] = {
    **{(phase, E.NUDGED): (P.NUDGING, (A.BUZZ,)) for phase in AT_REST},
    **{(phase, E.NUDGED_GENTLY): (P.NUDGING, (A.BUZZ_GENTLY,)) for phase in AT_REST},
    **{(phase, E.PRESSED): (P.WAITING, (A.BEGIN, A.HUSH, A.WATCH_STEPS)) for phase in AT_REST},
    **{(phase, E.HELD): (P.THINKING, (A.BEGIN, A.HUSH, A.SET_OFF)) for phase in (*AT_REST, P.OFFERING_OFF)},
    **{(phase, E.PRESSED_THRICE): (P.OFFERING_OFF, (A.OFFER_OFF,)) for phase in AT_REST},
    **{(phase, E.BATTERY_FLAT): (P.LEAVING, (A.SAY_GOODBYE,)) for phase in AT_REST},
    **{(phase, E.WOKEN): (P.THINKING, (A.BEGIN, A.SET_OFF)) for phase in AT_REST},
    **{(phase, E.PRESSED_FIVE_TIMES): (P.PAIRING, (A.OFFER_PAIRING,)) for phase in AT_REST},
    (P.IDLE, E.PRESSED_TWICE): (P.IDLE, (A.TELL_STATUS,)),
    (P.IDLE, E.NEEDS_CARE): (P.IDLE, (A.WARN,)),
    (P.NUDGING, E.PRESSED_TWICE): (P.IDLE, (A.SAY_LATER,)),
    (P.NUDGING, E.LAPSED): (P.IDLE, ()),
    (P.OFFERING_OFF, E.PRESSED): (P.LEAVING, (A.SAY_GOODBYE,)),
    (P.OFFERING_OFF, E.LAPSED): (P.IDLE, ()),
    (P.LEAVING, E.SPOKEN): (P.IDLE, (A.POWER_OFF,)),
    (P.PAIRING, E.PRESSED): (P.PAIRING, (A.REPEAT_PROMPT,)),
    (P.PAIRING, E.CODE_MATCHED): (P.ACCEPTING, (A.ASK_TO_ACCEPT,)),
    (P.ACCEPTING, E.PRESSED): (P.PAIRING, (A.HUSH, A.ACCEPT)),
    **{(phase, E.PRESSED_TWICE): (phase, (A.REPEAT_PROMPT,)) for phase in _PAIRING},
    **{(phase, E.PAIRING_ENDED): (P.IDLE, ()) for phase in _PAIRING},
    **{(phase, end): (P.IDLE, (A.STOP_PAIRING,)) for phase in _PAIRING for end in (E.HELD, E.LAPSED, E.BATTERY_FLAT)},
    (P.IDLE, E.RESUMED_WAITING): (P.WAITING, (A.WATCH_STEPS, A.ANNOUNCE_RESTART)),
    (P.IDLE, E.RESUMED_TALKING): (P.SPEAKING, (A.ANNOUNCE_RESTART,)),
    (P.IDLE, E.RESUMED_CLOSING): (P.CLOSING, (A.ANNOUNCE_RESTART,)),
    (P.WAITING, E.WALKING): (P.THINKING, (A.IGNORE_STEPS, A.HUSH, A.SET_OFF)),
    (P.WAITING, E.HELD): (P.THINKING, (A.IGNORE_STEPS, A.HUSH, A.SET_OFF)),
    (P.WAITING, E.WOKEN): (P.THINKING, (A.IGNORE_STEPS, A.SET_OFF)),
    (P.WAITING, E.PRESSED): (P.IDLE, (A.IGNORE_STEPS, A.ABANDON)),
    (P.WAITING, E.NEVER_LEFT): (P.IDLE, (A.IGNORE_STEPS, A.ABANDON)),
    (P.WAITING, E.PRESSED_TWICE): (P.WAITING, (A.TELL_STATUS,)),
    (P.WAITING, E.BATTERY_FLAT): (P.IDLE, (A.IGNORE_STEPS, A.ABANDON)),
    (P.THINKING, E.REPLIED): (P.SPEAKING, (A.KEEP_REPLY, A.SPEAK_REPLY)),
    (P.THINKING, E.OUT_OF_TIME): (P.SPEAKING, (A.KEEP_REPLY, A.SPEAK_REPLY)),
    (P.THINKING, E.PRESSED_TWICE): (P.SPEAKING, (A.REPEAT,)),
    (P.THINKING, E.SPEECH_BEGAN): (P.LISTENING, (A.DROP_THOUGHT,)),
    (P.THINKING, E.AGREED_TO_END): (P.CLOSING, (A.KEEP_REPLY, A.TURN_BACK)),
    (P.THINKING, E.PRESSED): (P.CLOSING, (A.DROP_THOUGHT, A.TURN_BACK)),
    (P.SPEAKING, E.SPOKEN): (P.LISTENING, ()),
    (P.SPEAKING, E.SPEECH_BEGAN): (P.LISTENING, (A.HUSH,)),
    (P.SPEAKING, E.TOUCHED): (P.LISTENING, (A.HUSH,)),
    (P.SPEAKING, E.PRESSED): (P.LISTENING, (A.HUSH,)),
    (P.SPEAKING, E.HELD): (P.LISTENING, (A.HUSH,)),
    (P.LISTENING, E.TURN_ENDED): (P.THINKING, ()),
    (P.LISTENING, E.OUT_OF_TIME): (P.SPEAKING, (A.KEEP_REPLY, A.SPEAK_REPLY)),
    (P.LISTENING, E.CUT_OFF_FOR_NOTHING): (P.SPEAKING, (A.INSIST,)),
    (P.LISTENING, E.TIME_UP): (P.SPEAKING, (A.OFFER_WRAP_UP,)),
    (P.LISTENING, E.PRESSED): (P.CLOSING, (A.TURN_BACK,)),
    (P.LISTENING, E.PRESSED_TWICE): (P.SPEAKING, (A.REPEAT,)),
    (P.LISTENING, E.VOLUME_SET): (P.SPEAKING, (A.TRY_VOLUME,)),
    (P.LISTENING, E.NEEDS_CARE): (P.SPEAKING, (A.WARN,)),
    (P.LISTENING, E.BATTERY_FLAT): (P.CLOSING, (A.TURN_BACK,)),
    (P.LISTENING, E.OVERDUE): (P.CLOSING, (A.TURN_BACK,)),
    (P.WAITING, E.NOTHING_TO_SOLVE): (P.PONDERING, (*_CHANGE_COURSE, A.TAKE_NOTICE)),
    **{(phase, E.ASKED_TO_NOTICE): (P.PONDERING, (*_CHANGE_COURSE, A.TAKE_NOTICE)) for phase in _STARTING},
    **{(phase, E.ASKED_TO_READ): (P.BRIEFING, (*_CHANGE_COURSE, A.DROP_WALK, A.ANSWER)) for phase in _STARTING},
    (P.IDLE, E.RESUMED_NOTICING): (P.PONDERING, (A.TAKE_UP_NOTES,)),
    (P.PONDERING, E.PONDERED): (P.TELLING, (A.ANSWER,)),
    (P.PONDERING, E.ASKED_TO_TALK): (P.THINKING, (A.HAND_OVER, A.SET_OFF)),
    (P.TELLING, E.SPOKEN): (P.NOTICING, ()),
    **{(P.TELLING, touch): (P.NOTICING, (A.DROP_WORK, A.HUSH)) for touch in (E.TOUCHED, E.PRESSED)},
    **{(phase, E.HELD): (P.NOTING, (A.HUSH, A.OPEN_NOTE)) for phase in (P.PONDERING, P.TELLING, P.NOTICING)},
    **{(P.NOTING, end): (P.PONDERING, ()) for end in (E.RELEASED, E.LAPSED)},
    **{(phase, E.VOLUME_SET): (phase, (A.OWE_VOLUME,)) for phase in (P.NOTING, P.PONDERING)},
    (P.NOTICING, E.PRESSED_TWICE): (P.TELLING, (A.REPEAT_MISSION,)),
    (P.NOTICING, E.NEEDS_CARE): (P.TELLING, (A.WARN,)),
    (P.NOTICING, E.NUDGED): (P.NOTICING, (A.BUZZ,)),
    (P.NOTICING, E.LAPSED): (P.IDLE, (A.FILE_WALK,)),
    **{(P.NOTICING, end): (P.CLOSING, (A.TURN_BACK,)) for end in (E.PRESSED, E.BATTERY_FLAT, E.OVERDUE)},
    **{(phase, E.PRESSED): (P.CLOSING, (A.TURN_BACK,)) for phase in (P.PONDERING, P.NOTING)},
    (P.CLOSING, E.ALL_NOTED): (P.BRIEFING, (A.WELCOME_BACK, A.FILE_WALK)),
    (P.CLOSING, E.ALL_HEARD): (P.DRAFTING, (A.DRAFT,)),
    (P.DRAFTING, E.DRAFTED): (P.BRIEFING, (A.FILE_WALK, A.SPEAK_BRIEF)),
    (P.BRIEFING, E.SPOKEN): (P.IDLE, ()),
    (P.BRIEFING, E.TOUCHED): (P.IDLE, (A.DROP_WORK, A.HUSH)),
    (P.BRIEFING, E.PRESSED): (P.IDLE, (A.DROP_WORK, A.HUSH)),
}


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


def step(
    state: WalkState, event: Event, now_s: float, config: WalkConfig, may_notice: bool = False
) -> tuple[WalkState, tuple[Action, ...]]:
    """With `may_notice` a press always waits, since the wait is where a notice walk begins."""
    if event == E.TOUCHED:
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
    if A.WATCH_STEPS in actions or A.SET_OFF in actions:
        state = replace(state, began_s=now_s, offered_wrap_up=False)
    return replace(
        state, phase=phase, active_s=now_s, offered_wrap_up=state.offered_wrap_up or event == E.TIME_UP
    ), actions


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


def mic_use(state: WalkState, now_s: float, config: WalkConfig, was: MicUse, silence_s: float) -> MicUse:
    if state.phase in (*TALKING, P.NOTING):
        return MicUse.TALK
    if state.phase in ON_NOTICE:
        return MicUse.HOLDING if state.touched else MicUse.CLOSED
    if state.phase not in (*AT_REST, P.WAITING, P.OFFERING_OFF):
        return MicUse.CLOSED
    # What you say as you press is kept, and is answered once you are walking.
    goes_on = was == MicUse.TALK and silence_s < _PARTING_PAUSE_S and now_s - state.began_s < _PARTING_WORDS_S
    if state.phase == P.WAITING and (goes_on or (was == MicUse.HOLDING and not state.touched)):
        return MicUse.TALK
    return MicUse.HOLDING if state.touched else MicUse.WAKE_WORD if config.wake_word else MicUse.CLOSED


def diagram() -> str:
    """The table in Mermaid, for docs/architecture.md."""
    return state_diagram(TABLE)
