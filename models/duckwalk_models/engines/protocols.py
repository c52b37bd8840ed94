"""What the rest of DuckWalk may ask of an engine."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from duckwalk.sound import Samples, Sound

TUNED_KEY = "duckwalk.prompt_format"
"""A GGUF file with this key was tuned on the duck's short prompt. Any other gets a chat prompt."""

Chat = Sequence[tuple[Literal["system", "user", "assistant"], str]]


Checkpoint = Callable[[], None]
"""An engine calls it between two steps. It may raise, to give the job up, and the engine is none the worse."""


def carry_on() -> None:
    """The checkpoint of a job that nothing interrupts."""


class EngineFailure(Exception):
    """An engine could not answer. The message holds no code or speech."""


@dataclass(frozen=True)
class Completion:
    text: str
    surprise: float = 0
    """Mean negative log-probability of its tokens: high when the model was guessing. 0 if it cannot say."""
    worst_surprise: float = 0


@dataclass
class Usage:
    """Tokens so far. One that was still in the cache is not counted again."""

    read: int = 0
    written: int = 0


@runtime_checkable
class Metered(Protocol):
    usage: Usage


class Hearing(Protocol):
    def transcribe(self, samples: Samples, names: Sequence[str] = ()) -> str:
        """The words in at most 30 s of sound at `HEARING_HZ`. `names`, in plain words, may come up in it."""


class Voice(Protocol):
    def speak(self, text: str) -> Sound: ...

    def stream(self, text: str, stretch: float = 1) -> Iterator[Sound]:
        """The same in parts, each as soon as it is made. It lasts `stretch` times as long."""


class ChatModel(Protocol):
    def chat(self, messages: Chat, max_tokens: int, temperature: float = 0) -> str: ...


@runtime_checkable
class TunedModel(Protocol):
    """A model that continues plain text, and does not read again what it read last time."""

    def read(self, prompt: str) -> None:
        """Ahead of need, so that a prompt which begins with this one costs only the rest."""

    def complete(self, prompt: str, max_tokens: int, stop: str, temperature: float = 0) -> Completion:
        """Ends with the first of the characters in `stop`, which is kept."""

    def choose(self, prompt: str, options: Sequence[str]) -> list[float]:
        """How likely each option is to come next, judged by its first token. They sum to one."""


LanguageModel = ChatModel | TunedModel
