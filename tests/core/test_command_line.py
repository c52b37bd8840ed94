import json
import socket
import subprocess
import sys
from importlib.metadata import distribution

import pytest

from duckwalk.cli import main, missing_extra
from tests.support.world import duckwalk, printed, refusal

COMMANDS = [
    [*entry.group.split(".")[2:], entry.name]
    for entry in distribution("duckwalk").entry_points
    if entry.group.startswith("duckwalk.commands")
]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_every_command_has_help_with_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--help"])
    assert f"duckwalk {' '.join(command)}" in capsys.readouterr().out.partition("example:")[2]


@pytest.mark.parametrize(("words", "told"), [([], "commands:"), (["help", "talk"], "Enter is the button")])
def test_a_newcomer_s_first_tries_get_help_that_fits_the_terminal(words, told):
    shown = duckwalk(*words, COLUMNS=80).stdout
    assert (told in " ".join(shown.split()), max(map(len, shown.splitlines())) <= 80) == (True, True)


def test_help_imports_no_dependency():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "duckwalk", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "msgspec", "paho", "llama_cpp", "onnxruntime", "gpiozero", "watchfiles", "sqlite3"}


def test_a_missing_extra_is_named():
    assert '".[agent]"' in missing_extra(ModuleNotFoundError(name="watchfiles.broker"))


@pytest.mark.parametrize("command", [["try", "reply"], ["try", "brief"], ["duck", "--simulate"]], ids=" ".join)
def test_a_missing_model_gets_one_line(command, tmp_path):
    assert "duckwalk models fetch" in refusal(duckwalk(*command, DUCKWALK_MODELS=tmp_path / "none"))


@pytest.mark.parametrize("command", ["agent", "duck", "talk", "demo"])
def test_a_broken_config_gets_one_line(command, home):
    (home / "config.toml").write_text("[link\n")
    assert "config.toml is not valid TOML" in refusal(duckwalk(command))


def test_a_missing_mic_gets_one_line(home):
    (home / "config.toml").write_text('[body]\nmicrophone = "no such thing"')
    assert "No microphone" in refusal(duckwalk("talk"))


def test_a_computer_with_no_pins_is_pointed_to_talk():
    assert "duckwalk talk" in refusal(duckwalk("duck", GPIOZERO_PIN_FACTORY="none-such"))


def test_a_busy_port_gets_one_line(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        (home / "config.toml").write_text(f"[link]\nport = {taken.getsockname()[1]}")
        assert f"port {taken.getsockname()[1]}: address already in use" in refusal(duckwalk("agent"))


@pytest.mark.parametrize("command", [["try", "hear"], ["demo", "--audio"]], ids=" ".join)
@pytest.mark.parametrize("content", [None, b"", b"RIFF not really"])
def test_an_unreadable_sound_file_gets_one_line(command, content, tmp_path):
    if content is not None:
        (tmp_path / "a.wav").write_bytes(content)
    assert "a.wav as sound" in refusal(duckwalk(*command, tmp_path / "a.wav"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_are_read_as_people_save_them(encoding):
    saved = '{"text": "é PASSWORD=x1"}\r\n\r\n{"Text": "plain", "more": 1}'.encode(encoding)
    assert printed(duckwalk("try", "redact", stdin=saved)) == [{"text": "é PASSWORD=[redacted]"}, {"text": "plain"}]


@pytest.mark.parametrize("bad", ["{", "[1]", '{"text": 3}', "[" * 100_000, "x" * 4_000_001], ids=lambda bad: bad[:9])
def test_a_bad_line_is_named_and_the_answers_before_it_are_kept(bad):
    done = duckwalk("try", "redact", stdin=f'{{"text": "a"}}\n{bad}\n'.encode())
    assert "ine 2" in refusal(done)
    assert json.loads(done.stdout) == {"text": "a"}
