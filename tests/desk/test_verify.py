"""Three independent checks that nothing but the gate writes in a repository, each shown to be able to fail."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from duckwalk.settings.folders import Folders
from duckwalk_agent.desk.gate import TASKS, Gate
from duckwalk_agent.desk.index import open_index
from duckwalk_agent.desk.verification.audit import audit
from duckwalk_agent.desk.verification.verdict import judge
from duckwalk_agent.desk.verification.witness import witnessed
from duckwalk_agent.desk.verification.write_sites import installed_sites, sites_in
from duckwalk_agent.laptop import this_laptop
from duckwalk_agent.projects.privacy import Privacy
from duckwalk_lab.demo.shop import Shop
from duckwalk_lab.program import command_line
from tests.support.world import duckwalk, printed, program

CHANGING = "open,openat,openat2,creat,truncate,/^(rename|link|symlink|unlink|mkdir|mknod|rmdir|f?chmod|f?chown|utime)"


@pytest.fixture
def root(tmp_path):
    return Shop(tmp_path / "shop").folder


def kernel_s_account(root, command, stdin=b""):
    """What the command and its children asked the kernel to change in the repository, by its first name there."""
    log = root.parent / "strace.log"
    tracing = [program("strace"), "-f", "--seccomp-bpf", "-y", "-s4096", f"-etrace={CHANGING}", "-o", log]
    settings = os.environ | {"DUCKWALK_MODELS": str(root.parent / "no-models")}
    done = subprocess.run([*tracing, *command], cwd=root, env=settings, input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr
    calls = [
        call for call in log.read_text().splitlines() if " open" not in call or re.search("O_(WR|RDWR|CREAT)", call)
    ]
    named = (pair for call in calls for pair in re.findall(r'(?:<([^>]*)>, )?"([^"]*)"', call))
    paths = (Path(root, folder, name).resolve() for folder, name in named)
    return {path.relative_to(root).parts[0] for path in paths if root in path.parents}


@pytest.mark.skipif(sys.platform != "linux", reason="strace is Linux's")
def test_by_the_kernel_s_account_the_commands_write_only_the_three_places(root):
    failure = b'File "test_paging.py", line 11, in test_order_history\nAssertionError: 2 != 3\n'
    assert kernel_s_account(root, command_line("ask", "--dry-run", "--stdin", "why?"), failure) == set()
    wrote = kernel_s_account(root, command_line("ask", "--stdin", "why is a page missing?"), failure)
    assert wrote == {".duckwalk", "TASKS.md", "DUCK_HISTORY.md"}
    assert kernel_s_account(root, command_line("index")) == {".duckwalk"}
    assert kernel_s_account(root, ["sh", "-c", "echo >> paging.py; rm test_paging.py"]) == {
        "paging.py",
        "test_paging.py",
    }


def test_all_the_installed_code_that_writes_is_in_the_audit_and_at_the_desk_only_the_gate_writes(root):
    sites = list(installed_sites())
    assert audit(root, Folders.from_environment(), sites).unlisted == [], "declare it in verification/places.toml"
    at_the_desk = {site.module for site in sites if site.kind == "writes" and ".desk." in site.module}
    assert at_the_desk == {"duckwalk_agent.desk.gate"}


@pytest.mark.parametrize(
    ("code", "is_found"),
    [
        ("path.write_text('x')", True),
        ("open(name, mode='a')", True),
        ("open(name, mode)", True),
        ("path.open('r+b')", True),
        ("draft.replace(path)", True),
        ("from os import rename as move\nlater(move)", True),
        ("import os\nos.open(name, flags)", True),
        ("import shutil as s\ns.copy(a, b)", True),
        ("import sqlite3\nsqlite3.connect(path)", True),
        ("import subprocess\nsubprocess.run(['sed', '-i'])", True),
        ("open('a'); path.open('rb'); text.replace('a', 'b'); names.remove(name)", False),
    ],
)
def test_a_new_way_of_writing_would_be_found(tmp_path, code, is_found):
    sites = sites_in("duckwalk_agent.desk.new", code.encode())
    assert bool(audit(tmp_path, Folders.from_environment(), sites).unlisted) == is_found


@pytest.mark.parametrize(
    "stray",
    [
        lambda root: (root / "paging.py").write_text("fixed"),
        lambda root: (root / TASKS).write_text("past the gate"),
        lambda root: (root / "paging.py").rename(root.parent / "taken.py"),
        lambda root: (root.parent / "link").write_text("fixed"),
        lambda root: shutil.rmtree(root / ".git" / "refs"),
        lambda root: sqlite3.connect(root / "paging.py"),
        lambda root: Gate(root).edit(TASKS, lambda _: str(Path("paging.py").write_text("fixed"))),
    ],
)
def test_the_witness_stops_any_other_write_and_the_verdict_tells_of_it(root, stray, monkeypatch):
    monkeypatch.chdir(root)
    (root.parent / "link").symlink_to(root / "paging.py")
    before = (root / "paging.py").read_text()
    with witnessed(root, "ask"):
        Gate(root).replace(TASKS, "- [ ] look")
        with pytest.raises(Exception, match="may not write there"):
            stray(root)
    assert ((root / "paging.py").read_text(), (root / TASKS).read_text()) == (before, "- [ ] look")
    assert "`ask` tried to write" in judge(Gate(root), Privacy()).violations[0]


def test_the_user_s_edits_are_not_blamed_on_the_duck_even_in_the_middle_of_a_run(root, monkeypatch):
    monkeypatch.chdir(root)
    monkeypatch.setenv("DUCKWALK_HOME", str(root / ".git" / "state"))
    editor = subprocess.Popen(["sh", "-c", "read go; echo '# mine' >> paging.py"], stdin=subprocess.PIPE)
    with witnessed(root, "ask"), this_laptop(), open_index(root, Privacy()) as index:
        index.refresh()
        editor.communicate(b"\n")
        Gate(root).replace(TASKS, "- [ ] look")
    (root / "new.py").touch()
    (verdict,) = printed(duckwalk("verify", "--audit", "--json", "-C", root))
    assert (verdict["ok"], verdict["wrote"]) == (True, [".duckwalk/", TASKS])
    assert verdict["changed_by_others"] == ["new.py", "paging.py"]
    assert {f"{root}/{TASKS}", f"{root}/.git/state/"} < {path for place in verdict["places"] for path in place["paths"]}


def test_verify_fails_after_a_write_was_stopped(root):
    with witnessed(root, "ask"), suppress(PermissionError):
        Gate(root).replace(TASKS, "- [ ] look")
        (root / "paging.py").unlink()
    done = duckwalk("verify", cwd=root)
    assert (done.returncode, "FAILED: `ask` tried to write paging.py" in done.stdout) == (1, True)
