"""Learning from the user's own answers."""

import random

import pytest

from duckwalk_agent.programs import ask_module
from duckwalk_agent.stuck.learning import contest
from duckwalk_agent.stuck.model import default_model
from duckwalk_agent.stuck.personal import Answer, Lesson, keep_answer
from tests.support.desk import open_store
from tests.support.world import until


def answers(count, is_stuck):
    chance = random.Random(1)
    rows = [
        {"minutes_failing": chance.random(), "same_failure": 2 * chance.random(), "hour_sine": chance.choice([-1, 1])}
        for _ in range(count)
    ]
    return [Answer(row, is_stuck(row, chance)) for row in rows]


def in_the_morning(row, _):
    return row["hour_sine"] > 0


@pytest.mark.parametrize(
    "given",
    [[], answers(3, in_the_morning), answers(40, lambda *_: True), [Answer({}, bool(n % 2)) for n in range(10)]],
    ids=["none", "three rows", "one class", "missing values"],
)
def test_too_little_to_learn_from_leaves_the_default_with_a_plain_reason(given, tmp_path):
    personal = contest(given, tmp_path / "none")
    assert (personal.winner, "16 answers" in personal.reason) == ("default", True)


def test_a_user_whom_the_default_suits_keeps_it(tmp_path):
    personal = contest(
        answers(200, lambda row, chance: chance.random() < default_model().score(row)), tmp_path / "none"
    )
    assert (personal.winner, "TabPFN" in personal.reason) == ("default", True)


def test_the_running_agent_learns_a_pattern_of_the_user_s_own(desk):
    given = answers(40, in_the_morning)
    with open_store(desk.home) as store:
        for number, answer in enumerate(given):
            keep_answer(store, number, answer)
    desk.close()
    desk.start()
    until(lambda: desk.status()["model"] == "tuned")
    tuned = contest(given, desk.home / "none").tuned
    assert tuned.score({"minutes_failing": 0.5, "hour_sine": 1}) > 0.5 > tuned.score({"hour_sine": -1})


@pytest.fixture
def untrained_tabpfn(tmp_path):
    """The real network with random weights: it shows that the calls work, and nothing about accuracy."""
    pytest.importorskip("tabpfn", reason="the tabpfn extra is not installed")
    from dataclasses import asdict

    import torch
    from tabpfn.architectures import ARCHITECTURES

    torch.manual_seed(0)
    architecture = ARCHITECTURES["tabpfn_v2"]
    config, _ = architecture.parse_config({"max_num_classes": 10, "num_buckets": 0, "nlayers": 1})
    network = architecture.get_architecture(config)
    checkpoint = {"config": asdict(config), "state_dict": network.state_dict(), "architecture_name": "tabpfn_v2"}
    torch.save(checkpoint, path := tmp_path / "tabpfn-v2-classifier-untrained.ckpt")
    return path


def test_tabpfn_scores_in_a_process_of_its_own_and_does_not_take_over_unless_it_is_better(untrained_tabpfn):
    given = answers(40, in_the_morning)
    lesson = Lesson(given, str(untrained_tabpfn), question={"hour_sine": 1})
    assert 0 < ask_module("duckwalk_agent.stuck.learning", lesson, float, 200) < 1
    personal = contest(given, untrained_tabpfn)
    assert (personal.winner, "TabPFN" in personal.reason) == ("tuned", False)
    untrained_tabpfn.write_bytes(b"cut short")
    assert "TabPFN raised" in contest(given, untrained_tabpfn).reason
