"""The language model's part in a walk: it words the planner's move, and shortens a sentence for the brief."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Protocol

from duckwalk.redaction.rules import redact
from duckwalk.settings.wording import Wording
from duckwalk_mind.asking.prompt import TunedPrompt, tag
from duckwalk_mind.conversation import Asked, Conversation, Said
from duckwalk_mind.language.english import tidy
from duckwalk_mind.vocabulary import Act, Move
from duckwalk_models.engines.protocols import ChatModel, Completion, LanguageModel, TunedModel

_QUESTION_TOKENS = 40
_CLAIM_TOKENS = 64
_RETRY_TEMPERATURE = 0.6
# When the prompt outgrows the first, old lines go until it is under the second. Between those jumps it only
# grows, so the model need not read it again.
_WINDOW_WORDS = (230, 110)
_OPENING_LINES = 3
"""They state the problem, so they stay."""


class Phraser(Protocol):
    def read(self, conversation: Conversation) -> None:
        """Ahead of need, if the model can."""

    def move_odds(self, conversation: Conversation) -> dict[Move, float]:
        """How well each move would fit here. Empty if the model cannot say."""

    def act_odds(self, conversation: Conversation, sentence: str) -> dict[Act, float]:
        """What the sentence does, coming next. Empty if the model cannot say."""

    def ask(self, conversation: Conversation, move: Move, subject: str, vary: bool) -> Completion:
        """A tuned model has learnt to find the subject itself, and the critic checks its choice."""

    def shorten(self, sentence: str, act: Act, vary: bool) -> str: ...


def phraser_for(model: LanguageModel, prompts: Wording) -> Phraser:
    return TunedPhraser(model, prompts) if isinstance(model, TunedModel) else ChatPhraser(model, prompts)


class TunedPhraser:
    def __init__(self, model: TunedModel, prompts: Wording) -> None:
        self._model = model
        self._prompt = TunedPrompt(prompts)

    def read(self, conversation: Conversation) -> None:
        self._model.read(self._so_far(conversation))

    def move_odds(self, conversation: Conversation) -> dict[Move, float]:
        prompt = self._so_far(conversation) + self._prompt.duck
        return dict(zip(Move, self._model.choose(prompt, [self._prompt.move(move) for move in Move]), strict=True))

    def act_odds(self, conversation: Conversation, sentence: str) -> dict[Act, float]:
        prompt = self._so_far(conversation, Said(sentence, Act.CHAT, 0)) + self._prompt.act
        return dict(zip(Act, self._model.choose(prompt, [f" {tag(act)}" for act in Act]), strict=True))

    def ask(self, conversation: Conversation, move: Move, subject: str, vary: bool) -> Completion:
        prompt = self._so_far(conversation) + self._prompt.duck + self._prompt.move(move)
        made = self._model.complete(prompt, _QUESTION_TOKENS, "?\n", _RETRY_TEMPERATURE * vary)
        # Typed or recognised text may hold `name()`, and the model copies it as it stands.
        return replace(made, text=re.sub(r"`|(?<=\w)\(\)", "", made.text).strip())

    def shorten(self, sentence: str, act: Act, vary: bool) -> str:
        prompt = self._prompt.claim(sentence, act)
        return self._model.complete(prompt, _CLAIM_TOKENS, "\n", _RETRY_TEMPERATURE * vary).text.strip()

    def _so_far(self, conversation: Conversation, *coming: Said) -> str:
        parts = [self._prompt.header(conversation.clues.headline, conversation.clues.touched)]
        walker_has_floor = False
        for line in _window([*conversation.lines, *coming]):
            if isinstance(line, Said):
                parts.append(f"{'' if walker_has_floor else self._prompt.walker} {redact(line.text)}")
            elif isinstance(line.move, Move):
                parts.append(f"{self._prompt.duck}{self._prompt.move(line.move)} {line.text}")
            else:
                continue
            walker_has_floor = isinstance(line, Said)
        return "".join(parts)


class ChatPhraser:
    def __init__(self, model: ChatModel, prompts: Wording) -> None:
        self._model = model
        self._prompts = prompts

    def read(self, conversation: Conversation) -> None:
        pass

    def move_odds(self, conversation: Conversation) -> dict[Move, float]:
        return {}

    def act_odds(self, conversation: Conversation, sentence: str) -> dict[Act, float]:
        return {}

    def ask(self, conversation: Conversation, move: Move, subject: str, vary: bool) -> Completion:
        *earlier, (_, said) = chat_messages(conversation, self._prompts, self._prompts.line("chat.system"))
        last = self._prompts.line("chat.instruction", said=said, aim=self._prompts.line(f"aims.{move}")).strip()
        last += self._prompts.line("chat.subject", subject=subject) * bool(subject)
        text = tidy(self._model.chat([*earlier, ("user", last)], _QUESTION_TOKENS * 2, _RETRY_TEMPERATURE * vary))
        # A chat model wraps its question in pleasantries, which need not sink it.
        question = re.search(r'(?:^|(?<=[.!:] ))"?((?:(?![.!:] )[^?])+\?)', text)
        return Completion(question[1].strip() if question else text)

    def shorten(self, sentence: str, act: Act, vary: bool) -> str:
        request = self._prompts.line("chat.claim", sentence=sentence)
        return tidy(self._model.chat([("user", request)], _CLAIM_TOKENS, _RETRY_TEMPERATURE * vary)).strip('"')


def chat_messages(
    conversation: Conversation, prompts: Wording, system: str
) -> list[tuple[Literal["system", "user", "assistant"], str]]:
    """Roles alternate, beginning and ending with the user, as chat templates demand."""
    clues = conversation.clues
    if clues.headline or clues.touched:
        system += " " + prompts.line("chat.context", error=clues.headline or "none", touched=clues.touched or "unknown")
    messages: list[tuple[Literal["system", "user", "assistant"], str]] = [("system", system), ("user", "")]
    for line in _window(conversation.lines):
        if isinstance(line, Said):
            messages[-1] = ("user", f"{messages[-1][1]} {redact(line.text)}".strip())
        elif messages[-1][1]:
            messages += [("assistant", line.text), ("user", "")]
    return messages


def _window(lines: Sequence[Said | Asked]) -> list[Said | Asked]:
    opening, rest = lines[:_OPENING_LINES], lines[_OPENING_LINES:]
    most, least = _WINDOW_WORDS
    sizes = [line.text.count(" ") + 1 for line in rest]
    start = total = 0
    for end, size in enumerate(sizes):
        total += size
        if total > most:
            while total > least and start < end:
                total -= sizes[start]
                start += 1
    return [*opening, *rest[start:]]
