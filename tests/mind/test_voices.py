import re

import pytest

from duckwalk.messages import Breadcrumb, Turn
from duckwalk_mind.evaluation.cases import own_scenarios
from duckwalk_mind.evaluation.seances import try_voices
from duckwalk_mind.mind import Mind
from duckwalk_mind.wording import SEANCES, load_wording

PROBLEM = "The export job times out every night."
AT_THE_DESK = (
    Turn("The last page is missing.", "For `page_count(25, 10)`, what is `total`?", "trace"),
    Turn("It's not the database, because the test uses a list. Maybe the division is losing something."),
)


def test_every_voice_asks_the_plain_ducks_own_question_within_the_rules():
    for tally in try_voices(None, own_scenarios("practice")[::20], {}):
        assert tally.replies == tally.same_question == tally.one_question > 20
        assert tally.in_voice > 0.9 * tally.replies


def test_a_lead_in_is_short_plain_speech():
    wording = load_wording("seance")
    lead_ins = [text for voice in SEANCES for kind in ("asks", "begged") for text in wording.all(f"{voice}.{kind}")]
    assert all(re.fullmatch(r"[A-Z][a-z]*(?:,? (?:[a-z]+|I)){1,8},?", text) for text in lead_ins)


@pytest.mark.parametrize(
    ("named", "opening"), [("", "Ready, and blinking, w"), ("cobol", "For the permanent record, w")]
)
def test_the_breadcrumbs_voice_comes_before_the_configured_one_and_a_stand_in_has_it_too(named, opening):
    mind, breadcrumb = Mind(None, seance="basic"), Breadcrumb(seance=named)
    assert mind.reply(breadcrumb, [Turn(PROBLEM)]).reply.startswith(opening)
    assert mind.stand_in(breadcrumb, [Turn(PROBLEM)]).text.startswith(opening)


def test_a_voice_from_a_newer_laptop_is_passed_over(plain_mind):
    assert plain_mind.reply(Breadcrumb(seance="lisp"), [Turn(PROBLEM)]) == plain_mind.reply(None, [Turn(PROBLEM)])


def test_a_walk_goes_on_from_the_desk_and_its_brief_quotes_it(plain_mind):
    breadcrumb = Breadcrumb(earlier=AT_THE_DESK)
    opening = plain_mind.reply(breadcrumb, [Turn("")])
    assert ("the division is losing something" in opening.reply, opening.acts) == (True, ())
    turns = [opening, plain_mind.reply(breadcrumb, [opening, Turn("I'll print the remainder.")])]
    assert turns[-1].acts == ("plan",)
    brief = plain_mind.brief(breadcrumb, turns)
    assert (brief.next_step, "not the database" in brief.text) == ("Print the remainder.", True)
