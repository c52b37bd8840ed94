"""Speech to text with Moonshine, whose cost follows the length of the sound. Whisper's is that of a fixed window."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from duckwalk.sound import HEARING_HZ, Samples
from duckwalk_models.engines.hearing.biasing import Bias
from duckwalk_models.engines.hearing.transcripts import most_tokens, spoken_words
from duckwalk_models.engines.onnx_sessions import open_session
from duckwalk_models.engines.protocols import Checkpoint, carry_on

_START, _END = 1, 2
_GUESSES = 4
_BEHIND = 3.0
"""A guess this many nats behind the best is dropped, so that clear speech costs only one."""
_NEXT_PIECES = 12
_DOUBTFUL_LOG_ODDS = -1.0
"""For each token, in a phrase that it first took for silence."""
_SHORTEST_SAMPLES = HEARING_HZ


@dataclass(frozen=True)
class _Guess:
    text: str = ""
    log_odds: float = 0
    score: float = 0
    token: int = _START
    parent: int = 0
    tokens: int = 0


class Moonshine:
    def __init__(self, paths: Sequence[Path], frugal: bool, checkpoint: Checkpoint = carry_on) -> None:
        self._checkpoint = checkpoint
        encoder, decoder, _weights, pieces = paths
        self._encoder, self._decoder = open_session(encoder, frugal), open_session(decoder, frugal)
        self._pieces: list[str] = json.loads(pieces.read_bytes())
        self._sound_names = [output.name for output in self._encoder.get_outputs()]
        self._past_names = [name.replace("sound", "past") for name in self._sound_names]

    def transcribe(self, samples: Samples, names: Sequence[str] = ()) -> str:
        padded = np.pad(samples, (0, max(0, _SHORTEST_SAMPLES - len(samples))))
        heard = self._encoder.run(None, {"samples": padded[None, None]})
        return spoken_words(self._search(heard, Bias(names), most_tokens(samples)))

    def _search(self, heard: list[NDArray[np.float32]], bias: Bias, most: int) -> str:
        sound = dict(zip(self._sound_names, heard, strict=True))
        past = [one[:, :, :0] for one in heard]
        guesses, ended, is_doubtful = [_Guess()], [], False
        for position in range(most):
            self._checkpoint()
            step = {
                "tokens": np.array([guess.token for guess in guesses]),
                "parents": np.array([guess.parent for guess in guesses]),
                "positions": np.full((len(guesses), 1), position),
            }
            log_odds, *past = self._decoder.run(None, sound | step | dict(zip(self._past_names, past, strict=True)))
            if position == 0:
                # Moonshine often takes a short phrase for silence, so it is made to try, and judged on the result.
                is_doubtful, log_odds[0, _END] = log_odds[0].argmax() == _END, -np.inf
                log_odds -= np.logaddexp.reduce(log_odds[0])
            longer = sorted(self._longer(guesses, log_odds, bias), key=lambda guess: -guess.score)[:_GUESSES]
            close = [guess for guess in longer if guess.score >= longer[0].score - _BEHIND]
            ended += [guess for guess in close if guess.token == _END]
            if longer[0].token == _END:
                break
            guesses = [guess for guess in close if guess.token != _END]
        best = max([*ended, longer[0]], key=lambda guess: guess.score / guess.tokens)
        return "" if is_doubtful and best.log_odds / best.tokens < _DOUBTFUL_LOG_ODDS else best.text

    def _longer(self, guesses: list[_Guess], log_odds: NDArray[np.float32], bias: Bias) -> list[_Guess]:
        count = _NEXT_PIECES if bias else _GUESSES
        found = []
        for parent, (guess, odds) in enumerate(zip(guesses, log_odds, strict=True)):
            for token in map(int, np.argpartition(odds, -count)[-count:]):
                text = guess.text + (self._pieces[token] if token > _END else "")
                total = guess.log_odds + float(odds[token])
                found.append(
                    _Guess(
                        text,
                        total,
                        total + (bias.bonus(text, token == _END) if bias else 0),
                        token,
                        parent,
                        guess.tokens + 1,
                    )
                )
        return found
