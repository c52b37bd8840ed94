import os
import pty
import subprocess
import sys

import pytest

from duckwalk_agent.desk.index import open_index
from duckwalk_agent.desk.index.surroundings import code_around
from duckwalk_agent.projects.privacy import Privacy
from duckwalk_lab.program import command_line
from duckwalk_mind.asking.guard import unmentioned
from tests.support.world import duckwalk, git, printed, refusal


def breadcrumb(folder):
    (crumb,) = printed(duckwalk("breadcrumb", "--json", cwd=folder))
    assert 0 < len(crumb["note"].split()) <= 60
    return crumb


def python(code, cwd):
    return duckwalk("run", "--", sys.executable, "-c", code, cwd=cwd)


def test_a_breadcrumb_has_the_branch_the_change_and_the_last_failure(shop, home):
    assert [shop.run_tests(home).returncode for _ in range(2)] == [1, 1]
    crumb = breadcrumb(shop.folder)
    assert (crumb["branch"], crumb["files"]) == ("tidy-paging", ["paging.py"])
    assert "+    return len(orders) // per_page" in crumb["diff"]
    assert all(part in crumb["note"] for part in ("count_pages", "failed 2 times", "test_order_history", "2 != 3"))
    assert unmentioned(crumb["note"], " ".join(str(crumb[key]) for key in crumb if key != "note"), set()) == []


def test_a_pass_ends_the_failure_and_another_command_s_pass_does_not(shop, home):
    shop.run_tests(home)
    duckwalk("run", "--", "true", cwd=shop.folder)
    assert "2 != 3" in breadcrumb(shop.folder)["error"]
    git(shop.folder, "checkout", ".")
    assert shop.run_tests(home).returncode == 0
    assert breadcrumb(shop.folder)["error"] == ""


def test_no_secret_from_a_diff_a_command_a_log_or_an_env_file_is_stored(shop, home):
    (shop.folder / ".env").write_text("PLAIN=\n")
    git(shop.folder, "add", ".env")
    (shop.folder / ".env").write_text("PLAIN=marker-one\n")
    code = "import sys; sys.exit('Error: postgres://app:' + 'marker' + '-two@db refused')"
    duckwalk("run", "--", sys.executable, "-c", code, "--password", "marker-three", cwd=shop.folder)
    crumb = breadcrumb(shop.folder)
    stored = str(crumb).encode() + b"".join(path.read_bytes() for path in home.iterdir())
    assert "refused" in crumb["error"]
    assert [
        secret for secret in (shop.key, "marker-one", "marker-two", "marker-three") if secret.encode() in stored
    ] == []


def test_looking_never_writes_to_the_index(shop):
    os.utime(shop.folder / "test_paging.py", (1, 1))
    before = (shop.folder / ".git" / "index").stat()
    assert breadcrumb(shop.folder)["files"] == ["paging.py"]
    assert (shop.folder / ".git" / "index").stat().st_mtime_ns == before.st_mtime_ns


def test_odd_repositories_still_give_a_useful_breadcrumb(tmp_path):
    (folder := tmp_path / "odd").mkdir()
    assert "not under git" in breadcrumb(folder)["note"]
    git(folder, "init")
    (folder / "first.py").write_text("x = 1\n")
    assert "on main, you were changing first.py" in breadcrumb(folder)["note"]
    (folder / "big.txt").write_text("")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    git(folder, "checkout", "--detach")
    (folder / "big.txt").write_text("line\n" * 300_000)
    (folder / "inner").mkdir()
    if sys.platform == "linux":
        (folder / os.fsdecode(b"caf\xe9.bin")).write_bytes(bytes(9))
    crumb = breadcrumb(folder / "inner")
    assert crumb["branch"].startswith("commit ")
    assert "big.txt" in crumb["files"]
    assert len(crumb["diff"]) <= 12_000


def test_a_worktree_a_submodule_a_rename_and_a_rebase_are_told_as_they_are(shop, tmp_path):
    git(shop.folder, "worktree", "add", "-b", "side", tmp_path / "side")
    git(side := tmp_path / "side", "mv", "test_paging.py", "test_pages.py")
    assert (breadcrumb(side)["files"], breadcrumb(side)["diff"]) == (["test_pages.py"], "")
    git(side, "-c", "protocol.file.allow=always", "submodule", "add", shop.folder, "inner")
    (side / "paging.py").write_text("clash = 1\n")
    git(side, "commit", "-am", "Clash")
    (side / "inner" / "paging.py").write_text("def inside():\n    pass\n")
    assert (breadcrumb(side)["files"], breadcrumb(side / "inner")["functions"][-1]) == (["inner"], "inside")
    git(shop.folder, "commit", "-am", "Divide")
    with pytest.raises(subprocess.CalledProcessError):
        git(shop.folder, "rebase", "side")
    assert "on tidy-paging, in the middle of a rebase" in breadcrumb(shop.folder)["note"]


def test_a_key_file_is_not_read_under_another_name_or_through_a_link(shop):
    (shop.folder / ".env").write_text("PLAIN=marker\n")
    git(shop.folder, "add", ".env")
    git(shop.folder, "commit", "-m", "Slip")
    git(shop.folder, "mv", ".env", "settings.txt")
    (shop.folder / "notes.txt").symlink_to("settings.txt")
    assert "marker" not in str(breadcrumb(shop.folder))


def test_run_passes_streams_and_status_through(tmp_path):
    code = "import sys; print(input()); print('err', file=sys.stderr); sys.exit(7)"
    done = duckwalk("run", "--", sys.executable, "-c", code, stdin=b"typed\n", cwd=tmp_path)
    assert (done.stdout, done.stderr, done.returncode) == ("typed\n", "err\n", 7)


def test_run_keeps_a_terminal_a_terminal(tmp_path):
    ours, theirs = pty.openpty()
    subprocess.run(command_line("run", "--", "sh", "-c", "test -t 1 && echo coloured"), stdout=theirs, cwd=tmp_path)
    os.close(theirs)
    assert os.read(ours, 100) == b"coloured\r\n"


def test_the_failure_is_found_under_colours_and_a_flood(tmp_path):
    python("print('ok\\n' * 200_000 + '\\x1b[31mKeyError: 42\\x1b[0m\\n' + 'tidying\\n' * 200); exit(1)", tmp_path)
    assert breadcrumb(tmp_path)["note"].endswith("with: KeyError: 42")


def test_a_crash_is_named(tmp_path):
    assert duckwalk("run", "--", "sh", "-c", "ulimit -c 0; kill -SEGV $$", cwd=tmp_path).returncode == 139
    assert "Segmentation fault" in breadcrumb(tmp_path)["note"]


def test_ctrl_c_and_a_grep_that_finds_nothing_are_not_failures(tmp_path):
    assert duckwalk("run", "--", "grep", "x", os.devnull, cwd=tmp_path).returncode == 1
    assert python("import signal; signal.signal(2, signal.SIG_DFL); signal.raise_signal(2)", tmp_path).returncode == 130
    assert breadcrumb(tmp_path)["command"] == ""


def test_a_damaged_store_does_not_change_the_command_s_result(tmp_path, home):
    (home / "laptop.db").write_bytes(b"rubbish" * 100)
    done = python("exit(3)", tmp_path)
    assert (done.returncode, "was damaged" in done.stderr) == (3, True)


@pytest.mark.parametrize(
    ("command", "complaint"),
    [(["run"], "no command"), (["run", "--", "no-such-thing"], "PATH"), (["brief"], "no walks yet")],
)
def test_bad_input_gets_one_line(command, complaint):
    assert complaint in refusal(duckwalk(*command))


def test_the_code_around_a_failure_is_redacted_and_leaves_nothing_in_the_project(shop, home):
    shop.run_tests(home)
    crumb = breadcrumb(shop.folder)
    assert all(part in crumb["code"] for part in ("test_paging.py:1-11", "range(25)", "len(orders) // per_page"))
    assert shop.key not in crumb["code"]
    assert not (shop.folder / ".duckwalk").exists()


def test_an_index_leads_to_the_code_that_the_failing_line_calls_though_it_has_moved(tmp_path):
    (tmp_path / "check.py").write_text("assert total_due([]) == 1\n")
    (tmp_path / "bills.py").write_text(bills := "def total_due(items):\n    return sum(items) + late_fee\n")
    (tmp_path / ".env").write_text("PLAIN=marker\n")
    failure = 'File ".env", line 1\nFile "check.py", line 1\nAssertionError'
    assert "late_fee" not in code_around(tmp_path, Privacy(), failure, ("", 0))
    with open_index(tmp_path, Privacy()) as index:
        index.refresh()
    (tmp_path / "bills.py").write_text("# a new line\n" * 50 + bills)
    code = code_around(tmp_path, Privacy(), failure, ("", 0))
    assert ("late_fee" in code, "marker" in code) == (True, False)


def test_the_agent_loads_no_parser():
    check = "import sys, duckwalk_agent.assembly; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
