import pytest

from duckwalk_appliance.listening.echo import is_echo
from duckwalk_appliance.upkeep.pace import Pace


def test_a_duck_that_hears_slowly_stops_guessing_and_retrying_until_it_is_quick_again():
    pace = Pace()
    pace.hearing.add(5, 0.2)
    assert (pace.is_eager, pace.tries(3)) == (True, 3)
    pace.hearing.add(5, 1.3)
    assert (pace.is_eager, pace.tries(3)) == (False, 1)
    for _ in range(3):
        pace.hearing.add(5, 0.2)
    assert pace.is_eager


def test_a_board_that_speaks_as_slowly_as_a_zero_2_leaves_its_model_alone_unless_given_longer():
    pace = Pace()
    pace.voice.add(3, 3)
    assert [pace.tries(3.7), pace.could_use_the_model(3.7), pace.tries(20)] == [0, False, 1]


def test_a_model_that_was_late_is_passed_over_and_then_tried_again():
    pace = Pace()
    pace.missed(3.5)
    assert [pace.tries(3) for _ in range(5)] == [0, 0, 0, 0, 3]


def test_a_hot_duck_rests_its_model_until_it_has_cooled_well_down():
    pace, tries = Pace(), []
    for temperature_c in (79, 81, 76, 71, None):
        pace.feel(temperature_c)
        tries.append(pace.tries(3))
    assert tries == [3, 0, 0, 3, 3]


@pytest.mark.parametrize(
    ("heard", "echoed"),
    [
        ("when the last page is not", True),
        ("What's different when the last page.", True),
        ("No.", False),
        ("Wait, I know.", False),
        ("The last page has five orders on it.", False),
    ],
)
def test_the_duck_s_own_words_are_told_from_an_answer(heard, echoed):
    assert is_echo(heard, "What is different when the last page is not full?") == echoed
