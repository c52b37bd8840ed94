import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.settings.config import WalkConfig
from duckwalk_appliance.duck import Duck
from duckwalk_appliance.listening.mic_use import MicUse, mic_use
from duckwalk_appliance.noticing.notebook import Notebook
from duckwalk_appliance.pairing.setup import Setup
from duckwalk_appliance.upkeep.housekeeping import Housekeeping
from duckwalk_appliance.walk import TABLE, Action, Event, Phase, diagram
from duckwalk_appliance.walk_state import ABANDONED_S, WalkState, due, step
from duckwalk_firmware.gestures import Gesture
from tests.support.world import ROOT

CONFIG = WalkConfig()
TALKING = [Event.PRESSED, Event.WALKING, Event.REPLIED, Event.SPOKEN]
PAIRING = [Event.PRESSED_FIVE_TIMES, Event.CODE_MATCHED]
NOTICING = [Event.PRESSED, Event.NOTHING_TO_SOLVE, Event.PONDERED, Event.SPOKEN]
FOR_ANY_TIME = {Action.BEGIN, Action.SPEAK_BRIEF, Action.HUSH, Action.ANSWER, Action.DROP_WORK}
OFF_A_WALK = {
    Phase.IDLE,
    Phase.NUDGING,
    Phase.OFFERING_OFF,
    Phase.LEAVING,
    Phase.PAIRING,
    Phase.ACCEPTING,
    Phase.BRIEFING,
}


def after(events, config=CONFIG, state=None, now_s=0):
    state, done = state or WalkState(), []
    for event in events:
        state, actions = step(state, event, now_s, config)
        done += actions
    return state, done


def test_the_duck_keeps_quiet_until_you_walk_and_gives_up_after_ten_minutes():
    state, actions = after([Event.PRESSED])
    assert Action.SET_OFF not in actions
    assert mic_use(state, 0, CONFIG, MicUse.CLOSED, 0) == MicUse.CLOSED
    assert [due(state, now_s, CONFIG, False) for now_s in (599, 600)] == [None, Event.NEVER_LEFT]


@pytest.mark.parametrize(
    ("events", "config"),
    [
        ([Event.PRESSED], WalkConfig(wait_for_walking=False)),
        ([Event.HELD], CONFIG),
        ([Event.PRESSED, Event.HELD], CONFIG),
        ([Event.WOKEN], CONFIG),
        ([Event.PRESSED, Event.WOKEN], CONFIG),
    ],
)
def test_a_setting_a_hold_or_the_wake_word_skips_the_wait(events, config):
    assert after(events, config)[0].phase == Phase.THINKING


def test_wrapping_up_is_offered_once_after_thirty_minutes_and_never_in_mid_turn():
    state, _ = after(TALKING)
    assert [due(state, 1799, CONFIG, False), due(state, 1800, CONFIG, True)] == [None, None]
    assert due(state, 1800, CONFIG, False) == Event.TIME_UP
    state, _ = after([Event.TIME_UP, Event.SPOKEN], state=state, now_s=1800)
    assert due(state, 2400, CONFIG, False) is None
    assert due(state, 1800 + ABANDONED_S, CONFIG, False) == Event.OVERDUE


def test_a_note_lasts_a_minute_and_a_notice_walk_a_day_out():
    quiet, noting = after(NOTICING)[0], after([*NOTICING, Event.HELD])[0]
    assert [due(noting, now_s, CONFIG, True) for now_s in (59, 60)] == [None, Event.LAPSED]
    assert [due(quiet, hours * 3600, CONFIG, False) for hours in (7.9, 8)] == [None, Event.LAPSED]
    assert mic_use(quiet, 0, WalkConfig(wake_word=True), MicUse.TALK, 0) == MicUse.CLOSED


@pytest.mark.parametrize(
    ("ending", "now_s", "may_notice", "phase"),
    [
        ([*NOTICING, Event.PRESSED, Event.ALL_NOTED, Event.SPOKEN], 299, True, Phase.NOTING),
        ([*NOTICING, Event.PRESSED, Event.ALL_NOTED], 0, True, Phase.NOTING),
        ([*NOTICING, Event.PRESSED, Event.ALL_NOTED, Event.SPOKEN], 300, True, Phase.THINKING),
        ([*NOTICING, Event.PRESSED, Event.ALL_NOTED, Event.SPOKEN], 0, False, Phase.THINKING),
        ([*TALKING, Event.PRESSED, Event.ALL_HEARD, Event.DRAFTED, Event.SPOKEN], 0, True, Phase.THINKING),
    ],
)
def test_just_after_a_notice_walk_a_hold_is_a_note_unless_there_is_trouble(ending, now_s, may_notice, phase):
    assert step(after([*ending, Event.TOUCHED])[0], Event.HELD, now_s, CONFIG, may_notice)[0].phase == phase


def test_a_press_hushes_a_speaking_duck_and_ends_a_walk_otherwise():
    assert after([*TALKING[:-1], Event.PRESSED])[0].phase == Phase.LISTENING
    assert after([*TALKING, Event.PRESSED])[0].phase == Phase.CLOSING


@pytest.mark.parametrize(
    ("before", "gesture", "phase", "action"),
    [
        (TALKING[:-1], Event.PRESSED, Phase.LISTENING, Action.HUSH),
        (TALKING[:-1], Event.HELD, Phase.LISTENING, Action.HUSH),
        (TALKING[:-1], Event.PRESSED_TWICE, Phase.SPEAKING, Action.REPEAT),
        (TALKING, Event.PRESSED_TWICE, Phase.SPEAKING, Action.REPEAT),
        (TALKING, Event.PRESSED_THRICE, Phase.LISTENING, Action.SPEAK_REPLY),
        (TALKING, Event.HELD, Phase.LISTENING, Action.SPEAK_REPLY),
        (TALKING, Event.PRESSED_FIVE_TIMES, Phase.LISTENING, Action.SPEAK_REPLY),
        ([], Event.PRESSED_FIVE_TIMES, Phase.PAIRING, Action.OFFER_PAIRING),
        (PAIRING[:1], Event.PRESSED, Phase.PAIRING, Action.REPEAT_PROMPT),
        (PAIRING[:1], Event.PRESSED_TWICE, Phase.PAIRING, Action.REPEAT_PROMPT),
        (PAIRING[:1], Event.HELD, Phase.IDLE, Action.STOP_PAIRING),
        (PAIRING, Event.PRESSED, Phase.PAIRING, Action.ACCEPT),
        (PAIRING, Event.PRESSED_TWICE, Phase.ACCEPTING, Action.REPEAT_PROMPT),
        (PAIRING, Event.HELD, Phase.IDLE, Action.STOP_PAIRING),
        ([*TALKING[:-1], Event.TOUCHED, Event.PRESSED], Event.PRESSED, Phase.CLOSING, Action.TURN_BACK),
        (NOTICING[:-1], Event.PRESSED, Phase.NOTICING, Action.HUSH),
        (NOTICING[:-1], Event.HELD, Phase.NOTING, Action.OPEN_NOTE),
        (NOTICING[:-1], Event.PRESSED_TWICE, Phase.TELLING, Action.REPEAT_MISSION),
        (NOTICING, Event.HELD, Phase.NOTING, Action.OPEN_NOTE),
        (NOTICING, Event.PRESSED, Phase.CLOSING, Action.TURN_BACK),
        ([*NOTICING, Event.HELD, Event.RELEASED], Event.HELD, Phase.NOTING, Action.OPEN_NOTE),
        ([], Event.PRESSED_TWICE, Phase.IDLE, Action.TELL_STATUS),
        ([Event.NUDGED], Event.PRESSED_TWICE, Phase.IDLE, Action.SAY_LATER),
        ([Event.NUDGED, Event.LAPSED], Event.PRESSED_TWICE, Phase.IDLE, Action.TELL_STATUS),
        ([Event.NUDGED], Event.PRESSED, Phase.WAITING, Action.WATCH_STEPS),
        ([Event.PRESSED_THRICE], Event.PRESSED, Phase.LEAVING, Action.SAY_GOODBYE),
        ([Event.PRESSED_THRICE, Event.LAPSED], Event.PRESSED, Phase.WAITING, Action.WATCH_STEPS),
    ],
)
def test_what_a_gesture_does(before, gesture, phase, action):
    state, actions = after([*before, Event.TOUCHED, gesture])
    assert (state.phase, actions[-1]) == (phase, action)


@given(st.data())
def test_in_any_order_of_events_a_walk_is_filed_once_and_the_mic_is_open_only_on_it(data):
    state, is_open, mic, talked = WalkState(), False, MicUse.CLOSED, False
    for now_s in range(40):
        possible = [event for phase, event in TABLE if phase == state.phase]
        event = data.draw(st.sampled_from(possible) | st.sampled_from(list(Event)))
        resumes = state.phase == Phase.IDLE and event.startswith("resumed")
        state, actions = step(state, event, now_s, CONFIG)
        if resumes:
            is_open, talked = True, event != Event.RESUMED_WAITING
        for action in actions:
            is_for_any_time = action in FOR_ANY_TIME or hasattr(Housekeeping, action)
            assert is_for_any_time or is_open != hasattr(Setup, action)
            assert action != Action.ACCEPT or event == Event.PRESSED
            assert not (action == Action.POWER_OFF and is_open), "the walk would not be saved"
            assert not (action == Action.BEGIN and is_open)
            assert not (action == Action.ABANDON and talked), "what was said would be lost"
            is_open = action == Action.BEGIN or (
                is_open and action not in (Action.FILE_WALK, Action.ABANDON, Action.DROP_WALK)
            )
            talked = is_open and (talked or action in (Action.SET_OFF, Action.TAKE_NOTICE, Action.TAKE_AFTERTHOUGHT))
        mic = mic_use(state, now_s, CONFIG, mic, data.draw(st.sampled_from([0, 5])))
        assert mic == MicUse.CLOSED or is_open or state.touched
        assert mic != MicUse.TALK or is_open
        assert mic == MicUse.TALK or state.phase not in (Phase.THINKING, Phase.SPEAKING, Phase.LISTENING)
        assert mic == MicUse.CLOSED or state.touched or state.phase not in (Phase.TELLING, Phase.NOTICING)
        assert is_open == (state.phase not in OFF_A_WALK)


@pytest.mark.parametrize(
    ("events", "was", "silence_s", "wake_word", "use"),
    [
        ([], MicUse.CLOSED, 0, False, MicUse.CLOSED),
        ([], MicUse.CLOSED, 0, True, MicUse.WAKE_WORD),
        ([Event.TOUCHED], MicUse.CLOSED, 0, False, MicUse.HOLDING),
        ([Event.TOUCHED, Event.PRESSED_TWICE], MicUse.HOLDING, 0, False, MicUse.CLOSED),
        ([Event.TOUCHED, Event.PRESSED], MicUse.HOLDING, 9, False, MicUse.TALK),
        ([Event.TOUCHED, Event.PRESSED], MicUse.TALK, 0.5, False, MicUse.TALK),
        ([Event.TOUCHED, Event.PRESSED], MicUse.TALK, 1.5, False, MicUse.CLOSED),
        ([*TALKING, Event.TOUCHED, Event.PRESSED], MicUse.TALK, 0, True, MicUse.CLOSED),
    ],
)
def test_when_the_mic_is_open(events, was, silence_s, wake_word, use):
    assert mic_use(after(events)[0], 0, WalkConfig(wake_word=wake_word), was, silence_s) == use


def test_every_gesture_is_an_event():
    assert set(Gesture) <= set(Event)


def test_the_runner_knows_every_action():
    for action in Action:
        assert (
            hasattr(Duck, f"_{action}") + sum(hasattr(one, action) for one in (Housekeeping, Setup, Notebook)) == 1
        ), action


def test_the_diagram_in_the_docs_is_the_table():
    assert diagram() in (ROOT / "docs" / "architecture.md").read_text()
