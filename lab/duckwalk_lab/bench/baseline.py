"""The stock pipeline: whisper.cpp, llama.cpp and Piper at their defaults, one after another."""

import time
from dataclasses import dataclass

import psutil

from duckwalk.sound import Samples
from duckwalk_models.catalogue import Model, find_model
from duckwalk_models.engines.loading import Engines

END_OF_TURN_S = 0.7
_PROMPT = "You are a rubber duck. Answer the developer with one short question, and never give the fix."
_MOST_TOKENS = 40
_REMEMBERED_MESSAGES = 6
"""As many as fit in the default context."""
_LONGEST_WORDS = 80
_NEEDS_BYTES = 1.5 * 2**30


@dataclass(frozen=True)
class BaselineTurn:
    heard: str
    hear_s: float
    think_s: float
    speak_s: float

    @property
    def wait_s(self) -> float:
        return END_OF_TURN_S + self.hear_s + self.think_s + self.speak_s


def baseline_models(engines: Engines) -> list[Model]:
    """Whisper of the size that the duck hears with, its very language model, and its voice as published."""
    hearing = engines.hearing_model
    whisper = find_model(hearing.name.replace("moonshine", "whisper")) if hearing.is_moonshine else hearing
    return [whisper, find_model(engines.profile.language), find_model("stock-voice")]


def baseline_fits() -> bool:
    """It does not on a Zero 2."""
    return bool(psutil.virtual_memory().total >= _NEEDS_BYTES)


class Baseline:
    def __init__(self, engines: Engines) -> None:
        from llama_cpp import Llama
        from piper import PiperVoice
        from pywhispercpp.model import Model as Whisper

        hearing, language, voice = (str(engines.cache.path(model)) for model in baseline_models(engines))
        self._whisper = Whisper(hearing, redirect_whispercpp_logs_to=None, print_progress=False, language="en")
        self._llama = Llama(language, chat_format="chatml", verbose=False)
        self._voice = PiperVoice.load(voice)
        self._messages: list[dict[str, str]] = []
        self._speak(self._think("Hello."))  # each library's first call is its slowest

    def answer(self, samples: Samples) -> BaselineTurn:
        began_s = time.monotonic()
        heard = " ".join(segment.text for segment in self._whisper.transcribe(samples))
        heard_s = time.monotonic()
        reply = self._think(heard)
        thought_s = time.monotonic()
        self._speak(reply)
        return BaselineTurn(heard, heard_s - began_s, thought_s - heard_s, time.monotonic() - thought_s)

    def _think(self, heard: str) -> str:
        """It is stopped at its first question, so that it is not timed on rambling."""
        if len(self._messages) > _REMEMBERED_MESSAGES:
            self._messages = []
        self._messages.append({"role": "user", "content": " ".join(heard.split()[-_LONGEST_WORDS:])})
        messages = [{"role": "system", "content": _PROMPT}, *self._messages]
        answer = self._llama.create_chat_completion(messages, max_tokens=_MOST_TOKENS, stop=["?"])  # type: ignore[arg-type]
        reply = f"{answer['choices'][0]['message']['content'] or 'Why'}?"  # type: ignore[index]
        self._messages.append({"role": "assistant", "content": reply})
        return reply

    def _speak(self, reply: str) -> None:
        """Only as far as its first sample."""
        next(iter(self._voice.synthesize(reply)), None)
