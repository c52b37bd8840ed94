import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk_agent.signals.commands import Commands
from duckwalk_agent.signals.recorder import Finished, as_run
from duckwalk_agent.stuck.sitting import failing_spell

COMMANDS = Commands()


@pytest.mark.parametrize(
    ("line", "statuses", "job", "status"),
    [
        ("pytest -x tests/test_cart.py", [1], "pytest", 1),
        ("CI=1 uv run --frozen python3.12 -m pytest -k 'a|b'", [0], "pytest", 0),
        ("clear; time .venv/bin/pytest 2>&1 | tail -20", [1, 0], "pytest", 1),
        ("pytest | grep FAILED", [0, 1], "pytest", 0),
        ("cat input.txt | ./solve", [0, 139], "solve", 139),
        ("cd web && npm run test -- --bail", [1], "npm test", 1),
        ("(cd web && make)", [2], "make", 2),
        ("cargo test && git commit -m 'a; b'", [101], "cargo test", 101),
        ("python3 app.py --debug", [1], "python app.py", 1),
        ("./build.sh", [127], "build.sh", 127),
        ("frobnicate --all", [2], "frobnicate", 2),
    ],
)
def test_work_is_named_by_its_job_and_judged_by_its_own_status(line, statuses, job, status):
    outcome = COMMANDS.outcome(line, statuses)
    assert (outcome.job, outcome.status) == (job, status)


@pytest.mark.parametrize(
    ("failed", "passed", "is_over"),
    [
        ("pytest tests/test_a.py::test_b", "pytest -n 4 --junitxml=out.xml > log.txt", True),
        ("pytest tests/test_a.py", "pytest ./tests/", True),
        ("pytest", "pytest -k cart", True),
        ("go test ./cart", "go test ./...", True),
        ("pytest test_a.py", "pytest test_other.py", False),
        ("pytest -k cart", "pytest -k taxes", False),
        ("cargo test", "cargo build", False),
    ],
)
def test_a_pass_ends_a_failure_only_if_it_may_have_run_the_same_thing(failed, passed, is_over):
    runs = [as_run(Finished(0, line, [status], "shell"), COMMANDS) for line, status in ((failed, 1), (passed, 0))]
    assert (failing_spell(runs) == []) == is_over


@pytest.mark.parametrize(
    ("line", "statuses", "output"),
    [
        ("grep -r nothing .", [1], b""),
        ("git diff --exit-code | less", [1, 0], b""),
        ("sudo ls /root", [2], b""),
        ("test -f missing", [1], b""),
        ("pytets", [127], b""),
        ("npm start", [130], b""),
        ("npm start", [148], b""),
        ("pytest", [2], b"!!!!!! KeyboardInterrupt !!!!!!\n3 passed"),
        ("pytest; echo done", [0], b""),
        ("pytest || true", [0], b""),
        ("pytest &", [0], b""),
        ("duckwalk run -- pytest", [1], b""),
        ("DEBUG=1", [0], b""),
        ("# pytest", [0], b""),
    ],
)
def test_errands_typos_ctrl_c_and_hidden_statuses_say_nothing(line, statuses, output):
    assert COMMANDS.outcome(line, statuses, output) is None


def test_a_user_can_name_their_own_errands(home):
    (home / "programs.toml").write_text('[lists]\nerrands = "kubectl"')
    assert Commands(home).outcome("kubectl get pods", [1]) is None


@given(st.text("ab |&;'\"\\\n=(", max_size=30), st.lists(st.integers(0, 255), max_size=3))
def test_any_line_is_read_without_inventing_a_status(line, statuses):
    outcome = COMMANDS.outcome(line, statuses)
    assert outcome is None or outcome.status in statuses
