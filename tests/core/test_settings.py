import pytest

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import Config, load_config
from duckwalk.settings.folders import Folders
from duckwalk_mind.mind import Mind
from tests.support.world import turns

CLEAN = 'version = 1\n[walk]\nwrap_up_min = 20\n[mind]\nprofile = "pi5"\n'


def config(home, saved):
    (home / "config.toml").write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    return load_config(Folders.from_environment())


def test_no_config_is_the_defaults():
    assert load_config(Folders.from_environment()) == Config()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.upper(),
        CLEAN.replace("_", "-"),
        CLEAN.replace("20", '"20"'),
        ("# café\n" + CLEAN).encode("cp1252"),
    ],
)
def test_a_config_as_people_save_it_is_the_same_config(home, saved):
    loaded = config(home, saved)
    assert (loaded.walk.wrap_up_min, loaded.mind.profile) == (20, "pi5")


@pytest.mark.parametrize(
    ("saved", "complaint"),
    [
        ("[walk\n", "not valid TOML.*line 1"),
        ("[walk]\nwrapup_min = 3", "Did you mean `walk.wrap_up_min`"),
        ('profile = "pi5"', "Did you mean `mind.profile`"),
        ("[walk]\nwrap_up_min = -3", "walk.wrap_up_min"),
        ("[walk]\nwrap_up_min = nan", "walk.wrap_up_min"),
        ('[mind]\nprofile = "pi4"', "auto, zero2, pi5 or laptop"),
        ('[link]\nbroker = "mqtt://host:port"', "mqtts://host:8883"),
        ("[body]\nbutton_pin = 22", "pin of their own"),
        ("version = 2", "Upgrade"),
        ("mind = 3", "no setting `mind`"),
        ("a = " + "[" * 5000, "TOML"),
        ("#" * 1_000_001, "over 1,000,000 bytes"),
    ],
    ids=lambda value: value[:25],
)
def test_a_broken_config_is_named_with_its_remedy(home, saved, complaint):
    with pytest.raises(DuckWalkError, match=complaint) as raised:
        config(home, saved)
    assert "config.toml" in str(raised.value)


def test_a_user_can_reword_one_question_and_keep_the_rest(home):
    (home / "questions.toml").write_text('[ladder]\nsimpler = "What is certain about {subject}?"')
    mind = Mind(None, home)
    said = ["The parser drops a line.", "What did you expect?", "I don't know."]
    assert mind.reply(None, turns(*said)).reply == "What is certain about the parser?"
    assert mind.reply(None, turns("")).reply == "What's on your mind?"


@pytest.mark.parametrize(
    ("name", "saved", "complaint"),
    [
        ("questions", '[moves]\ntrace = "Where is {thing}?"', "unknown slot"),
        ("questions", "[moves]\ntrace = []", "not text"),
        ("words", '[patterns]\nhedge = ["(maybe"]', "not a regular expression"),
    ],
)
def test_a_broken_override_is_refused(home, name, saved, complaint):
    (home / f"{name}.toml").write_text(saved)
    with pytest.raises(DuckWalkError, match=complaint):
        Mind(None, home)
