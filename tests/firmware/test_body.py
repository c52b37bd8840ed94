import time
from contextlib import closing

import numpy as np
import pytest
import soundfile
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import BodyConfig
from duckwalk_firmware import cues
from duckwalk_firmware.body import real_body
from duckwalk_firmware.chips.bus import find_chip
from duckwalk_firmware.chips.drv2605 import Drv2605
from duckwalk_firmware.chips.gauges import Charge, Max17048, PiSugar3
from duckwalk_firmware.gestures import Gestures
from duckwalk_firmware.pins import Pins
from duckwalk_firmware.simulation.chip_models import Drv2605Model, Max17048Model, PiSugar3Model
from duckwalk_firmware.simulation.puppet import push
from duckwalk_firmware.sound.files import read_file
from tests.support.world import until


@pytest.fixture
def pins():
    pins = Pins(BodyConfig(), MockFactory())
    yield pins
    pins.close()


def test_a_hold_and_a_bouncing_press_are_one_gesture_each(pins):
    gestures = []
    pins.watch_button(gestures.append)
    pins.button.pin.drive_low()
    until(lambda: "held" in gestures)
    pins.button.pin.drive_high()
    time.sleep(0.1)
    push(pins, 0)
    push(pins, 0)
    until(lambda: len(gestures) == 4)
    assert gestures == ["touched", "held", "touched", "pressed"]


@given(st.lists(st.tuples(st.integers(0, 6), st.lists(st.sampled_from([0.001, 0.004]), max_size=2)), max_size=6))
def test_whatever_the_bounce_each_gesture_is_one_touch_and_one_meaning(made):
    gestures, now_s, seen = Gestures(), 0, []
    for presses, bounces in made:
        for down_s in [0.08] * presses or [3]:
            for is_down, length_s in ((True, down_s), (False, 0.15)):
                for bounce_s in bounces:
                    seen += gestures.edge(is_down, now_s) + gestures.edge(not is_down, now_s + bounce_s)
                    now_s += 2 * bounce_s
                seen += gestures.edge(is_down, now_s)
                now_s += length_s
        seen += gestures.settle(now_s := now_s + 0.3)
    meanings = ["held", "pressed", "pressed_twice", "pressed_thrice", "fumbled", "pressed_five_times", "fumbled"]
    assert seen == [gesture for presses, _ in made for gesture in ("touched", meanings[presses])]


def test_a_nudge_is_two_pulses_and_leaves_the_motor_off(pins):
    pins.buzzer.pin.clear_states()
    pins.show(cues.NUDGE)
    until(lambda: [change.state for change in pins.buzzer.pin.states] == [False, True, False, True, False])


def test_no_cue_puts_out_the_light_while_the_mic_is_open(pins):
    pins.show(cues.TROUBLE)
    pins.show_mic(True)
    pins.light.pin.clear_states()
    pins.show(cues.LOW_BATTERY)
    time.sleep(0.4)
    assert [change.state for change in pins.light.pin.states] == [True]


def test_no_two_cues_sound_or_feel_alike():
    for part in ("notes_hz", "buzz"):
        used = [getattr(cue, part) for cue in cues.CUES if getattr(cue, part)]
        assert len(set(used)) == len(used)


def test_a_haptic_driver_takes_over_from_the_pin_and_may_come_loose():
    chip = Drv2605Model()
    with closing(Pins(BodyConfig(), MockFactory(), Drv2605(chip))) as pins:
        for cue in (cues.TROUBLE, cues.NUDGE, cues.TOUCH):
            pins.show(cue)
        chip.answers = False
        pins.show(cues.NUDGE)
        assert not any(change.state for change in pins.buzzer.pin.states)
    assert chip.played == [[1, 0.08, 1, 0.08, 1, 0.08, 1], [14, 0.15, 14], [1]]


@pytest.mark.parametrize(("driver", "model"), [(PiSugar3, PiSugar3Model), (Max17048, Max17048Model)])
def test_a_gauge_tells_the_charge_and_is_not_taken_for_another_chip(driver, model):
    chip = model()
    with pytest.raises(OSError, match="is not a"):
        driver(chip)
    for percent, charging, read in ((41.4, False, 41), (103, True, 100)):
        chip.set(percent, charging)
        assert driver(chip).read() == Charge(read, charging)


def test_a_pin_that_another_duck_has_gets_a_clear_error(monkeypatch):
    def busy(*_, **__):
        raise Exception("GPIO busy")  # as lgpio does

    monkeypatch.setattr(Device, "pin_factory", MockFactory())
    monkeypatch.setattr(Device.pin_factory, "pin", busy)
    with pytest.raises(DuckWalkError, match=r"GPIO busy.*stop any other duck"):
        real_body(BodyConfig(i2c_bus=9999))


def test_with_no_bus_every_chip_is_absent():
    assert find_chip(9999, PiSugar3) is None


@pytest.mark.parametrize(
    ("rate_hz", "channels", "subtype"), [(8000, 1, "PCM_U8"), (44100, 2, "PCM_24"), (48000, 2, "FLOAT")]
)
def test_a_file_in_any_format_is_heard_at_the_same_pitch(tmp_path, rate_hz, channels, subtype):
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(2 * rate_hz) / rate_hz)
    soundfile.write(tmp_path / "a.wav", np.tile(tone[:, None], channels), rate_hz, subtype)
    sound = read_file(tmp_path / "a.wav")
    assert (sound.duration_s, np.abs(np.fft.rfft(sound.samples)).argmax()) == (2, 880)
