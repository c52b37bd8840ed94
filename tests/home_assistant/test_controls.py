import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.errors import DuckWalkError
from duckwalk.link.home_assistant import Control, one_of, within
from duckwalk.settings.config import load_config
from duckwalk.settings.folders import Folders
from duckwalk_lab.rig import write_config


def obeyed(read, payload, is_retained=False):
    control = Control(read, (done := []).append)
    control.hear("any", payload, is_retained)
    control.tick(0)
    return done


@pytest.mark.parametrize(("payload", "value"), [(b"3", 3), (b"3.0", 3), (b" 7\r\n", 7), (b"1.4", 1)])
def test_a_number_is_read_as_programs_send_it(payload, value):
    assert obeyed(within(range(1, 8)), payload) == [value]


@pytest.mark.parametrize("payload", [b"", b"0", b"8", b"-1", b"nan", b"1e0", b"\xff", "٣".encode(), b"3" + b" " * 16])
def test_anything_else_is_no_command(payload):
    assert obeyed(within(range(1, 8)), payload) == []


def test_a_word_is_read_in_any_case_and_never_when_retained():
    assert [obeyed(one_of("OFF", "ON"), b"on", is_retained) for is_retained in (False, True)] == [[1], []]


@given(st.lists(st.tuples(st.floats(0, 40), st.integers(0, 99)), min_size=1, max_size=60), st.booleans())
def test_no_flood_gets_past_the_rate_and_only_a_setting_is_obeyed_late(flood, waits):
    done, now_s = [], 0
    control = Control(within(range(100)), done.append, burst=3, every_s=60, waits=waits)
    for gap_s, value in flood:
        control.hear("any", b"%d" % value, False)
        control.hear("any", b"garbage", False)
        control.tick(now_s := now_s + gap_s)
        assert len(done) <= 3 + now_s / 60 + 1e-9
    in_time = list(done)
    control.tick(now_s + 61)
    assert done[-1] == flood[-1][1] if waits else done == in_time


@pytest.mark.parametrize("prefix", ["", "home/#", "+", "/home", "a\0b"])
def test_a_prefix_that_is_no_topic_is_refused(home, prefix):
    write_config(home, {"home_assistant": {"discovery_prefix": prefix}})
    with pytest.raises(DuckWalkError, match="discovery_prefix"):
        load_config(Folders(home, home, home))
