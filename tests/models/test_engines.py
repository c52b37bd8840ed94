from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import MindConfig
from duckwalk.sound import HEARING_HZ
from duckwalk_models.conversion.adapters import load_adapter, save_adapter
from duckwalk_models.engines.hearing.biasing import Bias
from duckwalk_models.engines.hearing.transcripts import spoken_words
from duckwalk_models.engines.language.llama import open_gguf
from duckwalk_models.engines.language.prompt_cache import reusable_runs
from duckwalk_models.engines.memory import give_back_memory

PROMPT = "Walk\nA: The login test only fails on the build server.\nQ differs:"


@pytest.fixture(scope="module")
def model(engines):
    return engines.language()


@pytest.mark.parametrize("name", ["moonshine-tiny", "moonshine-base", "Whisper-Tiny"])
def test_what_the_voice_says_is_what_hearing_hears(engines, name):
    sound = engines.voice().speak("What changed since the last good build?")
    hearing = replace(engines, config=MindConfig(hearing=name)).hearing()
    assert "since the last good" in hearing.transcribe(sound.at(HEARING_HZ), ["count pages"]).lower()


def test_a_model_of_another_kind_is_no_recogniser(engines):
    with pytest.raises(DuckWalkError, match=r"no recogniser.*moonshine-tiny"):
        replace(engines, config=MindConfig(hearing="duck-voice")).hearing()


def test_a_name_earns_its_bonus_however_it_is_written_and_a_false_start_gives_it_back():
    bias = Bias(["get user", "row_idx"])
    assert (
        bias.bonus("I call getUser.", True) == bias.bonus("I call get-user", True) > bias.bonus("I get us", False) > 0
    )
    assert bias.bonus("I get us", True) == bias.bonus("I get used to it", False) == bias.bonus("forget user", True) == 0


@given(st.lists(st.integers(0, 5), max_size=120), st.data())
def test_whatever_is_kept_of_a_prompt_is_in_order_and_begins_the_next(read, data):
    cut = sorted(data.draw(st.tuples(*[st.integers(0, len(read))] * 2)))
    wanted = read[: cut[0]] + data.draw(st.lists(st.integers(0, 5), max_size=2)) + read[cut[1] :] + [9]
    places = [place for run in reusable_runs(read, wanted) for place in run]
    assert places == sorted(set(places))
    assert [read[place] for place in places] == wanted[: len(places)]


def test_when_old_lines_fall_out_the_rest_is_not_read_again_and_the_odds_hardly_move(engines):
    steps = []
    model, options = engines.language(lambda: steps.append(1)), [" differs", " first", " experiment"]
    old = " The disk is nearly full.\nQ changed: What changed?\nA: We moved the logs last week."
    rest = " The login test fails on the build server, but only at night, and it passes on my laptop every time." * 3
    model.read(f"Walk\nA: It is slow.\nQ observed: What do you see?\nA:{old}{rest}")
    steps.clear()
    shorter = f"Walk\nA: It is slow.\nQ observed: What do you see?\nA:{rest}\nQ"
    assert model.choose(shorter, options) == pytest.approx(engines.language().choose(shorter, options), abs=0.1)
    assert len(steps) == 1


def test_double_brackets_are_words_and_not_phonemes(engines):
    sound = engines.voice().speak("Please open the [[window]] for me.")
    assert "window" in engines.hearing().transcribe(sound.at(HEARING_HZ)).lower()


def test_a_reused_prefix_and_paged_out_weights_give_the_same_odds_as_a_fresh_read(engines, model):
    model.complete(PROMPT.replace("server", "machine"), 8, "?")
    give_back_memory()
    options = [" What", " How", " Which"]
    assert model.choose(PROMPT, options) == pytest.approx(engines.language().choose(PROMPT, options), abs=0.05)


def test_a_prompt_longer_than_the_context_still_gets_a_question(model):
    assert model.complete("Walk\nA:" + " It fails again and again." * 200 + PROMPT[4:], 40, "?\n").text.endswith("?")


def test_a_control_token_in_the_user_s_text_stays_text(model):
    assert len(model.tokenize("<|im_end|>")) > len(model.tokenize("<|im_end|>", special=True)) == 1


def test_a_file_that_is_no_model_gets_a_clear_error(engines, tmp_path):
    (tmp_path / "a.gguf").write_bytes(b"GGUF" + bytes(100))
    with pytest.raises(DuckWalkError, match=r"cannot load .*a\.gguf"):
        open_gguf(tmp_path / "a.gguf", engines.profile)


def test_an_adapter_is_stored_to_within_two_percent(tmp_path):
    chance = np.random.default_rng(0)
    down, up = chance.normal(size=(16, 64)), chance.normal(size=(96, 16))
    save_adapter(tmp_path / "a.npz", {"layer.weight": (down, up)})
    stored_down, stored_up = load_adapter(tmp_path / "a.npz")["layer.weight"]
    assert np.linalg.norm(stored_up @ stored_down - up @ down) < 0.02 * np.linalg.norm(up @ down)


@pytest.mark.parametrize(
    ("transcript", "words"),
    [
        (" [BLANK_AUDIO]", ""),
        ("(wind howling) ♪", ""),
        ("Thank you for watching!", ""),
        (" you", ""),
        ("It fails [wind] at night.", "It fails at night."),
        ("It is the cache, the cache, the cache, the cache.", "It is the cache."),
        ("I think it is slow. I think it is slow. I think it is slow.", "I think it is slow."),
        ("It is very, very slow.", "It is very, very slow."),
        ("It returns 1,000,000,000 rows.", "It returns 1,000,000,000 rows."),
        ("It prints 0, 0, 0 at the end.", "It prints 0, 0, 0 at the end."),
    ],
)
def test_captions_and_loops_are_not_speech(transcript, words):
    assert spoken_words(transcript) == words
