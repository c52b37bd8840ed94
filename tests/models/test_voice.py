import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from duckwalk.errors import DuckWalkError
from duckwalk.sound import HEARING_HZ
from duckwalk_models.catalogue import find_model
from duckwalk_models.conversion import voice
from duckwalk_models.conversion.voice import convert_voice
from duckwalk_models.engines.voice import piper
from duckwalk_models.engines.voice.piper import Piper, split_at_clauses

QUESTION = "What changed since the last good build?"


def converted(stock, folder):
    convert_voice(stock, folder / "voice.onnx", folder / "voice.weights.part")
    (folder / "voice.weights.part").rename(folder / "voice.weights")
    shutil.copyfile(f"{stock}.json", folder / "voice.onnx.json")
    return folder / "voice.onnx"


@pytest.fixture(scope="module")
def stock(engines):
    return engines.cache.path(find_model("walker-voice"))


@pytest.fixture(scope="module")
def small(stock, tmp_path_factory):
    return converted(stock, tmp_path_factory.mktemp("voice"))


@pytest.fixture(scope="module")
def steady(small):
    return Piper(small, steady=True)


def test_at_full_width_the_rebuilt_network_makes_the_publisher_s_sound(stock, walker, tmp_path, monkeypatch):
    monkeypatch.setattr(voice._Network, "_shrunk", lambda self, name, weight: weight)
    monkeypatch.setattr(piper, "_GAINS", {})
    samples = Piper(converted(stock, tmp_path), steady=True).speak(QUESTION).samples
    np.testing.assert_allclose(samples / np.abs(samples).max(), walker(QUESTION).samples, atol=2e-3)


def test_conversion_gives_the_same_small_files_every_time(stock, small, tmp_path):
    converted(stock, tmp_path)
    for name in ("voice.onnx", "voice.weights"):
        assert (tmp_path / name).read_bytes() == small.with_name(name).read_bytes()
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 20e6


def test_a_model_of_another_kind_gets_a_clear_error(tmp_path):
    onnx.save(onnx.helper.make_model(onnx.helper.make_graph([], "empty", [], [])), tmp_path / "other.onnx")
    with pytest.raises(DuckWalkError, match="Give a Piper voice"):
        convert_voice(tmp_path / "other.onnx", tmp_path / "a.onnx", tmp_path / "a.weights")


def test_chunks_join_into_the_sound_of_one_run(steady, monkeypatch):
    chunks = list(steady.stream(QUESTION))
    assert len(chunks) > 3
    assert max(chunk.duration_s for chunk in chunks) < 0.6
    monkeypatch.setattr(piper, "_FIRST_CHUNK_S", 60)
    (whole,) = steady.stream(QUESTION)
    np.testing.assert_allclose(np.concatenate([chunk.samples for chunk in chunks]), whole.samples, atol=1e-4)


def test_the_small_voice_is_understood_and_brackets_are_not_phonemes(engines, small):
    sound = Piper(small).speak("Please open the [[window]] for me.")
    assert "open the window" in engines.hearing().transcribe(sound.at(HEARING_HZ)).lower()


def test_it_is_about_as_loud_as_the_publisher_s_voice(steady, walker):
    assert 0.7 < steady.speak(QUESTION).samples.std() / walker(QUESTION).samples.std() < 1.4


def test_too_much_gain_is_bent_and_stays_within_full_scale(small, monkeypatch):
    monkeypatch.setitem(piper._GAINS, "john", 8)
    assert 0.95 < np.abs(Piper(small).speak("Stop.").samples).max() <= 1


def test_sentences_have_a_pause_between_them_and_an_abandoned_stream_leaves_no_trace(steady):
    one = steady.speak("Go on.")
    next(steady.stream(QUESTION))
    pause = np.zeros(one.rate_hz // 4)
    np.testing.assert_array_equal(steady.speak("Go on. Go on.").samples, np.r_[one.samples, pause, one.samples])


@pytest.mark.parametrize("text", ["", "  ", "[[]]", "\0"])
def test_no_words_make_no_sound(steady, walker, text):
    assert steady.speak(text).duration_s == walker(text).duration_s == 0


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_weights_are_mapped_and_not_copied(steady, small):
    weights = small.with_suffix(".weights")
    lines = [line for line in Path("/proc/self/maps").read_text().splitlines() if line.endswith(str(weights))]
    spans = [[int(address, 16) for address in line.split()[0].split("-")] for line in lines]
    assert sum(end - start for start, end in spans) > 0.95 * weights.stat().st_size


@pytest.mark.parametrize(
    ("phonemes", "lengths"),
    [
        ("abcd " * 10 + "a, " + "abcd " * 10, [103]),
        ("abcd " * 20 + "a, " + "abcd " * 20, [103, 100]),
        ("a, " + "abcd " * 30, [153]),
        ("abcd " * 60, [130, 170]),
        ("a" * 400, [130, 130, 140]),
    ],
    ids=["short", "two clauses", "a scrap of a clause", "no clauses", "no words"],
)
def test_a_long_sentence_is_cut_at_its_best_break(phonemes, lengths):
    pieces = list(split_at_clauses(list(phonemes)))
    assert [len(piece) for piece in pieces] == lengths
    assert "".join(map("".join, pieces)) == phonemes
