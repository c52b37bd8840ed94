"""Speech to text with whisper.cpp."""

import re
from pathlib import Path

import numpy as np
from pywhispercpp.model import Model

from duckwalk.sound import HEARING_HZ, Samples
from duckwalk_models.profiles import engine_threads

_FRAMES_PER_S = 50
_FULL_FRAMES = 1500
# The encoder's time follows its context. Cut any closer, whisper mishears and loops; see docs/performance.md.
_PADDING_S = 8.0
_MIN_FRAMES = 1024
_TOKENS_PER_S = 8
"""Twice a fast talker, so that only a loop is cut off."""

_CAPTION = re.compile(r"\[[^\]]*\]?|\([^)]*\)?|\*[^*]*\*|[♪♫]+|>>|^\s*-")
_LOOP = re.compile(r"\b([^\W\d].{0,120}?)(?:[\s,.!?-]+\1\b){2,}|\b(\w+(?:\W+\w+){3,30}?)(?:\W+\2\b)+", re.IGNORECASE)
_SUBTITLE = re.compile(
    r"(?:thanks?(?: you)? for watching|please subscribe|subtitles by[^.!]*)[.!]*|^\W*you\W*$", re.IGNORECASE
)


class Whisper:
    def __init__(self, path: Path) -> None:
        self._model = Model(
            str(path),
            redirect_whispercpp_logs_to=None,
            context_params={"use_gpu": False, "flash_attn": True},
            n_threads=engine_threads(),
            language="en",
            greedy={"best_of": 1},
            temperature_inc=0.0,
            no_context=True,
            no_timestamps=True,
            single_segment=True,
            print_progress=False,
        )

    def transcribe(self, samples: Samples, hint: str = "") -> str:
        frames = max(_MIN_FRAMES, round((len(samples) / HEARING_HZ + _PADDING_S) * _FRAMES_PER_S / 64) * 64)
        text = self._decode(samples, hint, min(frames, _FULL_FRAMES))
        if frames < _FULL_FRAMES and _LOOP.search(text):
            text = self._decode(samples, "", _FULL_FRAMES)
        # Given noise, whisper may just read its hint back.
        return spoken_words(text.replace(hint.rstrip("."), "") if hint else text)

    def _decode(self, samples: Samples, hint: str, frames: int) -> str:
        segments = self._model.transcribe(
            np.pad(samples, (0, max(0, 2 * HEARING_HZ - len(samples)))),  # whisper.cpp skips what is under a second
            audio_ctx=frames,
            initial_prompt=hint,
            max_tokens=16 + int(len(samples) / HEARING_HZ * _TOKENS_PER_S),
        )
        return " ".join(segment.text for segment in segments)


def spoken_words(transcript: str) -> str:
    """Without what whisper learnt from subtitles ("[wind]", "thanks for watching"), and with a loop said once."""
    text = _SUBTITLE.sub(" ", _CAPTION.sub(" ", transcript))
    text = " ".join(_LOOP.sub(lambda loop: loop[1] or loop[2], text).split())
    return text if any(character.isalnum() for character in text) else ""
