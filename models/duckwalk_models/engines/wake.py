"""Listens for "hey duck", with openwakeword or with pyopen-wakeword. Both run the same three models."""

import sys
from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from duckwalk.errors import DuckWalkError
from duckwalk.sound import HEARING_HZ, Samples
from duckwalk_models.cache import sha256_of
from duckwalk_models.wake import FRAME, MODEL, OVERLAP, feature_model

Runtime = Literal["openwakeword", "pyopen-wakeword"]

THRESHOLD = 0.5
"""The recipe moves the model's scores so that the best threshold falls here, where other programs expect it."""
_REARM_FRAMES = 10
"""After a wake the score must stay low for 0.8 s, so that one utterance is one wake."""
_SILENT_FRAMES = 22
"""Enough to fill the model's view of 1.65 s, and so to push out whatever a runtime starts with."""
_CLOSING_FRAMES = 8
"""The score peaks up to half a second after the last sound of the phrase."""
_SILENCE = np.zeros(FRAME, np.int16)


def has_openwakeword() -> bool:
    return all(find_spec(name) for name in ("openwakeword", "ai_edge_litert"))


def runtime_for(profile: str) -> Runtime:
    """openwakeword takes less time and much more memory, which a Zero 2 does not have."""
    return "openwakeword" if profile != "zero2" and has_openwakeword() else "pyopen-wakeword"


class WakeWord:
    def __init__(self, runtime: Runtime = "pyopen-wakeword", model: Path = MODEL) -> None:
        _check(model)
        self._scorer: _Scorer = _OpenWakeWord(model) if runtime == "openwakeword" else _PyOpenWakeWord(model)
        self.reset()

    def reset(self) -> None:
        """Forgets what it has heard, and starts its clock again. It is as if there had been only silence."""
        self._scorer.reset()
        self._pending = np.zeros(0, np.int16)
        self._frames = 0
        self._low_frames = _REARM_FRAMES
        self.peak = 0.0
        """The highest score since the reset, from 0 to 1."""

    def feed(self, samples: Samples) -> list[float]:
        """When it woke, in seconds since the reset. Takes 16 kHz blocks of any length."""
        whole = (np.nan_to_num(samples).clip(-1, 1) * np.iinfo(np.int16).max).round().astype(np.int16)
        self._pending = np.concatenate([self._pending, whole])
        wakes = []
        while len(self._pending) >= FRAME:
            score, self._pending = self._scorer.score(self._pending[:FRAME]), self._pending[FRAME:]
            self._frames += 1
            self.peak = max(self.peak, score)
            if score >= THRESHOLD and self._low_frames >= _REARM_FRAMES:
                wakes.append(self._frames * FRAME / HEARING_HZ)
            self._low_frames = 0 if score >= THRESHOLD else self._low_frames + 1
        return wakes

    def finish(self) -> list[float]:
        """For the end of a recording: the wake, if there is one, from a phrase that was its very last sound."""
        end_s = (self._frames * FRAME + len(self._pending)) / HEARING_HZ
        return [round(end_s, 2) for _ in self.feed(np.zeros(_CLOSING_FRAMES * FRAME, np.float32))]

    def wakes_in(self, recording: Iterable[Samples]) -> list[float]:
        self.reset()
        return [wake for block in recording for wake in self.feed(block)] + self.finish()


def _check(model: Path) -> None:
    """Native code crashes on a file that is cut short, so the recipe leaves a hash beside the model."""
    try:
        intact = sha256_of(model) == model.with_suffix(".sha256").read_text(errors="replace").strip()
    except OSError:
        intact = False
    if not intact:
        raise DuckWalkError(
            f"The wake word's model is missing or damaged ({model}). "
            "Reinstall, or run: duckwalk models train --only wake-word"
        )


class _Scorer(Protocol):
    def score(self, frame: NDArray[np.int16]) -> float: ...

    def reset(self) -> None: ...


class _PyOpenWakeWord:
    def __init__(self, model: Path) -> None:
        from pyopen_wakeword import OpenWakeWord, OpenWakeWordFeatures
        from pyopen_wakeword.openwakeword import EMB_FEATURES, EMB_STEP

        self._features = OpenWakeWordFeatures.from_builtin()
        self._classifier = OpenWakeWord.from_model(model)
        # Left alone it would first work through eight seconds of silence, and then run 90 ms behind the sound.
        # From here, each frame gives one score, for the same sound as openwakeword's.
        self._features.new_audio_samples = OVERLAP
        self._features.new_mels = EMB_FEATURES - EMB_STEP
        self._classifier.new_embeddings = self._classifier.input_windows - 1
        for _ in range(_SILENT_FRAMES):
            self.score(_SILENCE)
        self._silent = self._features.mels[-1].copy(), self._classifier.embeddings[-1].copy()

    def score(self, frame: NDArray[np.int16]) -> float:
        (embedding,) = self._features.process_streaming(frame.tobytes())
        (score,) = self._classifier.process_streaming(embedding)
        return score

    def reset(self) -> None:
        self._features.audio[:] = 0
        self._features.mels[:], self._classifier.embeddings[:] = self._silent


class _OpenWakeWord:
    def __init__(self, model: Path) -> None:
        if not has_openwakeword():
            raise DuckWalkError(
                'openwakeword is not installed. On Python 3.11 and Linux, run: pip install ".[openwakeword]"'
            )
        # It asks for tflite-runtime, which was built for numpy 1. LiteRT is the same library under its new name.
        sys.modules["tflite_runtime"] = import_module("ai_edge_litert")
        sys.modules["tflite_runtime.interpreter"] = import_module("ai_edge_litert.interpreter")
        from openwakeword import Model

        self._model = Model(
            [str(model)],
            melspec_model_path=str(feature_model("melspectrogram")),
            embedding_model_path=str(feature_model("embedding_model")),
        )
        for _ in range(_SILENT_FRAMES):
            self.score(_SILENCE)
        features = self._model.preprocessor
        self._silent = features.melspectrogram_buffer[-1].copy(), features.feature_buffer[-1].copy()

    def score(self, frame: NDArray[np.int16]) -> float:
        (score,) = self._model.predict(frame).values()
        return float(score)

    def reset(self) -> None:
        # Its own reset fills the buffers with random noise, so the first second would score differently each time.
        features = self._model.preprocessor
        features.raw_data_buffer.clear()
        features.raw_data_buffer.extend([0] * OVERLAP)
        features.melspectrogram_buffer[:], features.feature_buffer[:] = self._silent
