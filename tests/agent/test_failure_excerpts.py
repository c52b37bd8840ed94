import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk_agent.failures.excerpt import excerpt, signature
from tests.support.world import duckwalk, printed, refusal, shared

NOISE = "".join(f"step {number} of the build is complete\n" for number in range(300))
# {n} is whatever changes from run to run; {what} makes it another failure.
FAILURES = {
    "pytest": (
        "E       assert {n} == 0\n"
        "\n"
        "test_a.py:{n}: AssertionError\n"
        "FAILED test_a.py::test_{what} - assert {n} == 0\n"
        "1 failed in 0.{n}s"
    ),
    "unittest": (
        "FAIL: test_{what} (test_a.T.test_{what})\n"
        "Traceback (most recent call last):\n"
        "AssertionError: <A at 0x7f{n}> is not None"
    ),
    "jest": (
        "FAIL src/a.test.js ({n} s)\n"
        "  ● cart › {what}\n"
        "\n"
        "    expect(received).toBe(expected)\n"
        "\n"
        "    Expected: 3\n"
        "    Received: {n}"
    ),
    "vitest": " FAIL  a.test.ts > cart > {what}\nAssertionError: expected {n} to be 3",
    "go": "--- FAIL: Test_{what} (0.{n}s)\n    a_test.go:{n}: got 3, want 2\nFAIL",
    "cargo": (
        "error[E0425]: cannot find value `{what}` in this scope\n --> src/main.rs:{n}:5\nerror: could not compile `a`"
    ),
    "cargo test": (
        "test tests::{what} ... FAILED\n"
        "thread 'tests::{what}' panicked at src/lib.rs:{n}:9:\n"
        "assertion `left == right` failed"
    ),
    "tsc": "src/a.ts({n},7): error TS2304: Cannot find name '{what}'.",
    "gcc": "a.c: In function 'main':\na.c:{n}:5: error: '{what}' undeclared\nmake: *** [Makefile:2: a] Error 1",
    "maven": "[ERROR] Failures: \n[ERROR]   CartTest.{what}:{n} expected: <3> but was: <2>\n[INFO] BUILD FAILURE",
    "gradle": (
        "CartTest > {what}() FAILED\n    org.opentest4j.AssertionFailedError at CartTest.java:{n}\nBUILD FAILED in {n}s"
    ),
    "rspec": (
        "  1) Cart {what}\n     Failure/Error: expect(cart.total).to eq(3)\n       expected: 3\n            got: {n}"
    ),
    "dotnet": "  Failed Shop.CartTests.{what} [{n} ms]\n  Error Message:\n   Assert.Equal() Failure",
    "unknown": "frob: could not open the {what} in /tmp/frob-{n}x/state",
}


def found(text, encoding="utf-8"):
    return excerpt(io.BytesIO(text.encode(encoding)))


def log(tool, n=17, what="totals"):
    return f"{NOISE}{FAILURES[tool].format(n=n, what=what)}\n{NOISE}"


@pytest.mark.parametrize("tool", FAILURES)
def test_a_failure_is_found_and_known_again_and_told_from_another(tool):
    assert "totals" in found(log(tool))
    assert (
        signature(found(log(tool))) == signature(found(log(tool, n=923))) != signature(found(log(tool, what="taxes")))
    )


@pytest.mark.parametrize(
    ("dress", "encoding"),
    [
        ("\x1b[1;31m{}\x1b[0m\r\n", "utf-8-sig"),
        ("2026-03-01T10:00:00.1234567Z {}\n", "utf-8"),
        (" 10%\r 90%\r{}\n", "utf-8"),
        ("{}\r", "utf-8"),
        ("{}\r", "utf-16"),
        ("{}\r\n", "utf-16"),
        ("{}\r\n", "utf-16-le"),
    ],
)
def test_colours_timestamps_progress_bars_and_encodings_make_no_difference(dress, encoding):
    assert found("".join(map(dress.format, log("pytest").splitlines())), encoding) == found(log("pytest"))


@pytest.mark.parametrize(
    "printed_as",
    [
        "thread 'tests::gap' panicked at src/lib.rs:9:5:\n{}\nerror: test failed, to rerun pass `--lib`",
        "not ok 1 - gap\n  failureType: 'testCodeFailure'\n  error: |-\n    {}\n  code: 'ERR_ASSERTION'",
    ],
)
def test_a_message_on_the_line_below_its_error_tells_one_failure_from_another(printed_as):
    assert signature(found(printed_as.format("no such key"))) != signature(found(printed_as.format("overflow")))


def test_a_failure_early_in_a_long_log_is_not_lost():
    assert "'totals' undeclared" in found(log("gcc") + NOISE * 400)


@given(
    st.binary(max_size=3000)
    | st.lists(st.sampled_from(list(FAILURES.values()))).map(lambda parts: "\n".join(parts).encode())
)
def test_any_output_gives_an_excerpt_within_the_limit(output):
    assert len(excerpt(io.BytesIO(output))) <= 1500


def test_try_failure_reads_plain_and_gzipped_logs_and_redacts(tmp_path):
    text = b"fatal: could not read https://me:" + b"swordfish@example.org/a.git\n"
    (tmp_path / "a.log").write_bytes(text)
    (tmp_path / "a.gz").write_bytes(gzip.compress(text))
    (tmp_path / "cut.gz").write_bytes(gzip.compress(text)[:20])
    plain, zipped = printed(duckwalk("try", "failure", tmp_path / "a.log", tmp_path / "a.gz"))
    assert plain["excerpt"] == zipped["excerpt"] == "fatal: could not read https://me:[redacted]@example.org/a.git"
    assert "damaged" in refusal(duckwalk("try", "failure", tmp_path / "cut.gz"))


def test_on_real_logs_the_excerpt_beats_tail_and_grep():
    unseen = printed(duckwalk("eval", "failure", shared("logs"), "--json"))[0]["unseen"]
    assert unseen["excerpt"] >= 0.75 * unseen["logs"]
    assert unseen["excerpt"] > max(unseen["tail"], unseen["grep"])
