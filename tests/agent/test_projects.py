"""Saves, git and test reports, as a running agent sees them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk_agent.projects.privacy import Privacy
from duckwalk_agent.projects.reports import Reports
from duckwalk_agent.projects.saves import Saves
from duckwalk_agent.projects.watcher import MAX_FOLDERS
from duckwalk_agent.signals.kinds import Checkout, Commit, Edit, Run
from duckwalk_lab.demo.shop import Shop
from tests.support.world import duckwalk, git, printed, until

PYTEST = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:hypothesispytest"]


def test_saves_and_their_undoing_are_seen_in_each_project_however_the_editor_writes(desk, shop, tmp_path):
    other = Shop(tmp_path / "other")
    desk.watch(shop.folder)
    desk.watch(other.folder)
    path = shop.folder / "paging.py"
    before = path.read_text()
    path.write_text(before.replace("// per_page", "// per_page + 1"))
    desk.wait_for(Edit)
    (draft := shop.folder / "paging.py.tmp").write_text(before)
    draft.replace(path)
    desk.wait_for(Edit, 2)
    (other.folder / "test_paging.py").write_text("# Paging.\n" + (other.folder / "test_paging.py").read_text())
    assert [(one.file, one.line, one.added, one.removed, one.undone) for one in desk.wait_for(Edit, 3)] == [
        ("paging.py", 5, 1, 1, False),
        ("paging.py", 5, 1, 1, True),
        ("test_paging.py", 1, 1, 0, False),
    ]
    (crumb,) = printed(duckwalk("breadcrumb", "--json", cwd=shop.folder))
    assert (crumb["file"], crumb["line"]) == ("paging.py", 5)
    assert crumb["tried"] == ["edited paging.py", "undid an edit in paging.py"]


def test_ignored_files_keys_and_a_formatter_s_sweep_are_no_edits_and_a_new_folder_is_watched(desk, shop):
    (shop.folder / ".gitignore").write_text("*.out\n")
    desk.watch(shop.folder)
    for name in ("result.out", ".env", "server.pem", "marker.py"):
        (shop.folder / name).write_text("x = 1\n")
    desk.wait_for(Edit)
    for number in range(300):
        (shop.folder / f"swept{number}.py").write_text("x = 1\n")
    (shop.folder / "new").mkdir()
    attempts = iter(range(10_000))

    def is_seen():
        (shop.folder / "new" / "inner.py").write_text(f"x = {next(attempts)}\n")
        return desk.agent.look_for(timeout_s=1) or desk.signals(Edit)[-1].file == "new/inner.py"

    until(is_seen)
    assert {edit.file for edit in desk.signals(Edit)} == {"marker.py", "new/inner.py"}


def test_a_project_that_is_deleted_and_made_again_is_watched_again(desk, shop):
    desk.watch(shop.folder)
    shutil.rmtree(shop.folder)
    until(lambda: desk.status()["watching"] == [])
    Shop(shop.folder)
    desk.watch(shop.folder)
    (shop.folder / "again.py").write_text("x = 1\n")
    desk.wait_for(Edit, where=lambda edit: edit.file == "again.py")


@pytest.mark.skipif(sys.platform != "linux", reason="inotify is Linux's")
def test_ignored_folders_cost_no_watches_and_a_huge_project_a_bounded_number(desk, shop, tmp_path):
    def watches():
        infos = Path(f"/proc/{desk.agent.process.pid}/fdinfo").iterdir()
        return sum(info.read_text().count("inotify wd") for info in infos if info.exists())

    (shop.folder / ".gitignore").write_text("node_modules/\n")
    huge = Shop(tmp_path / "huge")
    for number in range(1500):
        (shop.folder / "node_modules" / str(number)).mkdir(parents=True)
        (huge.folder / "parts" / str(number)).mkdir(parents=True)
    (deep := huge.folder / "parts" / "999" / "deep.py").write_text("x = 1\n")
    desk.watch(shop.folder)
    assert watches() == 1
    desk.watch(huge.folder)
    assert watches() <= 1 + MAX_FOLDERS
    deep.write_text("x = 2\n")
    assert desk.wait_for(Edit)[0].file == "parts/999/deep.py"


def test_commits_checkouts_and_rebases_are_seen_and_are_no_edits(desk, shop):
    desk.watch(shop.folder)
    git(shop.folder, "checkout", "-b", "fix")
    git(shop.folder, "commit", "-am", "Divide")
    git(shop.folder, "checkout", "tidy-paging")
    git(shop.folder, "commit", "--allow-empty", "-m", "Wait")
    git(shop.folder, "rebase", "tidy-paging", "fix")
    checkouts = desk.wait_for(Checkout, 2)
    assert [(one.what, one.switched) for one in checkouts] == [("switched to tidy-paging", True), ("rebased", False)]
    assert [commit.subject for commit in desk.signals(Commit)] == ["Divide", "Wait"]
    assert desk.signals(Edit) == []


@pytest.mark.parametrize(
    ("flags", "text"), [([], "test_order_history"), (["--junitxml=junit.xml"], "AssertionError: 2 != 3")]
)
def test_tests_that_no_prompt_saw_are_seen_by_their_reports(desk, shop, flags, text):
    desk.watch(shop.folder)
    subprocess.run([*PYTEST, *flags], cwd=shop.folder, capture_output=True)
    assert text in desk.wait_for(Run)[0].output
    git(shop.folder, "checkout", ".")
    subprocess.run([*PYTEST, *flags], cwd=shop.folder, capture_output=True)
    assert [run.ok for run in desk.wait_for(Run, 2)] == [False, True]


def test_a_command_and_its_report_are_one_run_with_the_command_of_one_and_the_text_of_the_other(desk, shop):
    with desk.terminal("bash", shop.folder) as terminal:
        terminal.enter(" ".join([*PYTEST, "--junitxml=junit.xml"]))
        (run,) = desk.wait_for(Run, where=lambda run: run.source == "shell")
    assert ("--junitxml" in run.command, "2 != 3" in run.output) == (True, True)


@pytest.mark.parametrize(
    ("name", "content", "statuses"),
    [
        ("junit.xml", "<testsuite><testcase name='a'><fail", None),
        ("test-config.xml", "<project/>", None),
        ("target/surefire-reports/TEST-a.xml", "<testsuite><testcase><error type='E'/></testcase></testsuite>", [1]),
        (".pytest_cache/v/cache/lastfailed", '{"test_paging.py::test_since_deleted": true}', [0]),
        (".pytest_cache/v/cache/lastfailed", "[", [0]),
    ],
)
def test_a_damaged_foreign_or_stale_report_is_no_failure(shop, name, content, statuses):
    (path := shop.folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    os.utime(path, (5, 5))
    finished = Reports(shop.folder, Privacy(), since=0).news(now=10)
    assert (finished and finished.statuses) == statuses


def test_an_excluded_folder_is_dropped_at_once_and_nothing_from_it_is_kept(desk, shop):
    desk.watch(shop.folder)
    desk.configure(exclude=[str(shop.folder)])
    desk.agent.wait_for("ready")
    shop.run_tests(desk.home)
    with desk.terminal("bash", shop.folder) as terminal:
        terminal.enter("sh -c 'exit 1' swordfish")
        terminal.enter("mkdir ../other && cd ../other")
        terminal.enter("sh ../shop/paging.py")
        terminal.enter("sh -c true")
        assert [run.ok for run in desk.wait_for(Run)] == [True]
    assert str(shop.folder) not in desk.status()["watching"]
    assert printed(duckwalk("breadcrumb", "--json", cwd=shop.folder))[0]["diff"] == ""


@pytest.mark.parametrize(
    "written", ["clients", "Clients/", "./src/clients", "src\\clients", "/shop/src/cl*", "~/../../shop"]
)
def test_a_folder_can_be_excluded_as_people_write_it(written, monkeypatch):
    monkeypatch.setenv("HOME", "/home/nobody")
    assert not Privacy([written]).may_read(Path("/shop"), "src/clients/list.py")
    assert Privacy([written]).may_read(Path("/shopping"), "src/clients.py")


@given(st.lists(st.lists(st.sampled_from([b"a", b"b", b"c"]), max_size=5), max_size=10))
def test_a_save_is_undone_if_it_brings_back_an_earlier_text(versions):
    saves, seen = Saves(lambda _: b""), [[]]
    for lines in versions:
        edit = saves.saved(0, "a.py", b"\n".join(lines))
        assert (edit is None) == (lines == seen[-1])
        if edit:
            assert edit.added - edit.removed == len(lines) - len(seen[-1])
            assert edit.undone or lines not in seen
        seen.append(lines)
