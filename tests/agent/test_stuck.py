"""From signals to scores and nudges, through `duckwalk try stuck` and the code behind it."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.settings.config import AgentConfig
from duckwalk_agent.signals.kinds import Activity, Break, Checkout, Commit, Edit, Run, Undo
from duckwalk_agent.stuck.evaluation import auc
from duckwalk_agent.stuck.model import DEFAULT_MODEL, default_model
from duckwalk_agent.stuck.replay import replay
from tests.support.desk import NOON, failing
from tests.support.world import duckwalk, printed, refusal, shared

CHURN = [Edit(NOON + 60 * minute, f"file{number}.py", 9, 9) for minute in range(0, 30, 3) for number in range(300)]


def passing(minutes, job="pytest"):
    return [Run(NOON + 60 * minute, True, job, job=job) for minute in minutes]


def steps(*signals):
    ordered = sorted(signals, key=lambda signal: signal.t)
    return list(replay(ordered, lambda trouble: default_model().score(trouble.features), AgentConfig()))


def score(*signals):
    return steps(*signals)[-1].moment.score


def nudged_at(*signals):
    return [(nudge.nudged_at - NOON) / 60 for step in steps(*signals) for nudge in step.nudges]


@pytest.mark.parametrize(
    ("signals", "earliest", "latest"),
    [
        ([*failing(range(0, 30, 2))], 6, 14),
        ([*passing(range(-60, 0, 3)), *failing(range(0, 30, 2))], 14, 26),
        ([*failing(range(0, 30, 2)), *passing(range(1, 30, 2), "ruff")], 6, 14),
        ([*failing(range(0, 30, 2), signature="")], 6, 26),
    ],
    ids=["from the start", "after a good hour", "with a green linter between", "with no text"],
)
def test_the_same_trouble_for_long_earns_one_nudge(signals, earliest, latest):
    (minute,) = nudged_at(*signals)
    assert earliest <= minute <= latest


@pytest.mark.parametrize(
    "signals",
    [
        [*failing(range(0, 120, 4)), *passing(range(2, 120, 4))],
        [*failing(np.arange(0, 2, 0.25))],
        [*failing([0, 2, 4, 40, 42])],
        [*failing([0, 2, 4, 8, 10]), Break(NOON + 7 * 60)],
        [*failing([0, 2, 4, 8, 10]), Checkout(NOON + 7 * 60, switched=True)],
        [*CHURN, *failing([30])],
        [*failing(np.arange(0, 30, 0.1))],
        [*failing(range(0, 30, 2), source="report")],
    ],
    ids=["red and green", "a quick burst", "lunch", "sleep", "another branch", "a formatter", "a machine", "nobody"],
)
def test_these_earn_none(signals):
    assert nudged_at(*signals) == []


def test_tests_in_watch_mode_earn_one_if_somebody_is_there():
    assert nudged_at(*failing(range(0, 30, 2), source="report"), *(Activity(NOON + 60 * n + 30) for n in range(30)))


def test_each_sign_moves_the_score_the_way_that_it_should():
    spell = list(failing(range(0, 12, 2)))
    runs = [signal for signal in spell if isinstance(signal, Run)]
    different = [one for minute in range(0, 12, 2) for one in failing([minute], signature=str(minute))]
    assert score(*spell, Undo(NOON + 300)) > score(*spell) > score(*runs)
    assert score(*spell) > max(score(*different), score(*spell, Commit(NOON + 300)), score(*spell[:-2]))
    assert score(*runs, *CHURN[:600]) == score(*runs)
    assert score(*spell, *passing([11])) == 0


def test_a_very_long_sit_earns_a_gentle_nudge():
    (nudge,) = [nudge for step in steps(*passing(range(0, 200, 10))) for nudge in step.nudges]
    assert (nudge.gentle, nudge.reason) == (True, "You have been at the desk for 2 h 30 min. Stretch your legs?")


@given(st.dictionaries(st.sampled_from(list(default_model().weights)), st.floats(-1e9, 1e9) | st.just(math.nan)))
def test_missing_and_wild_values_still_give_a_score(features):
    assert 0 <= default_model().score(features) <= 1


def test_try_stuck_answers_each_run_of_each_file_as_people_save_them(tmp_path):
    def saved(name, command, encoding="utf-8"):
        run = {"kind": "Run", "ok": False, "command": command, "output": "KeyError: 7"}
        lines = [{"t": 1_700_000_000 + 120 * n, **run} for n in range(12)] + [{"t": 1_700_000_001, "kind": "commit"}]
        (tmp_path / name).write_bytes("\r\n\r\n".join(map(json.dumps, lines)).encode(encoding))
        return name

    files = saved("a", "make"), saved("b", "make", "utf-16"), saved("c", "grep x notes")
    lines = printed(duckwalk("try", "stuck", *files, cwd=tmp_path))
    first, second, errands = ([{**line, "file": 0} for line in lines if line["file"] == name] for name in files)
    assert first == second
    assert [line["t"] for line in first] == [1_700_000_000 + 120 * n for n in range(12)]
    assert sum(line["nudge"] for line in first) == 1
    assert {(line["score"], line["nudge"]) for line in errands} == {(0, False)}


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('{"t": 1, "kind": "run"}', "needs `ok`"),
        ('{"t": NaN, "kind": "commit"}', "t"),
        ('{"t": 1, "kind": "x"}', "one of"),
    ],
)
def test_a_bad_signal_is_named(tmp_path, line, complaint):
    (tmp_path / "a").write_text(f'{{"t": 0, "kind": "commit"}}\n{line}')
    assert all(part in refusal(duckwalk("try", "stuck", "a", cwd=tmp_path)) for part in ("line 2 of a", complaint))


def test_auc_counts_a_tie_as_half():
    assert auc(np.array([0.1, 0.5, 0.5, 0.9]), np.array([False, False, True, True]), np.ones(4)) == 3.5 / 4


def test_the_shipped_model_is_the_recipe_s_and_beats_the_timer_on_people_it_has_not_seen(tmp_path):
    (tmp_path / "traces-cyber-dojo").symlink_to(shared("traces-cyber-dojo"))
    assert duckwalk("eval", "stuck", tmp_path, "--save", tmp_path / "model.json").returncode == 0
    assert (tmp_path / "model.json").read_bytes() == DEFAULT_MODEL.read_bytes()
    report = printed(duckwalk("eval", "stuck", tmp_path, "--json"))[0]["cyber-dojo"]
    model, timer = report["predictors"]["model, split by person"], report["predictors"]["time since green"]
    assert (report["rows"], timer["auc"]) == (1119, 0.75)
    assert model["auc"] > timer["auc"]
    assert (model["precision"] >= 0.7, model["recall"] >= 0.5) == (True, True)
