"""Puts speech, noise and mixes of the two through the duck's listening, and through its recogniser alone."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from duckwalk.sound import HEARING_HZ, Samples
from duckwalk_appliance.listening.recognition import recognise
from duckwalk_appliance.listening.turns import HeardTurn, hear_turns
from duckwalk_appliance.speaking.pronunciation import load_lines, pronounce
from duckwalk_lab.hearing.recordings import Clip
from duckwalk_lab.hearing.word_errors import word_error_rate
from duckwalk_mind.language.english import words
from duckwalk_models.engines.protocols import Hearing, Voice

SIGNAL_TO_NOISE_DB = (10, 5)
NOISE_LEVELS_DB = (-50, -35, -20)
_MARGIN_SAMPLES = 2 * HEARING_HZ
"""Of noise before and after the speech."""
_NOISE_ALONE_S = 60
_NOISE_STRIDE = 9973
_QUIET = 10 ** (-25 / 20)


@dataclass(frozen=True)
class Condition:
    name: str
    wer: float | None
    raw_wer: float | None
    """The same recogniser, given each mix whole and as it is."""
    raw_cut_wer: float | None
    """The same, but cut to the clip by someone who knows where that is."""
    cut_short: int
    never_ended: int


@dataclass(frozen=True)
class Identifiers:
    said: int
    right: int
    right_unaided: int
    invented: int
    """Sentences that came out with a name that was not in them, though each is a near miss for one."""
    near_misses: int
    wer_with_names: float | None
    """On the clean clips, which hold none of the names: what listening for them costs."""
    mistakes: list[str]


def heard_in(hearing: Hearing, samples: Samples, names: Sequence[str] = ()) -> list[HeardTurn]:
    return list(hear_turns([samples], partial(recognise, hearing, names=names)))


def conditions(hearing: Hearing, clips: Sequence[Clip], noises: Mapping[str, Samples]) -> Iterator[Condition]:
    yield _condition(hearing, "clean", clips, [np.pad(clip.samples, _MARGIN_SAMPLES) for clip in clips])
    quiet = [np.pad(clip.samples * np.float32(_QUIET), _MARGIN_SAMPLES) for clip in clips]
    yield _condition(hearing, "25 dB quieter", clips, quiet)
    for name, noise in noises.items():
        for ratio_db in SIGNAL_TO_NOISE_DB:
            mixes = [mixed(clip.samples, np.roll(noise, -n * _NOISE_STRIDE), ratio_db) for n, clip in enumerate(clips)]
            yield _condition(hearing, f"{name}, {ratio_db} dB", clips, mixes)


def mixed(speech: Samples, noise: Samples, ratio_db: float) -> Samples:
    noise = np.resize(noise, len(speech) + 2 * _MARGIN_SAMPLES)
    gain = speech.std() / noise.std() * 10 ** (-ratio_db / 20)
    return (np.pad(speech, _MARGIN_SAMPLES) + noise * np.float32(gain)).clip(-1, 1)


def turns_from_noise(hearing: Hearing, noises: Mapping[str, Samples]) -> dict[str, int]:
    def turns(noise: Samples, level_db: float) -> int:
        scaled = np.resize(noise, _NOISE_ALONE_S * HEARING_HZ) * np.float32(10 ** (level_db / 20) / noise.std())
        return len(heard_in(hearing, scaled.clip(-1, 1)))

    named = tqdm(noises.items(), desc="noise alone", disable=None)
    return {name: sum(turns(noise, level_db) for level_db in NOISE_LEVELS_DB) for name, noise in named}


def identifiers(
    hearing: Hearing, voices: Sequence[Voice], clips: Sequence[Clip], part: str = "held_out"
) -> Identifiers:
    """The breadcrumb holds all of the part's names. One is right if its words come out in order, however joined."""
    written = tomllib.loads(Path(__file__).with_name("identifiers.toml").read_text())
    sentences, near_misses = written[part], written[f"{part}_near_misses"]
    names = [" ".join(words(sentence.split("`")[1])) for sentence in sentences]
    lines, right_unaided, missed = load_lines(None), 0, []
    for sentence, name in zip(tqdm(sentences, desc="identifiers", disable=None), names, strict=True):
        for voice in voices:
            sound = np.pad(voice.speak(pronounce(sentence, lines)).at(HEARING_HZ), HEARING_HZ // 2)
            right_unaided += _holds(_text(heard_in(hearing, sound)), name)
            if not _holds(text := _text(heard_in(hearing, sound, names)), name):
                missed.append(f"{name}: {text}")
    sounds = [np.pad(voice.speak(line).at(HEARING_HZ), HEARING_HZ // 2) for line in near_misses for voice in voices]
    texts = [_text(heard_in(hearing, sound, names)) for sound in sounds]
    invented = [f"invented: {text}" for text in texts if any(_holds(text, name) for name in names)]
    cost = word_error_rate((clip.text, _text(heard_in(hearing, clip.samples, names))) for clip in clips)
    said = len(sentences) * len(voices)
    return Identifiers(said, said - len(missed), right_unaided, len(invented), len(texts), cost, missed + invented)


def _condition(hearing: Hearing, name: str, clips: Sequence[Clip], mixes: Sequence[Samples]) -> Condition:
    heard, raw, raw_cut = [], [], []
    for mix in tqdm(mixes, desc=name, disable=None):
        heard.append(heard_in(hearing, mix))
        raw.append(hearing.transcribe(mix))
        raw_cut.append(hearing.transcribe(mix[_MARGIN_SAMPLES:-_MARGIN_SAMPLES]))
    texts = [clip.text for clip in clips]
    ends_s = [(turns[-1].end_s, len(mix) / HEARING_HZ) for turns, mix in zip(heard, mixes, strict=True) if turns]
    return Condition(
        name,
        wer=word_error_rate(zip(texts, map(_text, heard), strict=True)),
        raw_wer=word_error_rate(zip(texts, raw, strict=True)),
        raw_cut_wer=word_error_rate(zip(texts, raw_cut, strict=True)),
        cut_short=sum(len(turns) > 1 for turns in heard),
        never_ended=sum(end_s > length_s - 1 for end_s, length_s in ends_s),
    )


def _text(turns: list[HeardTurn]) -> str:
    return " ".join(turn.text for turn in turns)


def _holds(text: str, name: str) -> bool:
    return bool(re.search(rf"\b{' ?'.join(map(re.escape, name.replace(' ', '')))}\b", " ".join(words(text))))
