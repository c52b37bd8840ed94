import subprocess
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pyaudio
import pytest
import soundfile

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import BodyConfig
from duckwalk.sound import HEARING_HZ, VOICE_HZ, Sound
from duckwalk_firmware.sound.card import open_sound_card
from duckwalk_firmware.sound.port_audio import Device, LiveChannel
from duckwalk_firmware.sound.speaker import Speaker
from tests.support.sound_server import sound_server
from tests.support.world import until


def tone(hz, rate_hz, seconds=1):
    return (0.5 * np.sin(2 * np.pi * hz * np.arange(seconds * rate_hz) / rate_hz)).astype(np.float32)


def use(server, monkeypatch):
    for name in ("HOME", "XDG_RUNTIME_DIR", "PULSE_SERVER", "PULSE_SOURCE", "PULSE_SINK", "DBUS_SESSION_BUS_ADDRESS"):
        monkeypatch.setenv(name, server[name])


def test_a_sound_made_in_parts_plays_without_a_seam_and_is_done_only_once_finished_and_drained():
    speaker, done, whole = Speaker(48_000), [], tone(440, VOICE_HZ)
    speaker.drain_s = 0.1
    for part in np.array_split(whole, 7):
        speaker.add(Sound(part, VOICE_HZ))
    speaker.finish(lambda: done.append(True))
    played = np.concatenate([speaker.draw(4800) for _ in range(11)])
    assert np.abs(played[500:47_000] - tone(440, 48_000)[500:47_000]).max() < 0.01
    assert not done
    assert (speaker.draw(4800), done) == (None, [True])


def test_a_hushed_sound_stops_at_once_and_is_never_done():
    speaker, done = Speaker(VOICE_HZ), []
    speaker.play(Sound(tone(440, VOICE_HZ), VOICE_HZ), lambda: done.append(True))
    speaker.draw(100)
    speaker.hush()
    assert (speaker.draw(100), done) == (None, [])


@pytest.mark.parametrize("channel", [0, 1])
def test_an_i2s_mic_is_heard_at_its_own_level_on_whichever_channel_it_drives(channel):
    frames = np.full((4800, 2), -(2**26), np.int32)
    frames[:, channel] = tone(500, 48_000)[:4800] * 2**31
    heard = LiveChannel(2)(Device("microphone", 0, 48_000, 2, pyaudio.paInt32, True).decode(frames.tobytes()))
    assert heard == pytest.approx(tone(500, 48_000)[:4800], abs=1e-5)


def test_a_mic_that_is_pulled_out_is_missed_then_found_again_by_name(monkeypatch, tmp_path):
    socket = tmp_path / "s"

    def hears_a_tone(server):
        socket.unlink(missing_ok=True)
        socket.symlink_to(server["PULSE_SERVER"].removeprefix("unix:"))
        soundfile.write(tmp_path / "tone.wav", tone(500, 48_000, 30), 48_000)
        player = subprocess.Popen(["paplay", "--device=mouth", tmp_path / "tone.wav"], env=server)
        try:
            blocks.clear()
            until(lambda: len(blocks) > 60 and np.abs(np.concatenate(blocks[-40:-38])).max(initial=0) > 0.1, 30)
        finally:
            player.kill()
            player.wait()
        return abs(np.abs(np.fft.rfft(np.concatenate(blocks)[-HEARING_HZ:])).argmax() - 500) < 3

    with sound_server() as built_in:
        with (Path(built_in["HOME"]) / ".asoundrc").open("a") as devices:
            devices.write(f'pcm.usb_lapel {{ type pulse server "unix:{socket}" }}\n')
        use(built_in, monkeypatch)
        config, blocks, done = BodyConfig(microphone="USB_Lapel", speaker=("headset", "default")), [], threading.Event()
        with pytest.raises(DuckWalkError, match="No microphone is named 'USB_Lapel'"):
            open_sound_card(config)
        microphone, speaker = open_sound_card(config, patient=True)
        with closing(speaker):
            microphone.open(blocks.append)
            assert (microphone.is_lost, speaker.is_lost) == (True, False)
            for _ in range(2):
                with sound_server() as plugged_in:
                    assert hears_a_tone(plugged_in)
                    assert not microphone.is_lost
                until(lambda: microphone.is_lost, 30)
            speaker.play(Sound(tone(440, VOICE_HZ)[:2000], VOICE_HZ), done.set)
            assert done.wait(30)


def test_a_headset_that_has_just_been_paired_takes_over_with_no_restart(monkeypatch):
    def is_played_on(server):
        return bool(subprocess.check_output(["pactl", "list", "short", "sink-inputs"], env=server))

    with sound_server() as built_in, sound_server() as headset:
        with (Path(built_in["HOME"]) / ".asoundrc").open("a") as devices:
            devices.write(f'pcm.headset {{ type pulse server "{headset["PULSE_SERVER"]}" }}\n')
        use(built_in, monkeypatch)
        with closing(open_sound_card(BodyConfig())[1]) as speaker:
            assert not is_played_on(headset)
            speaker.prefer("headset")
            until(lambda: is_played_on(headset) and not is_played_on(built_in), 30)
