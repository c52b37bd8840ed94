import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.settings.config import AgentConfig
from duckwalk_agent.desk.runs import Run
from duckwalk_agent.stuck import Stuck, assess, should_nudge

SAME = "AssertionError: 2 != {}"
DIFFERENT = ["KeyError: a", "TypeError: b", "ValueError: c", "OSError: d", "IndexError: e"]


def spell(minutes, outputs=None):
    outputs = outputs or [SAME.format(minute) for minute in minutes]
    return [
        Run(60 * minute, b"/shop", "pytest", False, output) for minute, output in zip(minutes, outputs, strict=False)
    ]


@pytest.mark.parametrize(
    ("runs", "nudges"),
    [
        (spell([0, 0, 0, 0]), False),
        (spell([0, 0, 0, 0, 0]), True),
        (spell([0, 6, 12]), True),
        (spell([0, 1, 2, 3, 4], DIFFERENT), False),
        (spell([0, 1, 2, 3, 60]), False),
    ],
)
def test_the_same_failure_again_and_again_earns_a_nudge_and_progress_or_a_break_does_not(runs, nudges):
    now = runs[-1].t
    assert should_nudge(assess(runs, now), None, now, AgentConfig()) == nudges


def test_a_nudge_is_followed_by_half_an_hour_of_peace():
    assert [should_nudge(Stuck(0.9, ""), 0, now, AgentConfig()) for now in (1799, 1800)] == [False, True]


@given(st.lists(st.floats(0, 500), max_size=30).map(sorted))
def test_a_score_is_between_nought_and_one_with_a_one_line_reason(minutes):
    stuck = assess(spell(minutes), 60 * max(minutes, default=0))
    assert 0 <= stuck.score <= 1
    assert len(stuck.reason.splitlines()) == 1
