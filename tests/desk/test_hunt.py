import os
import re
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.messages import Breadcrumb
from duckwalk.settings.wording import fill, slots_of
from duckwalk_agent.desk import hunting
from duckwalk_agent.desk.answering.checks import Checker
from duckwalk_agent.desk.answering.reading import Shown
from duckwalk_agent.desk.hunting.code import Function
from duckwalk_agent.desk.hunting.evidence import Failure, changed_lines
from duckwalk_agent.desk.hunting.facts import facts_of
from duckwalk_agent.desk.hunting.findings import Findings
from duckwalk_agent.desk.hunting.lore import Lore
from duckwalk_agent.desk.hunting.values import outcome
from duckwalk_agent.desk.index import Excerpt
from duckwalk_agent.signals.kinds import Run
from duckwalk_agent.signals.store import record
from duckwalk_mind.conversation import Conversation
from duckwalk_mind.language.clues import Clues
from tests.support.asking import COUNT_FAILS, SHOP, desk, project, put, spots
from tests.support.desk import open_store

TROUBLES = tomllib.loads(Path(hunting.__file__).with_name("troubles.toml").read_text())


@pytest.fixture
def shop(tmp_path):
    return project(tmp_path)


def pytest_says(root, test):
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "-k", test]
    settings = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=root, env=settings, capture_output=True, text=True).stdout


def asked(root, log):
    return desk(root, "ask", "--stdin", "--json", "--explain", stdin=log).json


def test_of_several_real_failures_the_first_is_followed_from_its_test_into_the_code(shop):
    answer = asked(shop, pytest_says(shop, "count or greeting").replace("\n", "  \r\n"))
    assert spots(answer) == ["shop/paging.py:2", "tests/test_shop.py:7"]
    assert "`page_count(25, 10)`" in answer["question"]
    assert (answer["confidence"], answer["concepts"][0]["name"]) == ("medium", "Boundaries")
    assert "one away" in answer["cause"]


def test_a_missing_value_is_followed_to_the_function_that_gave_it(shop):
    answer = asked(shop, pytest_says(shop, "greeting"))
    assert spots(answer)[:3] == ["shop/mail.py:6", "shop/users.py:4", "shop/mail.py:5"]
    assert "`find_user`" in answer["question"]


def test_a_change_on_the_failing_path_comes_first_and_what_it_replaced_is_never_shown(shop):
    put(shop, {"shop/paging.py": SHOP["shop/paging.py"].replace("total // per_page", "total % per_page")})
    put(shop, {"shop/users.py": SHOP["shop/users.py"].replace("get(user_id)", "get(str(user_id))")})
    answer = asked(shop, "E   assert [] == [[1], [2]]\n\ntests/test_shop.py:15: AssertionError\n")
    assert (spots(answer)[0], answer["confidence"]) == ("shop/paging.py:2", "high")
    assert "shop/users.py" not in str(answer["places"])
    assert "//" not in str(answer)


@pytest.mark.parametrize(
    ("files", "log", "place", "named"),
    [
        (
            {"src/ship.js": "function cityOf(order) {\n  return order.customer.address.city;\n}\n"},
            "TypeError: Cannot read properties of undefined (reading 'city')\n    at cityOf (/ci/src/ship.js:2:33)\n",
            "src/ship.js:2",
            "`order.customer.address`",
        ),
        (
            {"src/gaps.rs": "fn gap(times: &[u32], i: usize) -> u32 {\n    times[i + 1] - times[i]\n}\n"},
            "thread 'main' panicked at src/gaps.rs:2:5:\nindex out of bounds: the len is 3 but the index is 3\n",
            "src/gaps.rs:2",
            "`i + 1`",
        ),
        (
            {
                "pager/pager.go": "package pager\n\nfunc Count(total, size int) int {\n\treturn total / size\n}\n",
                "pager/pager_test.go": "package pager\n\nfunc TestCount(t *testing.T) {\n\tgot := Count(25, 10)\n"
                '\tif got != 3 {\n\t\tt.Errorf("got %d, want %d", got, 3)\n\t}\n}\n',
            },
            "--- FAIL: TestCount (0.00s)\n    pager_test.go:6: got 2, want 3\nFAIL\n",
            "pager/pager.go:4",
            "`Count(25, 10)`",
        ),
        (
            {"app/Stats.java": "class Stats {\n  int mean(int sum, int count) {\n    return sum / count;\n  }\n}\n"},
            'Exception in thread "main" java.lang.ArithmeticException: / by zero\n\tat Stats.mean(Stats.java:3)\n',
            "app/Stats.java:3",
            "`count`",
        ),
    ],
)
def test_the_question_names_the_real_value_in_other_languages(tmp_path, files, log, place, named):
    answer = asked(project(tmp_path, files), log)
    assert (spots(answer)[0], named in answer["question"]) == (place, True), answer["question"]


def test_the_agents_last_failure_is_used_unless_the_question_is_about_something_else(shop, home):
    with open_store(home) as store:
        record(store, shop, Run(time.time(), False, "pytest", COUNT_FAILS, "same", "pytest"))
    general = desk(shop, "ask", "--json", "why does it fail?").json
    assert (spots(general)[0], "`pytest`" in general["rests_on"]) == ("shop/paging.py:2", True)
    other = desk(shop, "ask", "--json", "why is the old price still shown?").json
    assert (other["places"][0]["symbol"], other["confidence"]) == ("get_price", "low")


@pytest.mark.parametrize("question", ["why doesn't it work?", "why is the moon made of cheese?"])
def test_with_too_little_to_go_on_it_asks_to_see_more_and_leaves_no_checklist(shop, question):
    answer = desk(shop, "ask", "--json", "--explain", question).json
    assert (answer["needs_more"], answer["confidence"], answer["question"][-1]) == (True, "low", "?")
    assert not (shop / "TASKS.md").exists()


def test_a_line_past_the_end_of_a_file_or_in_no_file_is_not_a_place(shop):
    log = 'Traceback:\n  File "shop/paging.py", line 900, in f\n  File "shop/gone.py", line 2, in g\nKeyError: 1\n'
    assert not {"shop/paging.py:900", "shop/gone.py:2"} & set(spots(asked(shop, log)))


@pytest.mark.parametrize(
    ("failure", "statements", "expected"),
    [
        ("E   assert 3 == 2", ["assert 3 == f(5)"], ("f(5)", "2", "3", "off_by_one")),
        ("AssertionError: 0.2 != 20", ["self.assertEqual(f(1), 20)"], ("f(1)", "0.2", "20", "scale")),
        (
            "Expected: [1, 2]\nReceived: [2, 1]",
            ["expect(f(x)).toEqual([1, 2]);"],
            ("f(x)", "[2, 1]", "[1, 2]", "order"),
        ),
        ("  left: -4\n right: 4", ["assert_eq!(f(2), 4);"], ("f(2)", "-4", "4", "sign")),
        ("expected: <a> but was: <null>", ["assertEquals(a, f());"], ("f()", "null", "a", "nothing")),
        (
            "+ actual - expected\n  [\n    1,\n-   2\n  ]",
            ["same(r, w)", "const r = f(1)"],
            ("f(1)", "[1]", "[1, 2]", "short"),
        ),
        ("actual: false,\nexpected: true,", ["assert(f(2) === 9)"], ("f(2)", "", "9", "")),
        ("E   assert 2 == 3", ["assert len(r) == 3", "r = f(7)"], ("f(7)", "", "", "short")),
        ("E   assert 7 == 3", ['assert r["n"] == 3', "r = f(7)"], ("", "7", "3", "")),
        ("AssertionError", ["assert not f('(')"], ("f('(')", "True", "False", "flipped")),
        (
            "E   assert [1, ...] == [1, ...]\nE     At index 7 diff: 4 != 6",
            ["assert f(9) == w"],
            ("f(9)", "4", "6", "item"),
        ),
    ],
)
def test_what_a_check_got_and_wanted_is_read_from_each_tools_words(failure, statements, expected):
    assert outcome(failure, "f", statements) == expected


@given(st.text(alphabet="f(x)[]'\"=,. \n1e9-+Eassert:\\", max_size=40), st.text(alphabet="f(x)[]'=, 1#{:", max_size=25))
def test_no_failure_or_code_is_too_odd_to_read(failure, code):
    assert outcome(f"E   assert {failure} == {code}", "f", [code]).call in code + failure
    assert facts_of(Function("a.py", "f", 1, (f"def f({code}):", f"    if {code}")))["condition"] in code


def test_a_removed_line_counts_as_a_change_and_a_comment_does_not():
    diff = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,4 +1,5 @@\n x\n-gone\n y\n+# note\n+new\n z\n"
    assert changed_lines(diff) == {"a": [2, 4]}


def test_every_question_in_the_data_passes_the_guard_and_every_concept_exists(plain_mind):
    templates = [text for section in TROUBLES.values() if section != 1 for text in section.get("questions", ())]
    templates += [text for texts in TROUBLES["moves"].values() for text in texts]
    slots = {
        slot: "7" if slot in ("line", "loop", "changed") else f"{slot}_x"
        for text in templates
        for slot in slots_of(text)
    }
    findings = Findings("", Failure(), Breadcrumb(), facts=tuple(slots.items()))
    checker = Checker(plain_mind, Shown(findings, [Excerpt("a.py", 7, ("x",))], []), Conversation(Clues()))
    faults = {text: checker.fault(fill(text, slots), is_prepared=True) for text in templates}
    assert {text: fault for text, fault in faults.items() if fault} == {}
    lore = Lore()
    assert all(map(lore.concept, lore.said(TROUBLES, "concepts", {})))
    assert not any(re.search(r"should be `|replace|instead of", cause) for cause in lore.said(TROUBLES, "cause", slots))
