"""A whole duck, worked by its button, its battery and your voice."""

import numpy as np
import pytest

from duckwalk_firmware.sound.files import read_file
from duckwalk_lab.rig import Rig
from tests.support.desk import get_stuck
from tests.support.world import duckwalk, printed, until


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path, {"mind": {"profile": "zero2"}}) as running:
        yield running


def answer_to(duck, action):
    duck.tell(action)
    return duck.wait_for("says").content["text"]


def test_at_the_desk_it_tells_its_state_puts_a_nudge_off_and_turns_off(rig):
    def status():
        return printed(duckwalk("status", "--json", DUCKWALK_HOME=rig.laptop_home))[0]

    duck = rig.start_duck()
    duck.wait_for("ready")
    assert answer_to(duck, "press 2") == "My battery is at 100 percent. I can't reach your laptop."
    agent = rig.start_agent()
    until(lambda: status()["duck_online"])
    get_stuck(rig.laptop_home, rig.folder)
    duck.wait_for("buzzed")
    duck.tell("press 2")
    agent.wait_for("later")
    assert status()["nudges"].startswith("snoozed")
    assert "I can reach" in answer_to(duck, "press 2")
    assert "turn me off" in answer_to(duck, "press 3")
    assert answer_to(duck, "press") == "Goodbye."
    assert duck.process.wait(60) == 0


def test_on_a_walk_it_repeats_itself_gets_quieter_and_saves_the_walk_before_the_battery_dies(rig, walker):
    def peak():
        sound = read_file(rig.folder / duck.wait_for("played").content["file"])
        duck.wait_for("attentive")
        return np.abs(sound.samples).max()

    duck = rig.start_duck()
    duck.wait_for("ready")
    duck.tell("hold")
    question = duck.wait_for("turn").content["reply"]
    duck.wait_for("attentive")
    assert answer_to(duck, "press 2") == question
    loud = peak()
    rig.say(duck, walker("Could you turn the volume down, please?"))
    assert duck.wait_for("says").content["text"] == f"Like this? {question}"
    assert peak() == pytest.approx(0.56 * loud, rel=0.1)
    rig.say(duck, walker("I will print the total before the report runs."))
    duck.wait_for("turn")
    duck.tell("battery 3")
    assert "total" in duck.wait_for("filed").content["draft"]["next_step"]
    duck.wait_for("off")
    assert "flat" in [report for report in duck.seen if report.event == "says"][-1].content["text"]
    duck.process.wait(60)

    agent, _ = rig.start_agent(), rig.start_duck()
    assert not any("volume" in turn["heard"] for turn in agent.wait_for("brief").content["turns"])
