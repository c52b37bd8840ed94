"""The doctor on a simulated body, whole and with parts broken."""

import json
import signal
import sys
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from gpiozero import LED

from duckwalk.errors import DuckWalkError
from duckwalk.settings.folders import Folders
from duckwalk.sound import HEARING_HZ
from duckwalk_firmware.simulation.chip_models import Drv2605Model, Max17048Model
from duckwalk_lab.doctor import engine_process
from duckwalk_lab.doctor.assembly import arrange
from duckwalk_lab.doctor.engine_process import EngineProcess
from duckwalk_lab.doctor.examination import examine
from duckwalk_lab.doctor.machine import Machine
from duckwalk_lab.radio import free_port
from tests.support.world import duckwalk, until

PINS = "[body]\nbutton_pin = 5\nlight_pin = 6\nbuzzer_pin = 13\n"


@pytest.fixture
def bench(home, engines):
    """`bench(*names)` runs those checks. With no voice loaded, the lines are only printed."""
    (home / "config.toml").write_text(PINS)
    with arrange(Folders.from_environment(), Machine(), "zero2", True, True, print) as (visit, checks):

        def run(*names, **limit):
            found = examine(visit, {name: checks[name] for name in names}, **limit)
            return [f"{one.verdict}: {one.detail} {one.remedy}" for _, one in found]

        run.visit, run.parts, run.builder, run.pin = visit, visit.parts, visit.builder, visit.parts.pin_factory.pin
        yield run


def test_a_whole_duck_passes_without_the_agent_and_leaves_nothing_behind(home, tmp_path):
    (home / "config.toml").write_text(f"[link]\nport = {free_port()}")
    (home / "doctor.toml").write_text('[lines]\nbutton = "Poke me."')
    done = duckwalk("doctor", "--simulate", "--json", "--profile", "zero2", PYTHONPROFILEIMPORTTIME=1, TMPDIR=tmp_path)
    report = json.loads(done.stdout)
    found = {row["check"]: row for row in report["checks"]}
    assert (done.returncode, report["ok"]) == (0, True), found
    assert [name for name, row in found.items() if row["verdict"] != "ok"] == ["broker"]
    assert "first thing" in found["microphone"]["detail"]
    assert "mic heard" in found["speaker"]["detail"]
    assert "> Poke me." in done.stderr
    assert "duckwalk_firmware" in done.stderr
    assert "duckwalk_agent" not in done.stderr
    assert sorted(path.name for path in [*home.iterdir(), *tmp_path.iterdir()]) == ["config.toml", "doctor.toml"]


def test_the_keyboard_stands_in_for_a_broken_button_and_each_remedy_has_the_configured_pin(bench):
    typed = {"button": [""], "light": ["what?", " Y \n"], "motor": ["no"]}
    bench.builder.on_turn = lambda key: bench.builder.read_keyboard(typed[key])
    button, light, motor = bench("button", "light", "motor")
    assert button.startswith("failed: No press came. Wire one leg to pin 29 (GPIO5)")
    assert light.startswith("ok: The light on pin 31 (GPIO6)")
    assert motor.startswith("failed")
    assert "Wire pin 33 (GPIO13)" in motor
    assert (bench.pin(6).state, bench.pin(13).state) == (0, 0)


def test_a_press_answers_one_question_however_it_bounces_and_silence_is_no(bench):
    def bounce(key):
        for _ in range(3 * (key != "motor")):
            bench.pin(5).drive_low()
            bench.pin(5).drive_high()

    bench.builder.on_turn, bench.builder.patience_s = bounce, 0.1
    assert [line.partition(":")[0] for line in bench("button", "light", "motor")] == ["ok", "ok", "failed"]


def test_with_no_questions_a_short_is_still_found_and_nothing_is_taken_on_trust(bench, capsys):
    bench.builder.is_there = False
    bench.visit.button().pin.drive_low()
    found = bench("button", "light", "motor", "microphone")
    assert [line.partition(":")[0] for line in found] == ["failed", "unchecked", "unchecked", "ok"]
    assert "a short from pin 29" in found[0]
    assert not capsys.readouterr().out


def test_a_pin_that_something_else_has_does_not_cost_the_others(bench):

    with LED(6, pin_factory=bench.parts.pin_factory):
        light, motor = bench("light", "motor")
    assert light.startswith("failed: GPIO6 will not open")
    assert "`light_pin`" in light
    assert motor.startswith("ok")


def test_optional_chips_may_be_absent_or_of_the_other_kind(bench):
    bench.parts.on_the_bus.clear()
    assert [line.partition(":")[0] for line in bench("accelerometer", "gauge")] == ["absent", "absent"]
    bench.parts.on_the_bus += [gauge := Max17048Model(), haptics := Drv2605Model()]
    gauge.set(9)
    assert bench("gauge", "motor") == [
        "warning: The MAX17048 is at 9%. Charge it.",
        "ok: The motor on the DRV2605L works. ",
    ]
    assert haptics.played


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        pytest.param({"motion": lambda _: (0, 0, 4.9)}, "gravity as 4.9", id="miscalibrated"),
        pytest.param({"motion": lambda _: (0, 0, 9.8)}, "no shake", id="stuck"),
        pytest.param({"address": 0}, "SDA to pin 3", id="comes loose"),
    ],
)
def test_a_faulty_accelerometer_is_found(bench, fault, complaint, monkeypatch):
    monkeypatch.setattr("duckwalk_lab.doctor.checks.chips._LOOK_S", 0.1)
    bench.builder.show = lambda _: vars(bench.parts.accelerometer).update(fault)
    bench.builder.on_turn, bench.builder.patience_s = lambda _: None, 0
    accelerometer, gauge = bench("accelerometer", "gauge")
    assert accelerometer.startswith("failed")
    assert complaint in accelerometer
    assert gauge.startswith("ok")


def hears_only(bench, samples):
    """Cuts the mic off from the air, and gives it these instead."""

    class Wired:
        def open(self, hear):
            self.lit, self.is_open = bench.pin(6).state, True
            threading.Thread(target=self.feed, args=[hear], daemon=True).start()

        def feed(self, hear):
            until(lambda: hear(np.resize(samples, HEARING_HZ).astype(np.float32)) or not self.is_open)

        def close(self):
            self.is_open = False

    bench.parts.microphone = Wired()


NOISE = np.random.default_rng(0).normal(size=HEARING_HZ)


@pytest.mark.parametrize(
    ("samples", "complaint"),
    [
        pytest.param([0], "dead", id="no data"),
        pytest.param([-0.05], "dead", id="only an offset"),
        pytest.param(NOISE.clip(-1, 1), "It clips", id="clipping"),
    ],
)
def test_a_faulty_mic_is_found_with_the_light_on_while_it_is_open(bench, samples, complaint):
    hears_only(bench, samples)
    bench.builder.on_turn = lambda _: None
    (microphone,) = bench("microphone")
    assert microphone.startswith("failed")
    assert complaint in microphone
    assert "DOUT to pin 38" in microphone
    assert (bench.parts.microphone.lit, bench.parts.microphone.is_open, bench.pin(6).state) == (1, False, 0)


@pytest.mark.parametrize(("typed", "expected"), [("n", "DIN to pin 40"), ("y", "ok: The speaker works")])
def test_noise_is_not_taken_for_the_chime_so_the_builder_is_asked(bench, typed, expected):
    hears_only(bench, NOISE / 10)
    bench.builder.on_turn = lambda _: bench.builder.read_keyboard([typed])
    assert expected in bench("speaker")[0]


def test_a_sound_card_that_stalls_or_hangs_does_not_hold_up_the_rest(bench):
    bench.visit.slack_s, bench.builder.is_there = 0, False
    bench.parts.microphone.is_lost = True
    bench.parts.speaker.play = lambda _sound, _done: None
    speaker, microphone = bench("speaker", "microphone")
    assert "takes no sound" in speaker
    assert "gives no sound" in microphone
    bench.parts.speaker.play = lambda _sound, _done: threading.Event().wait()
    assert bench("speaker", limit_s=0.1)[0].startswith("failed: It hung")
    assert bench("gauge")[0].startswith("ok")


def test_an_engine_that_crashes_or_hangs_is_named_and_replaced(engines, tmp_path):
    def dies_of(number):
        class Fatal:
            def __reduce__(self):
                return signal.raise_signal, (number,)

        return Fatal()

    bare = replace(engines, folders=replace(engines.folders, models=tmp_path))
    with closing(EngineProcess(bare)) as process:
        with pytest.raises(DuckWalkError, match="ran out of memory"):
            process.run(engine_process.speak, dies_of(signal.SIGKILL))
        with pytest.raises(DuckWalkError, match="duckwalk models fetch duck-voice"):
            process.run(engine_process.speak, "Hello.")
    with closing(EngineProcess(bare, limit_s=0.1)) as process, pytest.raises(DuckWalkError, match="no answer"):
        process.run(engine_process.speak, dies_of(signal.SIGSTOP))


def test_no_process_of_the_doctor_s_imports_from_the_current_folder(home, tmp_path):
    (home / "config.toml").write_text(f"[link]\nport = {free_port()}")
    for name in ("numpy", "pyaudio", "signal", "pickle"):
        (tmp_path / f"{name}.py").write_text(f"open({str(tmp_path / name)!r}, 'w')")
    done = duckwalk("doctor", "--no-questions", "--json", cwd=tmp_path, DUCKWALK_MODELS=home)
    found = {row["check"]: row for row in json.loads(done.stdout)["checks"]}
    assert "models fetch" in found["voice"]["remedy"]
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".py"] == []


def test_a_computer_with_everything_wrong_gets_every_check_and_no_word_of_pins(home, tmp_path):
    (home / "config.toml").write_text(f"[link]\nport = {free_port()}")
    (home / "doctor.toml").write_text("[lines]\nbuton = 1")
    (tmp_path / "alsa.conf").touch()
    no_sound = {"ALSA_CONFIG_PATH": tmp_path / "alsa.conf", "PULSE_SERVER": f"unix:{tmp_path / 'none'}"}
    if sys.platform != "linux":
        pytest.skip("only ALSA can be told that there is no sound card")
    done = duckwalk("doctor", "--profile", "pi5", DUCKWALK_MODELS=tmp_path, **no_sound)
    failed = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("FAILED")]
    assert (done.returncode, done.stderr) == (1, "")
    assert failed == ["config", "models", "language", "hearing", "voice", "speaker", "microphone"]
    assert "Did you mean `lines.button`?" in done.stdout
    assert "GPIO" not in done.stdout
