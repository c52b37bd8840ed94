import json
import os
import plistlib
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from duckwalk_agent.installation.extension import pack
from duckwalk_agent.installation.service import launchd
from tests.support.world import duckwalk, program, refusal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it would start a real launchd service")


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A home folder, and stand-ins for systemctl and the editor that note how they are called."""
    (tools := tmp_path / "bin").mkdir()
    for name in ("systemctl", "code"):
        (tools / name).write_text(f'#!/bin/sh\necho "{name} $*" >>{tmp_path}/calls\n')
        (tools / name).chmod(0o755)
    (folder := tmp_path / 'a "100%" user').mkdir()
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "ZDOTDIR", "DUCKWALK_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("SHELL", "/bin/bash")
    return folder


def setup(user, *arguments, answers=b""):
    return duckwalk("setup", *arguments, stdin=answers, PATH=user.parent / "bin")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_nothing_is_touched_without_a_yes(user):
    assert "Nothing was changed" in setup(user, answers=b"n\n\n").stdout
    assert files(user.parent).keys() == files(user.parent / "bin").keys()


@pytest.mark.parametrize("before", [None, b"alias a=b\n", b"alias a=b", b"# caf\xe9\r\n\r\n"])
def test_it_installs_once_and_undoes_to_the_byte(user, before):
    if before is not None:
        (user / "dotfile").write_bytes(before)
        (user / ".bashrc").symlink_to("dotfile")
    untouched = files(user)
    assert setup(user, answers=b"y\nYES\r\ny\n").stdout.count("[y/N]") == 3
    installed = files(user)
    setup(user, "--yes")
    assert files(user) == installed
    setup(user, "--undo", "--yes")
    assert (files(user), (user / ".bashrc").is_symlink()) == (untouched, before is not None)
    calls = (user.parent / "calls").read_text()
    assert all(call in calls for call in ("--user enable", "disable --now", "code --install", "code --uninstall"))
    assert "Nothing is installed" in setup(user, "--undo").stdout


def test_lines_added_after_ours_survive_the_undoing(user):
    (user / ".bashrc").write_text("first")
    setup(user, "--yes")
    (user / ".bashrc").write_text((user / ".bashrc").read_text() + "last\n")
    setup(user, "--undo", "--yes")
    assert (user / ".bashrc").read_text() == "first\nlast\n"


@pytest.mark.parametrize(("shell", "asks"), [("bash", "type"), ("zsh", "which"), ("fish", "functions")])
def test_a_new_shell_has_the_hook_and_is_quiet_once_duckwalk_is_gone(user, shell, asks):
    def opened(line):
        done = subprocess.run([program(shell), "-ic", line], capture_output=True, text=True, start_new_session=True)
        return done.returncode, "duckwalk" in done.stderr

    setup(user, "--yes", "--shell", shell)
    assert opened(f"{asks} __duckwalk_{'precmd' if shell == 'zsh' else 'prompt'}") == (0, False)
    shutil.rmtree(user / ".config" / "duckwalk")
    assert opened("true") == (0, False)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_a_new_shell_finds_the_command_and_nothing_else_of_its_environment(user, shell):
    setup(user, "--yes", "--shell", shell)
    line, settings = "duckwalk --version; command -v ruff", os.environ | {"PATH": "/usr/bin:/bin"}
    done = subprocess.run([program(shell), "-ic", line], capture_output=True, env=settings, start_new_session=True)
    assert done.stdout.startswith(duckwalk("--version").stdout.encode())
    assert os.fsencode(Path(sys.executable).parent) not in done.stdout


def test_systemd_accepts_the_unit(user):
    setup(user, "--yes")
    shutil.copy(user / ".config/systemd/user/duckwalk-agent.service", user.parent)
    command = [program("systemd-analyze"), "verify", "--man=no", user.parent / "duckwalk-agent.service"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "duckwalk-agent" in done.stderr) == (0, False)


def test_with_no_systemd_it_says_what_to_do(user):
    (user.parent / "bin" / "systemctl").unlink()
    assert "run: duckwalk agent" in setup(user, "--yes").stdout


def test_a_broken_config_is_named_before_anything_is_installed(user):
    (folder := user / ".config" / "duckwalk").mkdir(parents=True)
    (folder / "config.toml").write_text('[agent]\nquiet_hours = "at night"')
    assert "22:00-07:00" in refusal(setup(user, "--yes"))


def test_the_launchd_job_keeps_the_agent_alive(tmp_path):
    job = plistlib.loads(launchd(["python", "agent"], {"PATH": "<a&b>"}, tmp_path).content)
    assert (job["ProgramArguments"], job["EnvironmentVariables"]) == (["python", "agent"], {"PATH": "<a&b>"})


def test_the_extension_is_packed_with_the_agent_s_folder(tmp_path):
    pack(tmp_path / "a.vsix", tmp_path)
    with zipfile.ZipFile(tmp_path / "a.vsix") as package:
        assert json.loads(package.read("extension/agent.json"))["stateFolder"] == os.fspath(tmp_path)
        assert json.loads(package.read("extension/package.json"))["main"] == "./extension.js"
