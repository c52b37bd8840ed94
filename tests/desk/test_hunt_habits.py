"""The hunt among the ways in which real code and tests are written. The logs are cut from real runs."""

import pytest

from duckwalk_agent.desk.hunting.evidence import Failure
from tests.support.asking import COUNT_FAILS, desk, project, spots

LOANS = """\
import json

LOAN_DAYS = 14


class Loan:
    def __init__(self, out):
        self.out = out

    @property
    def due(self):
        return self.out + timedelta(weeks=LOAN_DAYS)

    def renew(self, times):
        if times > 3:
            raise ValueError("too many")


def read(text):
    try:
        return json.loads(text)
    except ValueError as error:
        raise RuntimeError("bad settings") from error
"""
LOAN_TESTS = """\
from loans import Loan


def test_when():
    loan = Loan(1)
    assert loan.due == 15


def test_refusal():
    with pytest.raises(ValueError):
        Loan(1).renew(3)
"""
CART = "function total(items) {\n  return items.length;\n}\nconst cheapest = (prices) => prices.sort()[0];\n"
CART_CHECKS = """\
const { cheapest, total } = require('./cart');
test('counts', () => {
  assert.equal(total([]), 0);
});
test('the lowest', () => {
  assert.equal(cheapest([9, 10]), 9);
});
"""
ACCOUNT = """\
class Account {
    long getBalance() {
        return cents;
    }

    void addInterest(int percent) {
        cents += cents * (percent / 100);
    }

    void save() {
        try { history.add(""); }
        catch (Exception e) { throw new IllegalStateException(e); }
    }
}
"""
ACCOUNT_TEST = """\
class AccountTest {
    @Test void grows() {
        Account account = new Account();
        account.addInterest(5);
        assertEquals(1050, account.getBalance());
    }
}
"""
GAP = """\
pub fn gap(a: usize, b: usize) -> usize {
    a - b
}

mod tests {
    #[test]
    fn gap_either_way() {
        assert_eq!(gap(1, 3), 2);
    }
}
"""
FILES = {
    "loans.py": LOANS,
    "tests/test_loans.py": LOAN_TESTS,
    "cart.js": CART,
    "checks.js": CART_CHECKS,
    "Account.java": ACCOUNT,
    "AccountTest.java": ACCOUNT_TEST,
    "src/lib.rs": GAP,
    "links.py": 'BAD = ("vbscript", "javascript")\n\n\ndef is_safe(url):\n    return not url.startswith(BAD)\n',
}


@pytest.fixture
def root(tmp_path, home):
    (home / "config.toml").write_text('[mind]\nmodel = "nowhere.gguf"\n')
    return project(tmp_path, FILES)


@pytest.mark.parametrize(
    ("log", "places", "named", "test"),
    [
        pytest.param(
            "E   assert 99 == 15\n\ntests/test_loans.py:6: AssertionError",
            ["loans.py:12", "tests/test_loans.py:6"],
            "`due`",
            "test_when",
            id="a property",
        ),
        pytest.param(
            "E   Failed: DID NOT RAISE ValueError\n\ntests/test_loans.py:10: Failed",
            ["loans.py:15", "tests/test_loans.py:10"],
            "`times > 3`",
            "test_refusal",
            id="an error that never came",
        ),
        pytest.param(
            'Traceback (most recent call last):\n  File "loans.py", line 21, in read\nJSONDecodeError: Expecting\n\n'
            "The above exception was the direct cause of the following exception:\n\n"
            'Traceback (most recent call last):\n  File "loans.py", line 23, in read\nRuntimeError: bad settings',
            ["loans.py:21", "loans.py:23"],
            "line 21",
            "",
            id="Python's cause",
        ),
        pytest.param(
            "java.lang.IllegalStateException\n\tat Account.save(Account.java:12)\n"
            'Caused by: java.lang.NullPointerException: Cannot invoke "java.util.List.add(Object)"\n'
            "\tat Account.save(Account.java:11)",
            ["Account.java:11", "Account.java:12"],
            "`history`",
            "",
            id="Java's cause",
        ),
        pytest.param(
            "AssertionFailedError: expected: <1050> but was: <1000>\n\tat AccountTest.grows(AccountTest.java:5)",
            ["Account.java:7", "AccountTest.java:5"],
            "`addInterest`",
            "grows",
            id="a getter",
        ),
        pytest.param(
            "not ok 2 - the lowest\n  location: '/ci/checks.js:5:1'\n  failureType: 'testCodeFailure'\n"
            "  error: '10 == 9'\n  name: 'AssertionError'\n  expected: 9\n  actual: 10\n"
            "  stack: |-\n    TestContext.<anonymous> (/ci/checks.js:6:10)",
            ["cart.js:4", "checks.js:6"],
            "`cheapest([9, 10])`",
            "the lowest",
            id="a test that is a callback",
        ),
        pytest.param(
            "thread 'tests::gap_either_way' panicked at src/lib.rs:2:5:\nattempt to subtract with overflow\n"
            "   6: words::tests::gap_either_way\n      at ./src/lib.rs:8:20\n      at ./src/lib.rs:7:22",
            ["src/lib.rs:2", "src/lib.rs:8"],
            "`gap`",
            "gap_either_way",
            id="a test beside its code",
        ),
        pytest.param(
            "AssertionError: expected 7 to be 0\n ❯ checks.js:3:10",
            ["cart.js:1", "checks.js:3"],
            "`total([])`",
            "counts",
            id="vitest's words, which are like a compiler's",
        ),
        pytest.param(
            "TypeError: Cannot read properties of undefined (reading 'length')\n ❯ checks.js:3:10",
            ["cart.js:2", "checks.js:3"],
            "does `total` give back",
            "counts",
            id="a result that the test trips over",
        ),
        pytest.param(
            "E   NameError: name 'pytest' is not defined\n\ntests/test_loans.py:10: NameError",
            ["tests/test_loans.py:10", "loans.py:14"],
            "`pytest`",
            "test_refusal",
            id="a slip in the test itself",
        ),
    ],
)
def test_the_hunt_ends_in_the_code_at_fault_and_names_only_a_test_that_exists(root, log, places, named, test):
    answer = desk(root, "ask", "--stdin", "--json", stdin=log).json
    assert (spots(answer), named in answer["question"]) == (places, True), answer["question"]
    assert answer["checklist"][0].startswith(f"Run `{test}` alone" if test else "Find one command")


@pytest.mark.parametrize(
    ("question", "symbol"),
    [("why is gap wrong?", "gap"), ("why is javascript refused?", "is_safe"), ("why is it due so late?", "due")],
)
def test_words_lead_to_a_function_and_the_question_is_about_that_one(root, question, symbol):
    answer = desk(root, "ask", "--json", question).json
    assert (answer["places"][0]["symbol"], f"`{symbol}`" in answer["question"]) == (symbol, True)
    assert "`weeks`" not in answer["question"]


@pytest.mark.parametrize(
    "account",
    [
        "=== RUN   TestA\n    a_test.go:3: {}\n--- FAIL: TestA (0.00s)\n",
        " FAIL  a.test.ts > cart > adds\nAssertionError: {}\n ❯ a.test.ts:3:5\n",
        "  1) cart\n       adds:\n     TypeError: {}\n      at Context.<anonymous> (a.js:3:5)\n",
        "[ERROR] ATest.adds -- Time elapsed: 0.02 s <<< FAILURE!\nError: {}\n\tat ATest.adds(ATest.java:3)\n",
        "ATest > adds() FAILED\n    java.lang.Error: {} at ATest.java:3\n",
    ],
)
def test_of_several_failures_only_the_first_is_read(account):
    details = Failure.first_in(account.format("apples") + account.format("pears"), "").details
    assert ("apples" in details, "pears" in details) == (True, False)


@pytest.mark.parametrize(
    ("log", "has_failed"),
    [
        ("===== 3 passed in 0.14s =====", False),
        ("test result: ok. 3 passed; 0 failed; 0 ignored", False),
        ("Tests run: 3, Failures: 0, Errors: 0\nBUILD SUCCESS", False),
        (f"{COUNT_FAILS}===== 10 failed, 3 passed in 0.14s =====", True),
    ],
)
def test_a_run_that_passed_points_nowhere(root, log, has_failed):
    done = desk(root, "ask", "--stdin", "--json", stdin=log)
    assert ("No failure" not in done.err) == has_failed
    assert has_failed or (done.json["needs_more"], done.json["places"]) == (True, [])
