import numpy as np
import pytest
import soundfile
from gpiozero.pins.mock import MockFactory

from duckwalk.settings.config import BodyConfig
from duckwalk_firmware.gait import Gait
from duckwalk_firmware.lis3dh import Lis3dh
from duckwalk_firmware.pins import NUDGE, Pins
from duckwalk_firmware.simulation.lis3dh_model import Lis3dhModel, sitting, walking
from duckwalk_firmware.simulation.puppet import push
from duckwalk_firmware.sound_files import read_file
from tests.support.world import shared, until


@pytest.fixture
def pins():
    pins = Pins(BodyConfig(), MockFactory())
    yield pins
    pins.close()


def test_a_press_and_a_hold_are_one_gesture_each(pins):
    gestures = []
    pins.watch_button(lambda: gestures.append("press"), lambda: gestures.append("hold"))
    push(pins, 0)
    pins.button.pin.drive_low()
    until(lambda: "hold" in gestures)
    pins.button.pin.drive_high()
    push(pins, 0)
    assert gestures == ["press", "hold", "press"]


def test_a_nudge_is_two_pulses_and_leaves_the_motor_off(pins):
    pins.buzzer.pin.clear_states()
    pins.buzz(NUDGE)
    until(lambda: [change.state for change in pins.buzzer.pin.states] == [False, True, False, True, False])


class Worn:
    """The real driver on the register model, with the clock in the test's hands."""

    def __init__(self, motion):
        self.now_s = 0
        chip = Lis3dhModel(lambda: self.now_s)
        chip.motion = motion
        self.driver = Lis3dh(chip)
        self.driver.start()

    def after(self, seconds):
        self.now_s += seconds
        return self.driver.read()

    def first_walking_s(self, duration_s):
        gait = Gait()
        return next((self.now_s for _ in range(int(duration_s)) if gait.is_walking(self.after(1))), None)


def test_the_driver_reads_metres_per_second_squared_at_its_rate():
    worn = Worn(lambda _: (-30, 0.5, 9.81))
    assert worn.after(1.01) == [pytest.approx((-30, 0.5, 9.81), abs=0.02)] * 25
    assert len(worn.after(10)) == 32
    worn.driver.stop()
    assert worn.after(1) == []


def test_walking_opens_the_gate_and_sitting_or_a_jolt_does_not():
    assert Worn(walking).first_walking_s(20) <= 5
    assert Worn(sitting).first_walking_s(20) is None
    assert Worn(lambda t: walking(t) if 5 < t < 7 else sitting(t)).first_walking_s(20) is None


def recorded(path):
    times, *axes = np.loadtxt(path, delimiter=",", skiprows=1).T.copy()
    return Worn(lambda t: [np.interp(t, times, axis) for axis in axes]).first_walking_s(times[-1])


def test_every_recorded_walk_opens_the_gate():
    assert max(recorded(path) or 999 for path in shared("accel-walks").glob("*.csv.gz")) <= 20


def test_an_hour_of_recorded_desk_work_does_not():
    assert recorded(next(shared("accel-still").glob("desk_work*"))) is None


@pytest.mark.parametrize(
    ("rate_hz", "channels", "subtype"), [(8000, 1, "PCM_U8"), (44100, 2, "PCM_24"), (48000, 2, "FLOAT")]
)
def test_a_file_in_any_format_is_heard_at_the_same_pitch(tmp_path, rate_hz, channels, subtype):
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(2 * rate_hz) / rate_hz)
    soundfile.write(tmp_path / "a.wav", np.tile(tone[:, None], channels), rate_hz, subtype)
    sound = read_file(tmp_path / "a.wav")
    assert (sound.duration_s, np.abs(np.fft.rfft(sound.samples)).argmax()) == (2, 880)
