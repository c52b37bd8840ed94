"""The ducks that the evaluation compares. Each answers the same turns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from duckwalk.messages import Breadcrumb, Turn
from duckwalk.settings.config import MindConfig
from duckwalk_mind.asking.guard import Guard
from duckwalk_mind.asking.phraser import chat_messages
from duckwalk_mind.conversation import Conversation
from duckwalk_mind.language.clues import read_clues
from duckwalk_mind.mind import Mind
from duckwalk_mind.wording import load_wording
from duckwalk_models.engines.loading import Engines
from duckwalk_models.engines.protocols import LanguageModel, TunedModel
from duckwalk_models.preparation import fetch

SHIPPED, TEMPLATES = "guarded", "templates"
_ASSISTANT = "You are a helpful programming assistant. Help the developer with their problem, briefly."
_ASSISTANT_TOKENS = 60

Duck = Callable[[Breadcrumb | None, Sequence[Turn]], Turn]


class _NoGuard(Guard):
    def fault(self, question: str, conversation: Conversation) -> None:
        return None


class Ducks:
    def __init__(self, engines: Engines) -> None:
        self._engines = engines
        self._model = cache(self._load)
        self.shipped = cache(lambda: Mind(self._model(True), engines.folders.config))

    def named(self, name: str) -> Duck:
        if name == SHIPPED:
            return self.shipped().reply
        if name == TEMPLATES:
            return Mind(None).reply
        if name == "assistant":
            return self._assistant()
        mind = Mind(self._model(name == "tuned"))
        mind.guard = _NoGuard(mind.english)
        return mind.reply

    def _assistant(self) -> Duck:
        model, reader, prompts = self._model(False), Mind(None).reader, load_wording("prompts")
        assert not isinstance(model, TunedModel)

        def answer(breadcrumb: Breadcrumb | None, turns: Sequence[Turn]) -> Turn:
            conversation = reader.read(read_clues(breadcrumb), turns)
            system = f"{_ASSISTANT}\n{breadcrumb.diff[:600] if breadcrumb else ''}"
            return Turn(
                turns[-1].heard,
                model.chat(chat_messages(conversation, prompts, system), _ASSISTANT_TOKENS),
                source="model",
            )

        return answer

    def _load(self, tuned: bool) -> LanguageModel:
        engines = self._engines
        if not tuned:
            engines = replace(engines, config=MindConfig(model=engines.profile.language.replace("phraser", "smollm2")))
            fetch(engines.cache, engines.models[-1:])
        return engines.language()
