"""That the benchmark and the hearing evaluation measure what they say. No test here judges a time."""

import numpy as np
import pytest

from duckwalk.errors import DuckWalkError
from duckwalk.sound import HEARING_HZ, Sound
from duckwalk_firmware.sound.files import write_file
from duckwalk_lab.hearing.recordings import read_clip, speech_span
from duckwalk_lab.hearing.trials import conditions, mixed, turns_from_noise
from duckwalk_lab.hearing.word_errors import word_error_rate
from tests.support.world import duckwalk, printed, refusal

LINE = "The morning report shows the wrong number."


def test_the_bench_times_a_real_duck_and_the_stock_pipeline_on_your_files(walker, tmp_path):
    write_file(tmp_path / "a.wav", walker(LINE))
    (tmp_path / "a.txt").write_text(LINE.replace("morning", "evening"))
    (found,) = printed(duckwalk("bench", tmp_path / "a.wav", "--profile", "zero2", "--json"))
    (turn,) = found["turns"]
    assert turn["reply"].endswith("?")
    assert found["ratio_median"] == pytest.approx(turn["wait_s"] / found["baseline_median_s"], abs=0.001)
    assert found["baseline_median_s"] == pytest.approx(0.7 + sum(found["baseline_stages"].values()), abs=0.01)
    assert found["wer"] == found["baseline_wer"] == pytest.approx(1 / 7, abs=0.001)
    assert found["fresh_share"] == (turn["source"] != "prepared")
    assert found["idle_mib"] < found["peak_mib"] <= found["peak_rss_mib"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--turns", "0"], "--turns 1 to"), (["--slowdown", "nan"], "1 to 100"), (["nowhere.wav"], "nowhere.wav")],
)
def test_bad_input_is_refused_before_any_work(arguments, cause):
    assert cause in refusal(duckwalk("bench", *arguments))


@pytest.mark.parametrize(
    ("pairs", "rate"),
    [
        ([("it's mister lee's", "It’s Mr. Lee's!")], 0),
        ([("one two three four", "one too four five")], 0.75),
        ([("one two", ""), (None, "anything"), ("three four", "three four")], 0.5),
        ([(None, "anything")], None),
    ],
)
def test_word_errors(pairs, rate):
    assert word_error_rate(pairs) == rate


@pytest.mark.parametrize(
    "saved",
    [
        b"file\tspeaker\ttext\nclips/a.wav\tx\tone, two\n",
        b"\xef\xbb\xbf\r\nFile;Speaker;Text\r\n\r\nclips\\A.WAV;x;one, two\r\n",
        '"file","speaker","text"\n"a.wav","x","one, two"'.encode("utf-16"),
    ],
)
def test_transcripts_are_read_however_they_were_saved(tmp_path, saved):
    (tmp_path / "clips").mkdir()
    (tmp_path / "transcripts.tsv").write_bytes(saved)
    write_file(tmp_path / "clips" / "a.wav", Sound(np.full(1000, 0.1, np.float32), HEARING_HZ))
    clip = read_clip(tmp_path / "clips" / "a.wav")
    assert (clip.speaker, clip.text) == ("x", "one, two")


def test_a_silent_file_is_refused(tmp_path):
    write_file(tmp_path / "a.wav", Sound(np.zeros(1000, np.float32), HEARING_HZ))
    with pytest.raises(DuckWalkError, match="is silent"):
        read_clip(tmp_path / "a.wav")


def test_the_end_of_speech_is_found_under_a_hum_and_noise_is_mixed_at_the_ratio_asked(walker):
    speech = walker(LINE).at(HEARING_HZ)
    end = np.flatnonzero(np.abs(speech) > 0.02)[-1]
    hum = 0.05 * np.sin(np.arange(len(speech) + HEARING_HZ, dtype=np.float32) / 50)
    assert speech_span(np.pad(speech, (0, HEARING_HZ)) + hum).stop == pytest.approx(end, abs=0.1 * HEARING_HZ)
    assert mixed(speech / 2, hum, 20)[: 2 * HEARING_HZ].std() == pytest.approx(speech.std() / 20, rel=0.02)


def test_the_evaluation_finds_errors_where_there_are_some(engines, walker, tmp_path):
    write_file(tmp_path / "a.wav", walker(LINE))
    (tmp_path / "a.txt").write_text(LINE)
    clip, hearing = read_clip(tmp_path / "a.wav"), engines.hearing()
    talk = np.pad(walker("Somebody else is talking about their lunch.").at(HEARING_HZ), (0, 20 * HEARING_HZ))
    clean, *_, drowned = conditions(hearing, [clip], {"talk": talk[: 2 * HEARING_HZ]})
    assert (clean.wer, clean.raw_cut_wer, clean.cut_short, clean.never_ended) == (0, 0, 0, 0)
    assert (drowned.wer > 0, drowned.never_ended) == (True, 1)
    assert turns_from_noise(hearing, {"talk": talk})["talk"] >= 3
