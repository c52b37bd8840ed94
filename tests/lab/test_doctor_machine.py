"""The doctor's checks of the Pi's set-up, on a folder laid out like a Pi's root, and of the broker."""

import os

import pytest

from duckwalk.settings.folders import Folders
from duckwalk_lab.doctor.assembly import arrange
from duckwalk_lab.doctor.examination import examine
from duckwalk_lab.doctor.machine import Machine
from duckwalk_lab.radio import free_port
from duckwalk_models.cache import ModelCache
from duckwalk_models.catalogue import find_model
from tests.support.world import program, server

PI = {
    "proc/device-tree/model": "Raspberry Pi Zero 2 W Rev 1.0\0",
    "proc/meminfo": "MemTotal:  426000 kB\nMemAvailable:  320000 kB\n",
    "proc/asound/cards": " 0 [sndrpigooglevoi]: RPi-simple - snd_rpi_googlevoicehat_soundcar\n",
    "proc/sys/kernel/osrelease": "6.12.47+rpt-rpi-v8\n",
    "proc/7/cmdline": "python\0-m\0duckwalk\0duck\0--simulate\0",
    "boot/firmware/config.txt": "#dtoverlay=googlevoicehat-soundcard\n",
    "dev/i2c-1": "",
    "home/config.toml": "",
    "vcgencmd": "throttled=0x0\n",
    "busctl": 's "yes"\n',
    "groups": "audio gpio i2c",
    "env": "wifi:connected:Home: 2\nloopback:connected (externally):lo\n",
}
RUNNING = {
    "proc/512/cmdline": "/opt/venv/bin/python\0/opt/venv/bin/duckwalk\0duck\0",
    "proc/512/cgroup": "0::/system.slice/duckwalk.service\n",
}
NO_CARD = {"proc/asound/cards": " 0 [vc4hdmi]: vc4-hdmi\n"}
SETUP = ("config", "space", "memory", "service", "groups", "overlays", "power off", "supply", "wifi", "store", "outbox")


@pytest.fixture
def doctor(tmp_path):
    """Runs the named checks on a Pi with those changes. A command's output is among the files."""

    def run(changes, *names):
        files = PI | changes
        for name, text in files.items():
            if text is not None:
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_text(text)
        machine = Machine(tmp_path, lambda command: files[command[0]], frozenset(files["groups"].split()), "duckwalk")
        folders = Folders(tmp_path / "home", tmp_path / "home/state", tmp_path / "models")
        with arrange(
            folders, machine, None if "profile" in files["home/config.toml"] else "zero2", False, False, print
        ) as (visit, checks):
            found = examine(visit, {name: checks[name] for name in names})
            return {name: f"{one.verdict}: {one.detail} {one.remedy}" for name, one in found}

    return run


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param({}, id="I2S"),
        pytest.param(
            {"proc/asound/cards": " 1 [Device]: USB-Audio", "home/config.toml": "body.light_pin = 16"}, id="USB"
        ),
        pytest.param(NO_CARD | {"home/config.toml": 'body.microphone = ["headset"]'}, id="headset"),
    ],
)
def test_a_pi_that_is_set_up_passes(doctor, changes):
    assert [line for line in doctor(changes, *SETUP).values() if not line.startswith("ok")] == []


@pytest.mark.parametrize(
    ("changes", "name", "verdict", "words"),
    [
        ({"home/config.toml": "[body]\nbuton_pin = 4"}, "config", "failed", "`body.button_pin`"),
        ({"home/keys.json": "{"}, "config", "failed", "keys.json is damaged"),
        ({"home/state": "a file"}, "space", "failed", "cannot be saved"),
        ({"home/config.toml": 'mind.profile = "pi5"'}, "memory", "failed", '"zero2"'),
        ({"proc/meminfo": "MemTotal: 426000 kB\nMemAvailable: 102400 kB"}, "memory", "warning", "Only 100"),
        (RUNNING, "service", "failed", "sudo systemctl stop duckwalk`"),
        ({"groups": "audio"}, "groups", "failed", "usermod -aG gpio,i2c duckwalk"),
        (NO_CARD | {"home/config.toml": 'body.speaker = "googlevoicehat"'}, "overlays", "failed", "Add dtoverlay="),
        (NO_CARD | {"boot/firmware/config.txt": "dtoverlay=googlevoicehat-soundcard"}, "overlays", "failed", "Restart"),
        ({"home/config.toml": "body.light_pin = 16"}, "overlays", "failed", "taken by amplifier SD"),
        ({"dev/i2c-1": None}, "overlays", "warning", "do_i2c"),
        ({"proc/sys/kernel/osrelease": "6.1.21-v8+"}, "overlays", "warning", "mute the speaker"),
        ({"env": "wifi:disconnected:\nwifi-p2p:disconnected:"}, "wifi", "warning", "2.4 GHz"),
        ({"env": "wifi:unavailable:"}, "wifi", "failed", "nmcli radio wifi on"),
        ({"env": ""}, "wifi", "warning", "enable --now NetworkManager"),
        ({"busctl": 's "challenge"'}, "power off", "failed", "polkit"),
        ({"vcgencmd": "throttled=0x50000"}, "supply", "failed", "Charge the cell"),
        ({"vcgencmd": "throttled=0x80008"}, "supply", "warning", "vents"),
        ({"vcgencmd": ""}, "supply", "unchecked", "sudo vcgencmd"),
        (
            {"vcgencmd": "", "sys/class/hwmon/h1/name": "rpi_volt\n", "sys/class/hwmon/h1/in0_lcrit_alarm": "1\n"},
            *("supply", "failed", "sagging"),
        ),
    ],
)
def test_each_fault_is_found_by_its_own_check_alone_and_has_a_remedy(doctor, changes, name, verdict, words):
    found = {check: line for check, line in doctor(changes, *SETUP).items() if not line.startswith("ok")}
    assert list(found) == [name]
    assert found[name].startswith(verdict)
    assert words in found[name]


def test_the_parts_of_a_running_duck_are_left_alone(doctor):
    assert set(doctor(RUNNING, "language", "speaker", "button").values()) == {"unchecked: The running duck has it. "}


def test_a_model_that_has_rotted_unseen_is_found_by_its_hash(doctor, tmp_path):
    model, cache = find_model("duck-voice"), ModelCache(tmp_path / "models")
    cache.folder.mkdir()
    for name in model.files:
        (cache.folder / name).write_text("weights")
    cache.write_receipt(model)
    assert "duck-voice" not in doctor({}, "models")["models"]
    before = (path := cache.folder / model.files[0]).stat()
    path.write_text("weighty")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "duck-voice is damaged" in doctor({}, "models")["models"]


def test_the_broker_is_told_apart_from_none_and_from_one_that_refuses(doctor, tmp_path):
    def verdict(setting):
        return doctor({"home/config.toml": f"link.{setting}"}, "broker")["broker"]

    port, guarded = free_port(), free_port()
    assert verdict(f"port = {port}").startswith("warning: None is set")
    assert verdict(f'broker = "127.0.0.1:{port}"').startswith("failed: Cannot reach")
    listeners = (
        f"listener {guarded} 127.0.0.1\nallow_anonymous false\nlistener {port} 127.0.0.1\nallow_anonymous true\n"
    )
    (tmp_path / "broker.conf").write_text(f"per_listener_settings true\n{listeners}")
    with server([program("mosquitto"), "-c", tmp_path / "broker.conf"], port):
        assert verdict(f'broker = "127.0.0.1:{port}"').startswith("ok")
        assert "`username`" in verdict(f'broker = "127.0.0.1:{guarded}"')
