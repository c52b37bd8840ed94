import re
from functools import partial

import numpy as np
import pytest

from duckwalk.sound import HEARING_HZ, Sound
from duckwalk_appliance.listening.conditioning import HighPass, cleaned
from duckwalk_appliance.listening.phrases import PhraseFinder
from duckwalk_appliance.listening.recognition import recognise
from duckwalk_appliance.listening.sound_alikes import with_names
from duckwalk_appliance.listening.turns import ending_pause_s, hear_turns
from duckwalk_appliance.speaking.pronunciation import load_lines, pronounce
from duckwalk_firmware.sound.files import read_file, write_file
from tests.support.world import duckwalk, printed, shared


def silence(seconds):
    return np.zeros(int(seconds * HEARING_HZ), np.float32)


@pytest.fixture(scope="module")
def hear(engines):
    hearing = engines.hearing()
    return lambda *parts, names=(): list(hear_turns(parts, partial(recognise, hearing, names=names)))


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


def test_the_less_finished_the_words_the_longer_the_duck_waits():
    finished, few, open_ended, unfinished = map(
        ending_pause_s,
        ["It fails on the last page only.", "I don't know.", "It fails on the last page only", "It fails because."],
    )
    assert finished < few == open_ended < 3 < unfinished < 4


def test_talk_without_a_break_is_cut_into_phrases_that_lose_nothing(walker):
    speech = walker("one thing leads to another and the whole job runs on and on").at(HEARING_HZ)
    loud = np.flatnonzero(np.abs(speech) > 0.1)
    endless, finder = np.tile(speech[loud[0] : loud[-1]], 20), PhraseFinder()
    phrases = finder.feed(endless) + finder.flush()
    assert max(len(phrase.samples) for phrase in phrases) <= 16 * HEARING_HZ
    assert sum(len(phrase.samples) for phrase in phrases) == pytest.approx(len(endless), rel=0.01)


def test_silence_and_hiss_are_no_turn(hear):
    assert hear(silence(3), np.random.default_rng(0).normal(0, 0.1, 3 * HEARING_HZ).astype(np.float32)) == []


@pytest.mark.parametrize("noise", ["wind", "city", "birds", "rain", "coffee-shop", "train"])
def test_recorded_noise_is_no_turn(hear, noise):
    assert hear(read_file(shared("noise") / f"{noise}.flac").samples) == []


def test_footsteps_are_no_turn(hear):
    thud = np.random.default_rng(0).normal(0, 0.3, HEARING_HZ // 2) * np.exp(-np.arange(HEARING_HZ // 2) / 500)
    assert hear(np.tile(np.convolve(thud, np.ones(20) / 5, "same"), 20).astype(np.float32)) == []


def test_a_turn_ends_though_the_noise_goes_on(hear, walker):
    speech = np.pad(walker("The report shows the wrong number.").at(HEARING_HZ), (HEARING_HZ, 5 * HEARING_HZ))
    (turn,) = hear(speech + np.random.default_rng(0).normal(0, 0.03, len(speech)).astype(np.float32))
    assert "wrong number" in turn.text
    assert turn.end_s < len(speech) / HEARING_HZ - 4.5


def test_a_faint_mic_with_an_offset_is_heard(hear, walker):
    (turn,) = hear(np.pad(walker("The report shows the wrong number.").at(HEARING_HZ), HEARING_HZ) / 100 - 0.05)
    assert "wrong number" in turn.text


@pytest.mark.parametrize(("hz", "least", "most"), [(0, 0, 0.001), (20, 0, 0.1), (300, 0.95, 1.05), (3000, 0.95, 1.05)])
def test_the_high_pass_takes_rumble_and_leaves_speech_in_blocks_of_any_size(hz, least, most):
    tone, high_pass = np.cos(2 * np.pi * hz * np.arange(HEARING_HZ) / HEARING_HZ, dtype=np.float32), HighPass()
    passed = np.concatenate([high_pass(block) for block in np.split(tone, [0, 7, 500, 9000])])
    assert len(passed) == len(tone)
    assert least <= np.abs(passed[1000:]).max() <= most


def test_steady_noise_is_turned_down_against_the_speech(walker):
    speech = np.pad(walker("The report shows the wrong number.").at(HEARING_HZ), (HEARING_HZ, 0))
    noisy = speech + np.random.default_rng(0).normal(0, 0.05, len(speech)).astype(np.float32)
    before, after = (sound[HEARING_HZ:].std() / sound[:HEARING_HZ].std() for sound in (noisy, cleaned(noisy)))
    assert after > 1.5 * before


def test_a_phrase_guessed_at_in_a_breath_is_the_phrase_that_ends_there(walker):
    finder, guesses, phrases = PhraseFinder(), [], []
    for block in np.array_split(np.pad(walker("It fails.").at(HEARING_HZ), HEARING_HZ), 100):
        phrases += finder.feed(block)
        guesses += [finder.so_far()] if finder.is_breathing else []
    (phrase,) = phrases
    assert guesses
    assert all(np.array_equal(guess.samples, phrase.samples) for guess in guesses)


def test_the_breadcrumb_s_names_are_heard_where_they_would_not_have_been(hear, walker):
    sound = walker("The value of max conns is ten in production.").at(HEARING_HZ)
    assert "max conns" not in hear(sound)[0].text.lower()
    assert "maxconns" in re.sub(r"[ _-]", "", hear(sound, names=["evict oldest", "max_conns"])[0].text.lower())


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("The Riddy's client is made first.", "The redis client is made first."),
        ("Orthoken is reset.", "Auth token is reset."),
        ("I call load Jason Schema twice.", "I call load json schema twice."),
        ("The request is still out.", None),
        ("It says the token is invalid.", None),
        ("It isn't stale.", None),
        ("The Redis-client and auth_token are fine.", None),
        ("", None),
    ],
)
def test_only_words_that_make_no_english_give_way_to_a_name(heard, meant):
    names = ["redis client", "auth token", "load json schema", "is stale", "", "_", "é [[x]]"]
    assert with_names(heard, names) == (meant or heard)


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
