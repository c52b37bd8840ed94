import soundfile

from duckwalk_firmware.sound.files import write_file
from tests.support.world import duckwalk, printed


def test_the_demo_tells_one_whole_walk(tmp_path):
    done = duckwalk("demo", "--mute", "--profile", "zero2", "--save", tmp_path / "sound")
    assert (done.returncode, done.stderr) == (0, "")
    story = " ".join(done.stdout.split())
    beats = [
        "FAILED",
        "Breadcrumb:",
        "[redacted]",
        "(buzzes)",
        "Out of range",
        "walking",
        "model",
        "In range",
        "Try first:",
    ]
    at = 0
    for beat in beats:
        at = story.index(beat, at)
    assert soundfile.info(tmp_path / "sound" / "walk.wav").duration > 30


def test_replies_and_brief_follow_from_whatever_is_said(tmp_path, walker):
    write_file(tmp_path / "line.wav", walker("It is not the network, because the printer answers."))
    lines = [
        *("--say", "The printer shows an empty label every morning."),
        *("--audio", tmp_path / "line.wav"),
        *("--say", "..."),
        *("--say", "Maybe the template is missing the address."),
        *("--say", "I will compare the template with the one from last week."),
    ]
    (walk,) = printed(duckwalk("demo", "--json", "--profile", "pi5", *lines))
    assert len(walk["breadcrumb"]["note"].split()) <= 60
    assert [
        word in turn["heard"]
        for word, turn in zip(["printer", "network", "address", "compare"], walk["turns"], strict=True)
    ] == [True] * 4
    assert all(turn["reply"].count("?") == 1 for turn in walk["turns"])
    assert sum(turn["source"] != "prepared" for turn in walk["turns"]) >= 3
    assert any(word in turn["reply"] for turn in walk["turns"] for word in ("printer", "label", "template"))
    assert "compare the template" in walk["brief"]["next_step"].lower()
    assert "not the network" in walk["brief"]["text"]
