"""Speech to text with whisper.cpp."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pywhispercpp.model import Model
from pywhispercpp.utils import redirect_stderr

from duckwalk.errors import DuckWalkError
from duckwalk.sound import HEARING_HZ, Samples
from duckwalk_models.engines.hearing.transcripts import loops, most_tokens, spoken_words
from duckwalk_models.profiles import engine_threads

_FRAMES_PER_S = 50
_FULL_FRAMES = 1500
# The encoder's time follows its context. Cut any closer, whisper mishears and loops; see docs/performance.md.
_PADDING_S = 8.0
_MIN_FRAMES = 1024
_HINTED_NAMES = 4
_FOREIGN_TOKENS = 4
"""Times as many as English takes. Whisper spells some scripts a byte at a time."""


class Whisper:
    def __init__(self, path: Path, language: str = "en") -> None:
        """With "auto" it tells the language of each phrase. It never translates."""
        if language not in ("auto", *(known := Model.available_languages())):
            raise DuckWalkError(
                f"Whisper has no language {language!r}. Use auto, or one of: {' '.join(sorted(known))}."
            )
        self._is_english = language == "en"
        self._model = Model(
            str(path),
            redirect_whispercpp_logs_to=None,
            context_params={"use_gpu": False, "flash_attn": True},
            n_threads=engine_threads(),
            language="" if language == "auto" else language,  # the binding takes "auto" too, but warns of it
            translate=False,
            greedy={"best_of": 1},
            temperature_inc=0.0,
            no_context=True,
            no_timestamps=True,
            single_segment=True,
            print_progress=False,
        )

    def transcribe(self, samples: Samples, names: Sequence[str] = ()) -> str:
        if not self._is_english:  # an English hint would have it answer in English
            return spoken_words(self._decode(samples, "", _FULL_FRAMES))
        # Whisper copies its hint's style: given snake_case, it would write snake_case everywhere.
        hint = f"I was working on {', '.join(names[:_HINTED_NAMES])}." if names else ""
        frames = max(_MIN_FRAMES, round((len(samples) / HEARING_HZ + _PADDING_S) * _FRAMES_PER_S / 64) * 64)
        text = self._decode(samples, hint, min(frames, _FULL_FRAMES))
        if frames < _FULL_FRAMES and loops(text):
            text = self._decode(samples, "", _FULL_FRAMES)
        # Given noise, whisper may just read its hint back.
        return spoken_words(text.replace(hint.rstrip("."), "") if hint else text)

    def _decode(self, samples: Samples, hint: str, frames: int) -> str:
        padded = np.pad(samples, (0, max(0, 2 * HEARING_HZ - len(samples))))  # whisper.cpp skips what is under a second
        tokens = most_tokens(samples) * (1 if self._is_english else _FOREIGN_TOKENS)
        with redirect_stderr(None):  # it prints each language that it detects
            segments = self._model.transcribe(padded, audio_ctx=frames, initial_prompt=hint, max_tokens=tokens)
        return " ".join(segment.text for segment in segments)
