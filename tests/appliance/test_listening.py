import re

import numpy as np
import pytest

from duckwalk.sound import HEARING_HZ, Sound
from duckwalk_appliance.listening.phrases import PhraseFinder
from duckwalk_appliance.listening.turns import hear_turns
from duckwalk_appliance.pronunciation import load_lines, pronounce
from duckwalk_firmware.sound_files import read_file, write_file
from tests.support.world import duckwalk, printed, shared


def silence(seconds):
    return np.zeros(int(seconds * HEARING_HZ), np.float32)


@pytest.fixture(scope="module")
def hear(engines):
    hearing = engines.hearing()
    return lambda *parts: list(hear_turns(parts, hearing.transcribe))


def test_try_hear_finds_each_turn_with_its_times_and_its_first_word(walker, tmp_path):
    first, second = (
        walker(line).at(HEARING_HZ) for line in ("Yesterday the report was empty.", "Today it is very slow.")
    )
    write_file(tmp_path / "a.wav", Sound(np.concatenate([first, silence(5), second]), HEARING_HZ))
    (line,) = printed(duckwalk("try", "hear", tmp_path / "a.wav", "--profile", "zero2"))
    assert [turn["text"].lower()[:5] for turn in line["turns"]] == ["yeste", "today"]
    assert [turn["start_s"] for turn in line["turns"]] == pytest.approx([0, len(first) / HEARING_HZ + 5], abs=0.5)


def test_a_pause_after_an_unfinished_sentence_is_one_turn(walker):
    texts = iter(["It starts and then, um", "it stops.", "That is all."])
    speech = walker("The server starts normally.").at(HEARING_HZ)
    heard = hear_turns([speech, silence(3), speech, silence(3), speech], lambda _: next(texts))
    assert [turn.text for turn in heard] == ["It starts and then, um it stops.", "That is all."]


def test_talk_without_a_break_is_cut_into_phrases_that_lose_nothing(walker):
    speech = walker("one thing leads to another and the whole job runs on and on").at(HEARING_HZ)
    loud = np.flatnonzero(np.abs(speech) > 0.1)
    endless, finder = np.tile(speech[loud[0] : loud[-1]], 20), PhraseFinder()
    phrases = finder.feed(endless) + finder.flush()
    assert max(len(phrase.samples) for phrase in phrases) <= 25 * HEARING_HZ
    assert sum(len(phrase.samples) for phrase in phrases) == pytest.approx(len(endless), rel=0.01)


def test_silence_and_hiss_are_no_turn(hear):
    assert hear(silence(3), np.random.default_rng(0).normal(0, 0.1, 3 * HEARING_HZ).astype(np.float32)) == []


@pytest.mark.parametrize("noise", ["wind", "city", "birds", "rain"])
def test_recorded_noise_is_no_turn(hear, noise):
    assert hear(read_file(shared("noise") / f"{noise}.flac").samples) == []


def test_real_voices_are_understood(hear):
    rows = [line.split("\t") for line in (shared("speech") / "transcripts.tsv").read_text().splitlines()[1::12]]
    found = total = 0
    for file, _, text in rows:
        heard = re.findall(
            r"[a-z']+", " ".join(turn.text for turn in hear(read_file(shared("speech") / file).samples)).lower()
        )
        found, total = found + sum(word in heard for word in text.split()), total + len(text.split())
    assert found / total > 0.75


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("What does `get_user_by_id()` return?", "What does get user by I D return?"),
        ("See src/shop/paging.py:12", "See paging dot pie line 12"),
        ("**Why** is parseHTTPHeader slow? 🦆", "Why is parse H T T P Header slow?"),
        ("Is [[x]] in [the docs](https://example.org/a)?", "Is x in the docs?"),
        ("It's 2 != 3, or -1.5.", "It's 2 is not 3, or -1.5."),
    ],
)
def test_code_is_spoken_as_a_person_would_say_it(written, spoken):
    assert pronounce(written, load_lines(None)) == spoken
