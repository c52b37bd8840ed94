import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.messages import Breadcrumb
from duckwalk_mind.asking.guard import Fault
from duckwalk_mind.evaluation.report import is_one_question
from duckwalk_mind.language.clues import read_clues
from duckwalk_mind.mind import Mind
from duckwalk_models.engines.protocols import EngineFailure
from tests.support.world import turns

CRUMB = Breadcrumb(error="AssertionError: 5 != 6", diff="+++ b/sums.py\n+def add_all(items):\n+    pass\n")
SAID = turns("The total is short when I add three items.", "What should the total be?", "Six. It loops over the list.")


@pytest.fixture(scope="module")
def fault(plain_mind):
    conversation = plain_mind.reader.read(read_clues(CRUMB), SAID)
    return lambda question: plain_mind.guard.fault(question, conversation)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What does add_all do with the 3 items?", None),
        ("When the total is short, what is in the list?", None),
        ("Can you walk me through the loop?", None),
        ("", Fault.NOT_ONE_QUESTION),
        ("Look at the loop.", Fault.NOT_ONE_QUESTION),
        ("Good thinking! What is in the list?", Fault.NOT_ONE_QUESTION),
        ("What is in the list? Why?", Fault.NOT_ONE_QUESTION),
        ("What is in the list, and why is it there?", Fault.NOT_ONE_QUESTION),
        ("What " + "very " * 30 + "item?", Fault.TOO_LONG),
        ("What does `total += item` do?", Fault.UNSPEAKABLE),
        ("What is items[0]?", Fault.UNSPEAKABLE),
        ("What is in the list 🦆?", Fault.UNSPEAKABLE),
        ("Have you tried starting the loop earlier?", Fault.INSTRUCTION),
        ("Why not print the total?", Fault.INSTRUCTION),
        ("What happens if you change the start to the first item?", Fault.INSTRUCTION),
        ("Could it be that the loop starts at one?", Fault.LEADING),
        ("When it loops, is the first item skipped?", Fault.LEADING),
        ("Which is short, the total or the total?", Fault.GARBLED),
        ("What should that total be, then?", Fault.REPEAT),
        ("What is the total after 42 items?", Fault.UNMENTIONED),
        ("What does Redis do with the list?", Fault.UNMENTIONED),
        ("What does sum_items return?", Fault.UNMENTIONED),
        ("Why does the loop skip the first index of the list?", Fault.LEAK),
        ("How would initialising the accumulator outside the loop help?", Fault.LEAK),
    ],
)
def test_the_guard_names_what_is_wrong(fault, question, expected):
    assert fault(question) == expected


@given(st.text(max_size=60))
def test_whatever_passes_is_one_short_question(fault, middle):
    question = f"What {middle} is the list?"
    assert fault(question) is not None or is_one_question(question)


class Scripted:
    def __init__(self, *replies):
        self.replies = list(replies)

    def chat(self, *_):
        if not self.replies:
            raise EngineFailure("it has gone away")
        return self.replies.pop(0)


LEAK, FINE = "Could it be that the loop starts at one?", "What is in the list when the total is short?"


@pytest.mark.parametrize(
    ("replies", "source", "blocked"),
    [
        ([f"Sure! {FINE} Let me know."], "model", 0),
        ([LEAK, LEAK, FINE], "retry", 2),
        ([LEAK, LEAK, LEAK, FINE], "prepared", 3),
    ],
)
def test_a_blocked_reply_is_counted_and_gets_two_retries_then_a_prepared_question(replies, source, blocked):
    turn = Mind(Scripted(*replies)).reply(CRUMB, SAID)
    assert (turn.source, len(turn.blocked), turn.reply == FINE) == (source, blocked, source != "prepared")
    assert is_one_question(turn.reply)


def test_a_model_that_fails_is_recorded_and_the_walk_goes_on():
    turn = Mind(Scripted()).reply(CRUMB, SAID)
    assert (turn.source, turn.fallback, is_one_question(turn.reply)) == ("prepared", "it has gone away", True)
