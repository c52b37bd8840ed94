"""A walker who does not do as expected. What breaks by itself is in the drills."""

from duckwalk_lab.rig import Rig

PLAN = "I will print the total before the report runs."


def test_the_duck_waits_for_steps_keeps_the_words_said_as_the_button_goes_and_offers_to_wrap_up(tmp_path, walker):
    with Rig(tmp_path, {"mind": {"profile": "zero2"}, "walk": {"wrap_up_min": 0.01}}) as rig:
        duck = rig.start_duck()
        duck.wait_for("ready")
        duck.tell("press")
        assert duck.look_for("thinking", "played", timeout_s=5) is None
        duck.tell("walk")
        assert "wrap up" in duck.wait_for("says").content["text"]
        duck.wait_for("attentive")
        rig.say(duck, walker(PLAN))
        duck.wait_for("said")
        duck.tell("press")
        assert "total" in duck.wait_for("filed").content["draft"]["next_step"]
