"""The walk's state machine, as a table. An event that it does not list for a phase changes nothing.

A press starts a walk, and the duck keeps quiet until you are walking. Then it goes round: think, speak, listen.
If you go on talking while it thinks, the thought is dropped; if the thought is late, a prepared question stands in.
A press ends the walk: the mic closes, the last words are recognised, and the draft brief is read out.

With nothing to solve, or when asked, the wait becomes a notice walk. That goes round too: ponder, tell, keep quiet,
and take a note for as long as the button is held. Just after it has ended, a hold takes one more note, which is filed
as a walk of its own.

Five presses offer to pair. A press accepts only once the laptop has proved that it has the code.

The button's gestures are events like any other, so the table is also the whole of what the button does.
"""

from enum import StrEnum, auto

from duckwalk.diagrams import state_diagram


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
    INVITED = auto()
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
    HELD_JUST_BACK = auto()
    NOTHING_NOTED = auto()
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
    TAKE_AFTERTHOUGHT = auto()
    OPEN_NOTE = auto()
    OWE_VOLUME = auto()
    ANSWER = auto()
    REPEAT_MISSION = auto()
    DROP_WORK = auto()
    HAND_OVER = auto()
    DROP_WALK = auto()
    WELCOME_BACK = auto()


P, E, A = Phase, Event, Action
AT_REST = (P.IDLE, P.NUDGING)
TALKING = (P.THINKING, P.SPEAKING, P.LISTENING)
ON_NOTICE = (P.PONDERING, P.TELLING, P.NOTICING, P.NOTING)
_PAIRING = (P.PAIRING, P.ACCEPTING)
_STARTING = (P.WAITING, *TALKING)
_CHANGE_COURSE = (A.IGNORE_STEPS, A.HUSH, A.STOP_THINKING)

TABLE: dict[tuple[Phase, Event], tuple[Phase, tuple[Action, ...]]] = {
    # At rest.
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
    # Pairing.
    (P.PAIRING, E.PRESSED): (P.PAIRING, (A.REPEAT_PROMPT,)),
    (P.PAIRING, E.CODE_MATCHED): (P.ACCEPTING, (A.ASK_TO_ACCEPT,)),
    (P.ACCEPTING, E.PRESSED): (P.PAIRING, (A.HUSH, A.ACCEPT)),
    **{(phase, E.PRESSED_TWICE): (phase, (A.REPEAT_PROMPT,)) for phase in _PAIRING},
    **{(phase, E.PAIRING_ENDED): (P.IDLE, ()) for phase in _PAIRING},
    **{(phase, end): (P.IDLE, (A.STOP_PAIRING,)) for phase in _PAIRING for end in (E.HELD, E.LAPSED, E.BATTERY_FLAT)},
    # After a restart.
    (P.IDLE, E.RESUMED_WAITING): (P.WAITING, (A.WATCH_STEPS, A.ANNOUNCE_RESTART)),
    (P.IDLE, E.RESUMED_TALKING): (P.SPEAKING, (A.ANNOUNCE_RESTART,)),
    (P.IDLE, E.RESUMED_CLOSING): (P.CLOSING, (A.ANNOUNCE_RESTART,)),
    # Waiting for you to set off.
    (P.WAITING, E.WALKING): (P.THINKING, (A.IGNORE_STEPS, A.HUSH, A.SET_OFF)),
    (P.WAITING, E.HELD): (P.THINKING, (A.IGNORE_STEPS, A.HUSH, A.SET_OFF)),
    (P.WAITING, E.WOKEN): (P.THINKING, (A.IGNORE_STEPS, A.SET_OFF)),
    (P.WAITING, E.PRESSED): (P.IDLE, (A.IGNORE_STEPS, A.ABANDON)),
    (P.WAITING, E.NEVER_LEFT): (P.IDLE, (A.IGNORE_STEPS, A.ABANDON)),
    (P.WAITING, E.PRESSED_TWICE): (P.WAITING, (A.TELL_STATUS,)),
    (P.WAITING, E.BATTERY_FLAT): (P.IDLE, (A.IGNORE_STEPS, A.ABANDON)),
    # Talking.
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
    # A notice walk.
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
    **{(P.NOTICING, end): (P.IDLE, (A.FILE_WALK,)) for end in (E.LAPSED, E.INVITED)},
    **{(P.NOTICING, end): (P.CLOSING, (A.TURN_BACK,)) for end in (E.PRESSED, E.BATTERY_FLAT, E.OVERDUE)},
    **{(phase, E.PRESSED): (P.CLOSING, (A.TURN_BACK,)) for phase in (P.PONDERING, P.NOTING)},
    (P.PONDERING, E.AGREED_TO_END): (P.CLOSING, (A.TURN_BACK,)),
    # One more note, just after it.
    (P.IDLE, E.HELD_JUST_BACK): (P.NOTING, (A.BEGIN, A.HUSH, A.TAKE_AFTERTHOUGHT, A.OPEN_NOTE)),
    (P.PONDERING, E.ALL_NOTED): (P.BRIEFING, (A.ANSWER, A.FILE_WALK)),
    (P.PONDERING, E.NOTHING_NOTED): (P.BRIEFING, (A.ANSWER, A.DROP_WALK)),
    # Coming home.
    (P.CLOSING, E.ALL_NOTED): (P.BRIEFING, (A.WELCOME_BACK, A.FILE_WALK)),
    (P.CLOSING, E.ALL_HEARD): (P.DRAFTING, (A.DRAFT,)),
    (P.DRAFTING, E.DRAFTED): (P.BRIEFING, (A.FILE_WALK, A.SPEAK_BRIEF)),
    (P.BRIEFING, E.SPOKEN): (P.IDLE, ()),
    (P.BRIEFING, E.TOUCHED): (P.IDLE, (A.DROP_WORK, A.HUSH)),
    (P.BRIEFING, E.PRESSED): (P.IDLE, (A.DROP_WORK, A.HUSH)),
}


def diagram() -> str:
    """The table in Mermaid, for docs/architecture.md."""
    return state_diagram(TABLE)
