"""Text to speech with Piper: a converted voice streams, and a publisher's file speaks a sentence at a time."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from duckwalk.sound import Samples, Sound
from duckwalk_models.engines.onnx_sessions import open_session
from duckwalk_models.engines.protocols import Checkpoint, carry_on

STAGES_KEY = "duckwalk.stages"
"""A converted voice lists here, for each stage after the first, its reach and the steps it makes of one."""

_LAST_STAGE_CHANNELS = 32
_BETWEEN_SENTENCES_S = 0.25
_FIRST_CHUNK_S = 0.3
"""Any shorter saves little, as the stages look 0.5 s ahead, and leaves less time to make the second chunk."""
_CHUNK_GROWTH = 1.1
"""A chunk is made while the one before it plays, so a slow board can afford only a slightly longer one."""
_LONGEST_CHUNK_S = 0.45
"""Sets the peak of memory. Shorter chunks spend more time on their overlaps."""
_CLAUSE_PHONEMES = 130
"""About 22 words. A longer sentence is cut at a clause, since it is read whole before any of it sounds."""
_MOST_PHONEMES = 200
"""Attention's memory goes with the square of this. A longer clause is cut between words."""
_LEAST_PHONEMES = 20
"""A scrap of a few words, said alone, sounds like a sentence of its own."""
_GAINS = {"ljspeech": 2.3, "john": 3.4}
"""By a voice's data set: makes it as loud, on average, as it is with each sentence scaled to peak at 1."""
_KNEE = 0.8
"""Louder samples are bent to stay under 1."""


class Piper:
    def __init__(self, path: Path, steady: bool = False, checkpoint: Checkpoint = carry_on) -> None:
        """A `steady` voice says a line the same way every time, and sounds a little flatter for it."""
        self._checkpoint = checkpoint
        self._session = open_session(path, as_written=_is_converted(path))
        from piper import PiperConfig, PiperVoice

        config = json.loads(Path(f"{path}.json").read_bytes())
        self._config = PiperConfig.from_dict(config)
        self._length_scale = self._config.length_scale
        if steady:
            self._config.noise_scale = self._config.noise_w_scale = 0
        self._voice = PiperVoice(session=self._session, config=self._config)
        self._stages = json.loads(self._session.get_modelmeta().custom_metadata_map.get(STAGES_KEY, "[]"))
        self._gain = _GAINS.get(config.get("dataset"), 1.0)
        self._chance = np.random.default_rng(0)

    def speak(self, text: str) -> Sound:
        return Sound.joined(list(self.stream(text)))

    def stream(self, text: str, stretch: float = 1) -> Iterator[Sound]:
        """Chunks to be played end to end. Each is made only when it is asked for."""
        rate_hz, self._config.length_scale = self._config.sample_rate, self._length_scale * stretch
        # Piper would read [[this]] as phonemes.
        sentences = self._voice.phonemize(text.replace("[", " ").replace("]", " ").replace("\0", " "))
        try:
            for index, sentence in enumerate(filter(None, sentences)):
                if index:
                    yield Sound(np.zeros(int(_BETWEEN_SENTENCES_S * stretch * rate_hz), np.float32), rate_hz)
                for samples in self._in_chunks(sentence) if self._stages else [self._whole(sentence)]:
                    yield Sound(samples, rate_hz)
        finally:
            if self._stages:
                self._free_arena()

    def _whole(self, sentence: list[str]) -> Samples:
        samples = np.asarray(self._voice.phoneme_ids_to_audio(self._voice.phonemes_to_ids(sentence)), np.float32)
        return samples / max(float(np.abs(samples).max()), 1e-8)

    def _in_chunks(self, sentence: list[str]) -> Iterator[Samples]:
        chunk_s = _FIRST_CHUNK_S
        for clause in split_at_clauses(sentence):
            track, start = self._track(clause), 0
            while start < track.length:
                stop = min(track.length, start + int(chunk_s * self._config.sample_rate))
                yield _limited(self._gain * track.read(start, stop, stop)[0, 0])
                start, chunk_s = stop, min(chunk_s * _CHUNK_GROWTH, _LONGEST_CHUNK_S)

    def _track(self, phonemes: list[str]) -> "_Track":
        ids = self._voice.phonemes_to_ids(phonemes)
        noise = self._config.noise_w_scale * self._chance.standard_normal((2, len(ids)))
        read = self._run(0, np.vstack([ids, noise], dtype=np.float32)[None])
        frames = np.ceil(np.exp(read[0, -1]) * self._config.length_scale).astype(int)
        means, log_deviations = np.split(read[:, :-1], 2, axis=1)
        latent = np.repeat(np.exp(log_deviations) * np.float32(self._config.noise_scale), frames, axis=2)
        latent *= self._chance.standard_normal(latent.shape, np.float32)
        latent += np.repeat(means, frames, axis=2)
        track = _Track(latent, partial(self._run, 1), *self._stages[0])
        for stage, (reach, growth) in enumerate(self._stages[1:], 2):
            track = _Track(track, partial(self._run, stage), reach, growth)
        return track

    def _run(self, stage: int, signal: Samples, options: Any = None) -> Samples:
        if options is None:
            self._checkpoint()
        inputs = {"stage": np.array(stage), "signal": np.ascontiguousarray(signal)}
        return np.asarray(self._session.run(None, inputs, options)[0])

    def _free_arena(self) -> None:
        """The arena shrinks only at the end of a run, so this runs the cheapest stage on one step."""
        import onnxruntime

        options = onnxruntime.RunOptions()
        options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        self._run(len(self._stages), np.zeros((1, _LAST_STAGE_CHANNELS, 1), np.float32), options)


class _Track:
    """A stage's result, made as it is read, front to back.

    Each run takes `reach` more steps on both sides and drops what they make, so the joins are exact.
    """

    def __init__(self, source: "_Track | Samples", run: Callable[[Samples], Samples], reach: int, growth: int) -> None:
        self._source, self._run, self._reach, self._growth = source, run, reach, growth
        self._steps: int = source.length if isinstance(source, _Track) else source.shape[-1]
        self.length: int = self._steps * growth
        self._done = 0
        self._held: list[Samples] = []

    def read(self, start: int, stop: int, next_start: int) -> Samples:
        """Keeps only what the next read, from `next_start`, will need."""
        if (needed := -(-stop // self._growth)) > self._done:
            first, last = max(0, self._done - self._reach), min(self._steps, needed + self._reach)
            if isinstance(self._source, _Track):
                result = self._run(self._source.read(first, last, max(0, needed - self._reach)))
            else:
                result = self._run(self._source[..., first:last])
            self._held.append(result[..., (self._done - first) * self._growth : (needed - first) * self._growth])
            self._done = needed
        window = np.concatenate(self._held, axis=-1)
        self._held = [window[..., next_start - start :].copy()]
        return window[..., : stop - start]


def split_at_clauses(phonemes: list[str]) -> Iterator[list[str]]:
    """Pieces short enough to start quickly and in bounded memory. Nothing is lost."""
    while len(phonemes) > _CLAUSE_PHONEMES:
        places = range(_LEAST_PHONEMES, min(_MOST_PHONEMES, len(phonemes) - _LEAST_PHONEMES))
        words = [place for place in places if phonemes[place - 1] == " "]
        clauses = [place for place in words if phonemes[place - 2] in ",;:"]
        if not clauses and len(phonemes) <= _MOST_PHONEMES:
            break
        breaks = clauses or words or places
        cut = max((place for place in breaks if place <= _CLAUSE_PHONEMES), default=breaks[0])
        yield phonemes[:cut]
        phonemes = phonemes[cut:]
    yield phonemes


def _limited(samples: Samples) -> Samples:
    kept = np.clip(samples, -_KNEE, _KNEE)
    return np.asarray(kept + (1 - _KNEE) * np.tanh((samples - kept) / (1 - _KNEE)), np.float32)


def _is_converted(path: Path) -> bool:
    """The session's options depend on it, so it cannot wait for the session. Metadata comes last in the file."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 1024))
        return STAGES_KEY.encode() in file.read()
