"""`duckwalk talk` on a virtual sound card: PulseAudio's null sinks, reached through ALSA as real hardware would be."""

import signal
import subprocess

import numpy as np
import pytest

from duckwalk.sound import HEARING_HZ
from duckwalk_appliance.listening.turns import hear_turns
from duckwalk_firmware.sound.files import write_file
from duckwalk_lab.demo.shop import Shop
from duckwalk_lab.program import command_line
from tests.support.sound_server import sound_server
from tests.support.world import duckwalk, printed, refusal, until


@pytest.fixture
def card():
    with sound_server() as settings:
        yield settings


def test_talk_holds_a_conversation_through_the_sound_card(card, engines, walker, tmp_path, home):
    shop = Shop(tmp_path / "shop")
    shop.run_tests(home)
    write_file(tmp_path / "line.wav", walker("I will print the total before the report runs."))
    room, screen = tmp_path / "room.raw", tmp_path / "screen"
    record = [
        "parec",
        "--device=room.monitor",
        "--format=float32le",
        "--rate=16000",
        "--channels=1",
        "--latency-msec=50",
    ]
    settings = card | {"DUCKWALK_MODELS": str(engines.folders.models)}

    def questions_heard():
        sound = np.fromfile(room, np.float32)
        loud = np.flatnonzero(np.abs(sound) > 0.02)
        return int((np.diff([*loud, len(sound)]) > 1.5 * HEARING_HZ).sum())

    with room.open("wb") as raw, screen.open("wb") as shown:
        recorder = subprocess.Popen(record, env=card, stdout=raw)
        command = command_line("talk", "--profile", "zero2")
        talk = subprocess.Popen(
            command, cwd=shop.folder, env=settings, stdin=subprocess.PIPE, stdout=shown, stderr=shown
        )
        try:
            until(lambda: questions_heard() == 1)
            subprocess.run(["paplay", "--device=mouth", tmp_path / "line.wav"], env=card, check=True)
            until(lambda: questions_heard() == 2)
            talk.communicate(b"\n", timeout=60)
        finally:
            talk.kill()
            recorder.terminate()
    assert talk.returncode == 0, screen.read_text()
    assert "Try first:" in screen.read_text()
    (walk,) = printed(duckwalk("brief", "--json"))
    assert "2 != 3" in walk["breadcrumb"]["error"]
    assert "total" in walk["next_step"]
    aloud = " ".join(turn.text for turn in hear_turns([np.fromfile(room, np.float32)], engines.hearing().transcribe))
    assert "print the total" in aloud.lower()


def test_a_talk_that_is_stopped_before_a_word_keeps_no_walk_and_ends_quietly(card, engines, tmp_path):
    command, screen = command_line("talk", "--profile", "laptop"), tmp_path / "screen"
    settings = card | {"DUCKWALK_MODELS": str(engines.folders.models)}
    with screen.open("wb") as shown:
        pipes = {"stdin": subprocess.PIPE, "stdout": shown, "stderr": shown}
        with subprocess.Popen(command, cwd=tmp_path, env=settings, **pipes) as talk:
            try:
                until(lambda: "move:" in screen.read_text())
                talk.send_signal(signal.SIGINT)
                assert talk.wait(60) == 0  # with its input still open, as a terminal's is
            finally:
                talk.kill()
    assert screen.read_text().endswith("no walk was kept. If you did speak, run: duckwalk doctor\n")
    assert "no walks yet" in refusal(duckwalk("brief"))
