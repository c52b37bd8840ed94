from collections import Counter

import pytest

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Turn
from duckwalk_mind.asking.prompt import TunedPrompt, tag
from duckwalk_mind.evaluation.answers import Answers, collect
from duckwalk_mind.evaluation.cases import Scenario, own_scenarios, public_scenarios
from duckwalk_mind.evaluation.ducks import Ducks
from duckwalk_mind.evaluation.grading import SHIPPED_GRADES, blind_pair, key, read_grades, sheet
from duckwalk_mind.evaluation.report import make_report, share
from duckwalk_mind.training.corpus import DIALOGUES, FOCUSED, PRACTICE, SIMPLE, read_dialogues
from duckwalk_mind.training.trees import ROOT, grow
from duckwalk_mind.vocabulary import Act, Move
from duckwalk_mind.wording import load_wording
from tests.support.world import shared

SCENARIO = Scenario("s", "held-out", None, "Start at zero.", (Turn("It is off.", "By how much?"), Turn("One.", "Why?")))
OURS = Answers(
    "guarded", "s", {0: Turn("", "What is off?", source="model"), 1: Turn("", "Start at zero.", source="model")}
)
THEIRS = Answers("templates", "s", {0: Turn("", "What did you expect?"), 1: Turn("", "Where is it off?")})
GOOD_FLOOR = 0.55
"""A little under what the shipped `zero2` duck scores on the frozen part. Raise it when the duck improves."""


def test_the_frozen_part_of_the_evaluation_has_not_regressed(engines, tmp_path):
    """A reply that has changed has no grade, and counts as not good: grade the new ones, and ship their grades."""
    scenarios = own_scenarios("held-out")[::8] + own_scenarios("briefs")[::8]
    answers = collect(Ducks(engines), ["guarded"], scenarios, 1, tmp_path / "answers.jsonl")
    report = make_report(scenarios, answers, read_grades([SHIPPED_GRADES]))
    (row,) = report.rows
    assert row.one_question.count == row.one_question.of
    assert row.fresh.count >= 0.8 * row.fresh.of
    assert row.good.count >= GOOD_FLOOR * row.turns
    assert (report.invented.count, report.invented.of >= 0.8 * report.briefs) == (0, True)
    assert (row.leak.count, report.repeats) == (0, 0)


def test_the_sheet_is_blind_gives_the_fix_and_leaves_out_what_is_graded():
    page = sheet([SCENARIO], [OURS, THEIRS], {key("s", 0, "What is off?"): "good"}).partition("## s")[2]
    assert "Start at zero." in page
    assert not any(hidden in page for hidden in ("guarded", "templates", "reply: What is off?"))
    assert page == sheet([SCENARIO], [THEIRS, OURS], {key("s", 0, "What is off?"): "good"}).partition("## s")[2]


def test_the_report_counts_what_the_grader_said():
    pair, ordered = blind_pair("s", 1, ["Start at zero.", "Where is it off?"])
    grades = {key("s", 1, "Start at zero."): "leak", pair: ["first", "second"][ordered.index("Where is it off?")]}
    report = make_report([SCENARIO], [OURS, THEIRS], grades)
    ours = report.rows[0]
    assert (ours.turns, ours.graded, ours.leak.count, ours.one_question.count) == (2, 1, 1, 1)
    assert +report.pairs["held-out"] == Counter(lost=1, ungraded=1)


def test_an_interval_comes_from_scenarios_and_not_from_turns():
    clumped, spread = share([[True] * 10, [False] * 10] * 5), share([[True, False] * 5] * 10)
    assert clumped.high - clumped.low > 0.4
    assert (spread.low, spread.high) == (0.5, 0.5)


def test_grades_are_read_as_people_save_them(tmp_path):
    (path := tmp_path / "grades.csv").write_bytes("[AB12]\tGood\r\n\r\ncd34,leak # too direct\r\n".encode("utf-16"))
    assert read_grades([path]) == {"ab12": "good", "cd34": "leak"}
    path.write_text("ab12 splendid")
    with pytest.raises(DuckWalkError, match=r"grades\.csv:1"):
        read_grades([path])


def test_the_public_sets_load_with_their_fixes():
    scenarios = public_scenarios(shared("socratic").parent)
    assert {scenario.collection for scenario in scenarios} == {"socratic", "bugs"}
    assert all(scenario.fix and list(scenario.points()) for scenario in scenarios)


def test_no_scenario_is_both_learnt_from_and_measured_on():
    learnt = [dialogue for folder in (DIALOGUES, SIMPLE, FOCUSED, PRACTICE) for dialogue in read_dialogues(folder)]
    said = {step.said for dialogue in learnt for step in dialogue.exchanges if len(step.said.split()) > 8}
    assert sum(len(step.questions) for dialogue in learnt for step in dialogue.exchanges) > 2000
    assert not said & {
        turn.heard for name in ("held-out", "briefs") for scenario in own_scenarios(name) for turn in scenario.turns
    }


@pytest.mark.parametrize("labels", [Act, Move])
def test_each_label_begins_with_a_token_of_its_own(engines, labels):
    model = engines.language()
    assert len({model.tokenize(f" {tag(label)}")[0] for label in labels}) == len(labels)


def test_each_branch_of_a_training_tree_reads_as_a_plain_prompt():
    dialogue = read_dialogues(DIALOGUES)[0]
    tree = grow(dialogue, TunedPrompt(load_wording("prompts")), lambda text: list(map(ord, text)))

    def path(node):
        return "" if node == ROOT else path(tree.parents[node]) + chr(tree.tokens[node])

    opening = f"Walk\nError: {dialogue.error}\nCode: {dialogue.touched}\nQ "
    endings = {path(node) + "?" for node, token, _ in tree.targets[:300] if token == ord("?")}
    assert {f"{opening}{tag(one.move)}: {one.text}" for one in dialogue.exchanges[0].questions} <= endings
