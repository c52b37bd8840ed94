from dataclasses import replace
from datetime import datetime
from datetime import time as clock
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import AgentConfig
from duckwalk_agent.nudging.moment import Moment, moment_of
from duckwalk_agent.nudging.policy import Action, Event, Phase, PolicyState, advance, diagram, seems_stuck, step
from duckwalk_agent.nudging.snoozing import minutes
from duckwalk_agent.signals.kinds import Activity, Commit
from duckwalk_agent.stuck.sitting import Sitting
from tests.support.desk import NOON, failing
from tests.support.world import ROOT

CONFIG = AgentConfig()
SPELL = [(Path(), signal) for signal in failing(range(-20, 1, 2))]
TROUBLE = moment_of(Sitting(SPELL), NOON, lambda _: 1).trouble


def stuck(minute, **changes):
    now = NOON + 60 * minute
    return replace(Moment(now, 0.9, replace(TROUBLE, last_failed_at=now)), **changes)


def nudges(moments, state=None, config=CONFIG):
    state, sent = state or PolicyState(), []
    for moment in moments:
        state, actions = advance(state, moment, config)
        sent += [(moment.now - NOON) / 60] * (Action.NUDGE in actions)
    return sent


def test_a_nudge_waits_for_a_natural_break_and_for_the_call_to_end():
    assert nudges([stuck(0, is_natural_break=False), stuck(1, busy="a call"), stuck(2)]) == [2]


def test_a_held_nudge_is_dropped_when_the_trouble_is_over():
    held, _ = advance(PolicyState(), stuck(0, is_natural_break=False), CONFIG)
    assert (held.phase, advance(held, Moment(NOON + 60), CONFIG)) == (Phase.HOLDING, (PolicyState(), ()))


@pytest.mark.parametrize(
    ("later", "seconds", "idle_s", "is_break"),
    [
        ([], 1, None, True),
        ([Activity(NOON + 1, "cart.py")], 2, None, False),
        ([Activity(NOON + 1, "cart.py")], 30, None, True),
        ([Activity(NOON + 50, "cart.py"), Commit(NOON + 55)], 56, None, True),
        ([], 60, 1, False),
    ],
    ids=["a run has ended", "typing", "a pause", "a commit", "typing in another program"],
)
def test_what_counts_as_a_natural_break(later, seconds, idle_s, is_break):
    sitting = Sitting([*SPELL, *((Path(), signal) for signal in later)])
    assert moment_of(sitting, NOON + seconds, lambda _: 1, idle_s).is_natural_break == is_break


def test_ignored_nudges_come_ever_more_rarely():
    assert nudges(map(stuck, range(500))) == [0, 30, 90, 210, 450]


def test_a_walk_forgives_and_a_snooze_outlasts_it():
    state = step(PolicyState(ignored=3, nudged_at=NOON - 60), Event.ACCEPTED, stuck(0), CONFIG)[0]
    assert nudges(map(stuck, range(70)), state) == [30, 60]
    snoozed = step(state, Event.SNOOZED, stuck(0), CONFIG, snooze_min=100)[0]
    assert nudges(map(stuck, range(110)), step(snoozed, Event.ACCEPTED, stuck(1), CONFIG)[0]) == [100]


def test_do_not_disturb_drops_a_held_nudge_and_outlasts_every_other_answer():
    state = step(advance(PolicyState(), stuck(0, busy="a call"), CONFIG)[0], Event.SILENCED, stuck(0), CONFIG)[0]
    for answer in (Event.ACCEPTED, Event.SNOOZED):
        state = step(state, answer, stuck(1), CONFIG, snooze_min=5)[0]
    assert nudges(map(stuck, range(0, 3000, 10)), state) == []
    assert nudges([stuck(10)], step(state, Event.UNSILENCED, stuck(9), CONFIG)[0]) == [10]


def test_you_still_seem_stuck_while_you_stop_to_think_but_not_once_you_deny_it():
    thinking = stuck(10, trouble=TROUBLE)
    denied = step(PolicyState(), Event.NOT_STUCK, thinking, CONFIG)[0]
    assert [seems_stuck(state, thinking, CONFIG) for state in (PolicyState(), denied)] == [True, False]
    assert nudges([thinking]) == []


def test_not_stuck_holds_for_this_trouble_and_not_for_the_next():
    state = step(PolicyState(), Event.NOT_STUCK, stuck(0), CONFIG)[0]
    another = stuck(100, trouble=replace(TROUBLE, began=NOON + 4000, last_failed_at=NOON + 6000))
    assert nudges([*map(stuck, range(100)), another], state) == [100]


def test_a_clock_that_is_put_back_does_not_silence_it_for_ever():
    assert nudges([stuck(100_000), stuck(0)]) == [100_000, 0]


@given(
    st.lists(
        st.tuples(
            st.integers(0, 90),
            st.floats(0, 1),
            st.booleans(),
            st.booleans(),
            st.sampled_from([None] * 6 + [Event.ACCEPTED, Event.NOT_STUCK]),
        ),
        max_size=80,
    )
)
def test_no_order_of_events_breaks_the_cooldown_the_cap_quiet_hours_or_your_flow(happenings):
    config = AgentConfig(daily_nudges=2, quiet_hours="22-7")
    state, minute, sent = PolicyState(), 0, []
    for gap_min, score, is_break, is_busy, answer in happenings:
        minute += gap_min
        moment = stuck(
            minute, score=score, is_natural_break=is_break, busy="a call" * is_busy, sitting_min=minute % 200
        )
        state, actions = step(state, answer, moment, config) if answer else advance(state, moment, config)
        if Action.NUDGE in actions:
            assert is_break
            assert not is_busy
            assert score >= config.nudge_score or (state.gentle and moment.sitting_min >= config.long_sit_min)
            assert len(state.reason.splitlines()) == 1
            sent.append(datetime.fromtimestamp(moment.now))
    assert all((second - first).total_seconds() >= 1800 for first, second in pairwise(sent))
    assert all(7 <= one.hour < 22 and sum(other.date() == one.date() for other in sent) <= 2 for one in sent)


@pytest.mark.parametrize("written", ["22:00-07:00", "10pm to 7 AM", "12-13; 22.00 – 7"])
def test_quiet_hours_are_read_as_people_write_them(written):
    config = AgentConfig(quiet_hours=written)
    assert [config.is_quiet(clock(*at)) for at in ((21, 59), (22, 0), (6, 59), (7, 0))] == [False, True, True, False]


@pytest.mark.parametrize(
    ("written", "length"), [("45", 45), ("2H", 120), ("1h30", 90), ("1.5 hours", 90), ("1d 5min", 1445), ("off", 0)]
)
def test_a_snooze_is_read_as_people_write_it(written, length):
    assert minutes(written) == length


@pytest.mark.parametrize("written", ["soon", "-5", "5 5", "31d", "30s", "nan", " "])
def test_a_bad_snooze_is_refused(written):
    with pytest.raises(DuckWalkError, match="45m"):
        minutes(written)


def test_the_docs_show_the_table():
    assert diagram() in (ROOT / "docs" / "stuck.md").read_text()
