"""`mind.language` and `mind.voice`, through the real recogniser and voice."""

import json
import re
from dataclasses import replace

import pytest

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import MindConfig
from duckwalk.sound import HEARING_HZ
from duckwalk_firmware.sound.files import write_file
from duckwalk_models.catalogue import find_model
from duckwalk_models.profiles import PROFILES
from tests.support.world import duckwalk, printed


def with_settings(engines, **settings):
    return replace(engines, config=MindConfig(**settings))


@pytest.mark.parametrize(
    ("language", "said", "heard"),
    [
        # In an English accent, since no other voice is in the catalogue.
        ("de_DE", "Das Wetter ist sehr gut, und ich bin mit dem Hund im Park.", "ich bin mit dem hund"),
        ("auto", "I saw a small bird in the garden.", "small bird in the garden"),
    ],
)
def test_a_note_is_heard_in_the_language_that_is_set_and_nothing_else_is_printed(engines, home, language, said, heard):
    write_file(home / "note.wav", engines.voice("stock-voice", steady=True).speak(said))
    (home / "config.toml").write_text(f'[mind]\nlanguage = "{language}"')
    done = duckwalk("try", "hear", home / "note.wav", "--profile", "zero2")
    assert heard in " ".join(turn["text"] for turn in printed(done)[0]["turns"]).lower()
    assert done.stderr == ""


def test_a_voice_in_the_config_folder_speaks_by_the_rules_of_its_own_language(engines, home):
    def is_heard_as_english(rules):
        (home / "mine.onnx.json").write_text(json.dumps(settings | {"espeak": {"voice": rules}}))
        sound = own.voice(steady=True).speak("9 5 7 3")
        return bool(re.search(r"(?i)(?:9|nine)\W*(?:5|five)", hearing.transcribe(sound.at(HEARING_HZ))))

    stock, hearing = engines.cache.path(find_model("stock-voice")), engines.hearing()
    settings = json.loads(stock.with_name(f"{stock.name}.json").read_text())
    (home / "mine.onnx").symlink_to(stock)
    own = with_settings(replace(engines, folders=replace(engines.folders, config=home)), voice="mine.onnx")
    assert [is_heard_as_english(rules) for rules in ("en-us", "fr")] == [True, False]


@pytest.mark.parametrize(
    ("profile", "language", "model"),
    [("zero2", "en-GB", "moonshine-tiny"), ("zero2", "de", "whisper-tiny"), ("pi5", "Auto", "whisper-base")],
)
def test_the_language_chooses_the_recogniser_that_is_fetched(engines, profile, language, model):
    assert find_model(model) in with_settings(replace(engines, profile=PROFILES[profile]), language=language).models


@pytest.mark.parametrize(
    ("settings", "engine", "cause"),
    [
        ({"language": "xx"}, "hearing", "no language 'xx'"),
        ({"language": "de", "hearing": "moonshine-tiny"}, "hearing", "hears only English"),
        ({"voice": "missing.onnx"}, "voice", r"missing\.onnx cannot be read"),
    ],
)
def test_a_language_or_a_voice_that_cannot_be_had_gets_a_clear_error(engines, settings, engine, cause):
    with pytest.raises(DuckWalkError, match=cause):
        getattr(with_settings(engines, **settings), engine)()
