"""The hooks, in real shells on a terminal, with a real agent."""

import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk_agent.notices import leave_at_prompt
from duckwalk_agent.shell.hooks import SHELLS, hook
from duckwalk_agent.shell.spool import parse
from duckwalk_agent.shell.tmux import after_command
from duckwalk_agent.signals.kinds import Run
from duckwalk_lab.program import environment
from duckwalk_lab.terminal import Terminal
from tests.support.world import duckwalk, printed, program, until

every_shell = pytest.mark.parametrize("shell", SHELLS)


@every_shell
def test_the_agent_sees_work_and_not_errands_typos_or_private_commands(desk, shop, shell):
    with desk.terminal(shell, shop.folder) as terminal:
        terminal.enter("HISTCONTROL=ignoreboth" if shell == "bash" else "")
        typed = ["sh -c 'sleep 1; exit 3'", "", "grep nothing paging.py", "gti status", " sh -c 'exit 4' private"]
        typed += ["sh -c 'exit 5' | cat", "sh -c 'exit 6' --password swordfish", "sh -c 'exit 6' --password swordfish"]
        for line in [*typed, "sh -c 'exit 130'", "cd .. && sh -c true"]:
            terminal.enter(line)
        runs = desk.wait_for(Run, where=lambda run: run.ok)
    assert [(run.command, run.ok) for run in runs] == [
        ("sh -c 'sleep 1; exit 3'", False),
        ("sh -c 'exit 5' | cat", False),
        *[("sh -c 'exit 6' --password [redacted]", False)] * 2,
        ("cd .. && sh -c true", True),
    ]
    assert runs[0].duration_s >= 1
    assert not any(secret in desk.everything_kept() for secret in (b"swordfish", b"private", b"nothing"))
    assert printed(duckwalk("breadcrumb", "--json", cwd=shop.folder))[0]["command"].startswith("sh -c 'exit 6'")
    assert "but not how" in duckwalk("breadcrumb", cwd=shop.folder).stdout


@pytest.mark.parametrize(
    ("shell", "strict", "other_hook", "show"),
    [
        (
            "bash",
            "set -u -o noclobber",
            'other() { seen="$? ${PIPESTATUS[*]}"; }; PROMPT_COMMAND=other; trap \': "$_"\' DEBUG',
            'echo "got $? ${PIPESTATUS[*]} / $seen / $_"',
        ),
        (
            "zsh",
            "setopt no_unset no_clobber",
            'other() { seen="$? $pipestatus"; }; precmd_functions+=(other)',
            'echo "got $? $pipestatus / $seen / $_"',
        ),
        (
            "fish",
            "",
            'function other -e fish_postexec; set -g seen "$status $pipestatus"; end',
            'echo "got $status $pipestatus / $seen"',
        ),
    ],
)
def test_the_shell_and_other_hooks_see_just_what_they_saw_without_it(desk, shop, shell, strict, other_hook, show):
    program(shell)

    def screens(terminal):
        lines = ["true", "sh -c 'exit 3' | sh -c 'exit 7'", show, "sh -c 'exit 2' last-word", show]
        return [line for typed in lines for line in terminal.enter(typed).splitlines()[1:] if "<ready" not in line]

    with Terminal(shell, shop.folder, environment(desk.home)) as terminal:
        terminal.enter(strict)
        terminal.enter(other_hook)
        without = screens(terminal)
        terminal.install_hook()
        terminal.install_hook()
        assert screens(terminal) == without
        assert any("got 7 3 7 / 7 3 7" in line for line in without)
        terminal.enter("sh -c true")
        assert len(desk.wait_for(Run, where=lambda run: run.ok)) == 3


@pytest.mark.parametrize("control", ["ignoreboth", "ignoreboth:erasedups"])
def test_bash_s_aliases_and_shared_history_put_no_words_in_your_mouth(desk, shop, control):
    another_shell = 'echo "make elsewhere" >>"$HISTFILE"'
    with desk.terminal("bash", shop.folder) as terminal:
        terminal.enter(f"HISTCONTROL={control}; alias gp='git push' t='sh -c false'; set -u")
        for line in ["sh -c false a", " true a", "sh -c false a", "gp", "t b", "sh -c false a", " false"]:
            terminal.enter(line)
        terminal.enter(f"PROMPT_COMMAND='history -a; {another_shell}; history -n'; true")
        for line in [" false", "sh -c false c", " false", "sh -c true"]:
            terminal.enter(line)
        runs = desk.wait_for(Run, where=lambda run: run.ok)
    assert [run.command.removeprefix("sh -c ") for run in runs] == [*(f"false {n}" for n in "aabac"), "true"]


@every_shell
def test_a_hung_killed_or_absent_agent_costs_the_prompt_nothing_and_no_command_is_left_on_disk(desk, shop, shell):
    def is_quiet(line):
        return not any(text.strip() for text in terminal.enter(line).splitlines()[1:] if "<ready" not in text)

    with desk.terminal(shell, shop.folder) as terminal:
        desk.agent.process.send_signal(signal.SIGSTOP)
        for _ in range(90):  # more than a pipe would hold
            terminal.enter(f"true {'x' * 800}")
        desk.agent.kill()
        assert is_quiet("sh -c 'exit 1' swordfish")
        assert not any(typed in desk.everything_kept() for typed in (b"swordfish", b"xxxx"))
        desk.start().close()
        assert is_quiet("sh -c 'exit 1' swordfish")
        assert not (desk.home / "spool").exists()


@every_shell
def test_a_brief_is_shown_at_one_prompt_as_plain_text(tmp_path, shell):
    program(shell)
    (home := tmp_path / "it's a $HOME\\").mkdir()
    with Terminal(shell, tmp_path, environment(home)) as first, Terminal(shell, tmp_path, environment(home)) as second:
        first.install_hook()
        second.install_hook()
        leave_at_prompt(home, "brief", "Try first: $(touch ran) `touch ran` 100%s \\n")
        assert "Try first: $(touch ran) `touch ran` 100%s \\n" in first.enter("true")
        assert "Try first" not in first.enter("true") + second.enter("true")
    assert not (tmp_path / "ran").exists()


@every_shell
def test_a_nudge_never_follows_a_command_that_passed_but_a_call_to_stretch_may(home, shell):
    program(shell)
    with Terminal(shell, home, environment(home)) as terminal:
        terminal.install_hook()
        for name, shown_after in (("nudge", "false | cat"), ("nudge", ""), ("stretch", "true")):
            terminal.enter("true")
            leave_at_prompt(home, name, "Outside?")
            assert name == "stretch" or "Outside?" not in terminal.enter("true | cat")
            assert "Outside?" in terminal.enter(shown_after)


@every_shell
def test_a_script_that_reads_the_hook_is_left_alone(shell, home):
    done = subprocess.run([program(shell), "-c", f"{hook(shell, home)}\necho fine"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("fine\n", "")


def test_in_tmux_the_failure_s_text_comes_from_the_pane(desk, shop, home):
    (home / "rc").write_text(hook("bash", home) + "PS1='shop$ '; HISTFILE=\n")
    tmux = [program("tmux"), "-S", str(home / "tmux"), "-f", "/dev/null"]
    subprocess.run([*tmux, "new-session", "-d", "-c", shop.folder, f"bash --rcfile {home / 'rc'}"], check=True)
    try:
        until(lambda: b"shop$" in subprocess.run([*tmux, "capture-pane", "-p"], capture_output=True).stdout)
        for count, line in enumerate(["sh -c 'echo error: older; exit 1'", f"{sys.executable} -B -m unittest"], 1):
            subprocess.run([*tmux, "send-keys", line, "Enter"], check=True)
            run = desk.wait_for(Run, count)[-1]
    finally:
        subprocess.run([*tmux, "kill-server"], check=False)
    assert "AssertionError: 2 != 3" in run.output
    assert not any(other in run.output for other in ("older", "shop$"))


@pytest.mark.parametrize(
    ("pane", "output"),
    [
        ("$ make\nold\n$ make\nmake: *** Error 1\n$ \n\n", "make: *** Error 1"),
        ("~/a ❯ make        12:01\nbroken\n~/a ❯ ls\nfiles\n~/a ❯ ", "broken"),
        ("me$ cat notes\nprivate\nme$ m\nbroken\nme$", "broken"),
        (">cmake\nold\n>make\nbroken\n\n❌2 >", "broken\n"),
        ("something else entirely\n> ", ""),
    ],
)
def test_only_the_command_s_own_output_is_taken_from_a_pane(pane, output):
    assert after_command(pane, "make") == output


@given(st.lists(st.binary(max_size=8) | st.sampled_from([b"\x1e1", b"1 0", b"/", b" 5  ls"])))
def test_a_torn_record_is_dropped_and_the_next_one_is_read(fields):
    torn = b"\0".join(fields)
    parse(torn)
    assert parse(torn + b"\x1e1\0000 2\0001500\0\0\0/shop\0make\0").statuses == (0, 2)
