"""The walker's voice is one of the wake word's test voices: the model has never heard it."""

import shutil
from functools import cache

import numpy as np
import pytest

from duckwalk.errors import DuckWalkError
from duckwalk.sound import HEARING_HZ, Sound
from duckwalk_firmware.sound.files import read_file, write_file
from duckwalk_lab.wake.report import FalseWakes, Share, as_text, make_report
from duckwalk_lab.wake.trials import Outcome, Trial
from duckwalk_models.engines.wake import WakeWord, has_openwakeword, runtime_for
from duckwalk_models.wake import FRAME, MODEL
from duckwalk_models.wake.speech import voices
from duckwalk_models.wake.speech.readings import trimmed
from tests.support.world import duckwalk, printed, refusal, shared

needs_openwakeword = pytest.mark.skipif(not has_openwakeword(), reason="openwakeword installs only on Python 3.11")
known_near_miss = pytest.mark.xfail(reason="the model gives up near misses for waking: see docs/wake.md", strict=True)


def silence(seconds):
    return np.zeros(int(seconds * HEARING_HZ), np.float32)


@pytest.fixture(scope="module")
def say(walker):
    return cache(lambda text: trimmed(walker(text).at(HEARING_HZ)))


@pytest.fixture(scope="module")
def wake_word():
    return WakeWord()


@pytest.fixture(scope="module")
def two_calls(say):
    """The phrase at 1 s, other talk, and the phrase as the very last sound."""
    return np.concatenate(
        [silence(1), say("Hey duck."), silence(1), say("The test fails."), silence(1), say("Hey duck.")]
    )


@pytest.mark.parametrize("gain", [0.02, 1, 4], ids=["quiet", "full", "clipped"])
@pytest.mark.parametrize("text", ["Hey duck.", "Hey duck, I think the cache is stale."])
def test_the_phrase_wakes_it_once_from_the_first_sample(wake_word, say, text, gain):
    (wake_s,) = wake_word.wakes_in([say(text) * gain])
    assert 0.3 < wake_s < 1.6


@pytest.mark.parametrize(
    "text",
    [
        "I am stuck.",
        "Ask the duck about the cache.",
        *(pytest.param(text, marks=known_near_miss) for text in ("Hey dad.", "Hey.")),
    ],
)
def test_other_words_do_not_wake_it(wake_word, say, text):
    assert wake_word.wakes_in([say(text)]) == []


def test_the_ducks_own_voice_does_not_wake_it(wake_word, engines):
    sound = engines.voice(steady=True).speak("Hey, where are you stuck? What does the debugger say?")
    assert wake_word.wakes_in([sound.at(HEARING_HZ)]) == []


def test_real_people_and_real_noise_do_not_wake_it(wake_word):
    paths = [*sorted(shared("speech/clips").iterdir())[::12], *sorted(shared("noise").glob("*.flac"))[::2]]
    assert wake_word.wakes_in(read_file(path).samples[: 3 * HEARING_HZ] for path in paths) == []


def test_the_length_of_the_blocks_makes_no_difference(wake_word, two_calls):
    whole = wake_word.wakes_in([two_calls]), wake_word.peak
    blocks = np.split(two_calls, [0, 1, 513, 513 + FRAME, *range(4000, 40_000, 333)])
    assert (wake_word.wakes_in(blocks), wake_word.peak) == whole
    assert len(whole[0]) == 2


def test_a_reset_forgets_half_a_phrase(wake_word, say):
    wake_word.reset()
    assert wake_word.feed(say("Hey duck.")[: -3 * FRAME]) == []
    assert wake_word.wakes_in([say("Hey duck.")[-3 * FRAME :]]) == []


def test_samples_that_are_not_numbers_do_not_deafen_it(wake_word, say):
    broken = np.resize(np.array([np.nan, np.inf, -np.inf], np.float32), 2 * FRAME)
    assert len(wake_word.wakes_in([broken, silence(0.5), say("Hey duck.")])) == 1


@needs_openwakeword
def test_the_two_runtimes_agree_on_every_frame(wake_word, two_calls):
    hiss = np.random.default_rng(0).normal(0, 0.01, len(two_calls)).astype(np.float32)
    frames = np.split(np.concatenate([two_calls + hiss, silence(1)]), range(FRAME, len(two_calls) + HEARING_HZ, FRAME))

    def scores(listener):
        listener.feed(two_calls[: 2 * HEARING_HZ])
        listener.reset()
        for frame in frames:
            listener.peak = 0
            listener.feed(frame)
            yield listener.peak

    ours, theirs = list(scores(wake_word)), list(scores(WakeWord("openwakeword")))
    assert theirs == pytest.approx(ours, rel=0.01, abs=1e-9)
    assert min(ours) < 0.01 < 0.5 < max(ours)
    assert (runtime_for("pi5"), runtime_for("zero2")) == ("openwakeword", "pyopen-wakeword")


@needs_openwakeword
def test_the_recipes_embeddings_and_its_file_give_the_score_that_the_runtime_does(say, tmp_path):
    from duckwalk_models.cache import sha256_of
    from duckwalk_models.wake.training import scenes
    from duckwalk_models.wake.training.features import Features
    from duckwalk_models.wake.training.tflite_file import tflite_file

    rng = np.random.default_rng(0)
    layers = [(rng.normal(0, 0.03, shape), rng.normal(0, 0.1, shape[0])) for shape in [(8, 96), (5, 80), (1, 5)]]
    (model := tmp_path / "random.tflite").write_bytes(tflite_file(layers, window=10))
    model.with_suffix(".sha256").write_text(sha256_of(model))
    sound, features = scenes.scene(say("Hey duck."), [say("Hey dad.")], rng), Features(scenes.LENGTH // FRAME)
    values = features.embeddings(features.spectrogram(sound))[-10:]
    for weights, biases in layers[:-1]:
        values = np.maximum(values @ weights.T + biases, 0).ravel()
    expected = 1 / (1 + np.exp(-(values @ layers[-1][0].T + layers[-1][1])))

    listener = WakeWord(model=model)
    listener.feed(sound[:-FRAME])
    listener.peak = 0
    listener.feed(sound[-FRAME:])
    assert listener.peak == pytest.approx(expected.item(), abs=1e-5)


@needs_openwakeword
def test_the_vocoder_changes_the_voice_and_keeps_the_words(wake_word, say):
    from duckwalk_models.wake.training.noise import with_rms
    from duckwalk_models.wake.training.vocoder import vocoded

    rng = np.random.default_rng(0)
    calls, talk = (
        [with_rms(vocoded(say(text), rng), 0.05) for _ in range(3)] for text in ("Hey duck.", "The test fails.")
    )
    assert len({len(clip) for clip in calls}) == 3
    assert [len(wake_word.wakes_in([clip])) for clip in calls + talk] == [1, 1, 1, 0, 0, 0]


def test_no_voice_is_in_two_sets():
    everyone = [*voices.TRAINING, *voices.VALIDATION, *voices.TEST]
    assert len(set(everyone)) == len(everyone)
    assert "piper/john" in voices.TEST


def test_a_model_that_is_cut_short_is_refused(tmp_path):
    shutil.copy(MODEL.with_suffix(".sha256"), tmp_path)
    (tmp_path / MODEL.name).write_bytes(MODEL.read_bytes()[:5000])
    with pytest.raises(DuckWalkError, match="damaged"):
        WakeWord(model=tmp_path / MODEL.name)


def test_try_wake_prints_a_line_for_each_file(two_calls, tmp_path):
    write_file(calls := tmp_path / "calls.wav", Sound(Sound(two_calls, HEARING_HZ).at(44_100), 44_100))
    write_file(empty := tmp_path / "empty.wav", Sound(silence(0), HEARING_HZ))
    first, second = printed(duckwalk("try", "wake", calls, empty, "--profile", "zero2"))
    assert (first["file"], second["wakes"]) == (str(calls), [])
    assert first["wakes"] == pytest.approx([1.8, len(two_calls) / HEARING_HZ], abs=0.45)


def test_bad_input_is_refused_in_a_line(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("not sound")
    assert "notes.txt" in refusal(duckwalk("try", "wake", notes))
    assert "no sound" in refusal(duckwalk("eval", "wake", "--noise", tmp_path))
    assert "not a test voice" in refusal(duckwalk("eval", "wake", "--voice", "piper/ljspeech"))


def test_the_report_counts_a_phrase_once_and_every_false_wake():
    phrase, talk = Trial("wake", "flite/rms", "Hey duck.", "clean"), Trial("talk", "flite/rms", "It fails.", "clean")
    near_miss = Trial("near miss", "flite/rms", "Hey Doug.", "clean")
    report = make_report(
        [Outcome(phrase, 1, 2), Outcome(phrase, 1, 0), Outcome(near_miss, 1, 1), Outcome(talk, 1800, 3)]
    )
    assert (report.recall["all"], report.woke_twice) == ({"clean": Share(1, 2)}, 1)
    assert report.false_wakes == {"synthetic talk": FalseWakes(3, 0.5)}
    assert "1/2  50%" in as_text(report)
