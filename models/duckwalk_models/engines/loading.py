"""Finds and opens the engines that the config and the profile name. Each library is imported only when needed."""

from dataclasses import dataclass, replace
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import MindConfig, load_config
from duckwalk.settings.folders import Folders
from duckwalk_models.cache import ModelCache
from duckwalk_models.catalogue import CATALOGUE, Model, find_model
from duckwalk_models.engines.language.providers import served
from duckwalk_models.engines.protocols import ChatModel, Checkpoint, Hearing, LanguageModel, Voice, carry_on
from duckwalk_models.profiles import Profile, choose_profile


@dataclass(frozen=True)
class Engines:
    folders: Folders
    profile: Profile
    config: MindConfig
    server_timeout_s: float = 20
    """For one answer, waits for a rate limit included."""

    @classmethod
    def configured(cls, folders: Folders, profile: str | None = None) -> "Engines":
        config = load_config(folders).mind
        return cls(folders, choose_profile(config, profile), config)

    @property
    def cache(self) -> ModelCache:
        return ModelCache(self.folders.models)

    @property
    def models(self) -> list[Model]:
        """The catalogue's models that these engines need."""
        names = [self.voice_name] * _is_a_voice(self.voice_name) + [self.profile.noticing]
        names += [self.language_name] * self._language_is_ours
        return [self.hearing_model, *map(find_model, names)]

    @property
    def hearing_model(self) -> Model:
        is_english = self.config.language_code == "en"
        usual = self.profile.hearing if is_english else "whisper-tiny" if self.profile.frugal else "whisper-base"
        if (model := find_model(self.config.hearing.strip() or usual)).kind != "hearing":
            choices = ", ".join(name for name, known in CATALOGUE.items() if known.kind == "hearing")
            raise DuckWalkError(f"`mind.hearing` names {model.name}, which is no recogniser. Use one of: {choices}.")
        if model.is_moonshine and not is_english:
            raise DuckWalkError(f"{model.name} hears only English. Remove `mind.hearing`, or `mind.language`.")
        return model

    def hearing(self, checkpoint: Checkpoint = carry_on) -> Hearing:
        path = self.cache.path(model := self.hearing_model)
        if model.is_moonshine:
            from duckwalk_models.engines.hearing.moonshine import Moonshine

            return Moonshine([path.with_name(name) for name in model.files], self.profile.frugal, checkpoint)
        from duckwalk_models.engines.hearing.whisper import Whisper

        return Whisper(path, self.config.language_code)

    @property
    def voice_name(self) -> str:
        return self.config.voice.strip() or self.profile.voice

    def voice(self, name: str = "", steady: bool = False, checkpoint: Checkpoint = carry_on) -> Voice:
        """`mind.voice` is a name from the catalogue, or a Piper file with its .json beside it."""
        from duckwalk_models.engines.voice.piper import Piper

        if _is_a_voice(name := name or self.voice_name):
            return Piper(self.cache.path(find_model(name)), steady, checkpoint)
        path = self.folders.config / Path(name).expanduser()
        try:
            return Piper(path, steady, checkpoint)
        except ImportError:
            raise
        except Exception:  # noqa: BLE001 - onnxruntime's errors have no narrower base
            choices = ", ".join(filter(_is_a_voice, CATALOGUE))
            raise DuckWalkError(
                f"The voice {path} cannot be read. Give `mind.voice` a Piper .onnx file "
                f"with its .onnx.json beside it, or one of: {choices}."
            ) from None

    def language(self, checkpoint: Checkpoint = carry_on) -> LanguageModel:
        """`mind.model` is a server's address, `provider:model`, a name from the catalogue, or a GGUF file."""
        if not isinstance(found := self.find_language(checkpoint), Path):
            return found
        from duckwalk_models.engines.language.llama import open_gguf

        return open_gguf(found, self.profile, checkpoint)

    def find_language(self, checkpoint: Checkpoint = carry_on) -> ChatModel | Path:
        """Its server or its file, with nothing sent or loaded yet."""
        if server := served(self.language_name, self.folders.config):
            from duckwalk_models.engines.language.server import ChatServer

            server = replace(server, model=server.model or self.config.server_model)
            return ChatServer(server, self.config.allow_remote_server, self.server_timeout_s, checkpoint)
        return self.cache.path(find_model(self.language_name)) if self._language_is_ours else self._own_file()

    @property
    def language_name(self) -> str:
        return self.config.model.strip() or self.profile.language

    @property
    def language_is_tuned(self) -> bool:
        """One of our phrasers, known without loading it."""
        return self._language_is_ours and bool(find_model(self.language_name).adapter)

    @property
    def _language_is_ours(self) -> bool:
        model = CATALOGUE.get(self.language_name.lower().partition(":")[0])
        return model is not None and model.kind == "language"

    def _own_file(self) -> Path:
        path = self.folders.config / Path(self.language_name).expanduser()
        if not path.is_file():
            raise DuckWalkError(
                f"The language model {path} is not a file. Give a GGUF file, an http:// address, "
                "a provider's model like ollama:llama3.2, or a language model from `duckwalk models list`."
            )
        return path


def _is_a_voice(name: str) -> bool:
    return (model := CATALOGUE.get(name.lower())) is not None and model.kind == "voice"
