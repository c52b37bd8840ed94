"""The mind's side of a notice walk, put together. It keeps nothing between calls."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from duckwalk.messages import Entry, Fact
from duckwalk_mind.language.english import English, words
from duckwalk_mind.noticing.checks import entry_faults
from duckwalk_mind.noticing.entries import Writer
from duckwalk_mind.noticing.marks import FIRST_TRY, RETRY, cut_by_model
from duckwalk_mind.noticing.missions import Missions
from duckwalk_mind.noticing.pieces import Piece, bound, cut_by_rule
from duckwalk_mind.noticing.speech import LINK, QUESTION_MARK, Speech, one_line
from duckwalk_mind.wording import load_wording
from duckwalk_models.catalogue import find_model
from duckwalk_models.engines.loading import Engines
from duckwalk_models.engines.protocols import Checkpoint, EngineFailure, TunedModel, carry_on

_NAME_WORDS = 4
_FACTS_READ_BACK = 5


class Noticer:
    def __init__(self, model: TunedModel | None, config_folder: Path | None = None) -> None:
        """With no model, every entry is the plain one."""
        self._model = model
        self._wording = load_wording("notes", config_folder)
        self.speech = Speech(English(load_wording("words", config_folder)), self._wording)
        self._writer = Writer(self.speech, self._wording)
        self.missions = Missions(self.speech, load_wording("missions", config_folder))

    def entry(self, mission: str, said: str, walker_name: str = "") -> Entry:
        walker = self._walker(walker_name)

        def written(pieces: Iterable[Piece]) -> Entry:
            return self._writer.entry(mission, said, walker, bound(pieces, said, self.speech))

        plain = written(cut_by_rule(said, self.speech))
        if self._model and words(said) and not self.speech.is_all_foreign(said):
            with suppress(EngineFailure):  # the entry's source records it
                for caution in (FIRST_TRY, RETRY):
                    entry = written(cut_by_model(said, self._model, self._wording, self.speech, caution))
                    if not self.faults(entry, walker_name) and not _misses(entry, plain):
                        return replace(entry, source="model" if caution is FIRST_TRY else "retry")
        return plain

    def faults(self, entry: Entry, walker_name: str = "") -> list[str]:
        """The rules that an entry breaks."""
        return list(entry_faults(entry, self._walker(walker_name), self.speech, self._wording))

    def mission(self, kind: str, facts: Sequence[Fact], last_missions: Sequence[str], seed: int) -> str:
        """`kind` is walk, nature or explore. Facts and missions come oldest first."""
        return self.missions.choose(kind, facts, last_missions, seed)

    def _walker(self, name: str) -> str:
        usable = QUESTION_MARK.sub("", LINK.sub("", one_line(name))).split()[:_NAME_WORDS]
        return " ".join(usable) or self._wording.line("entry.unnamed")


def load_noticer(engines: Engines, checkpoint: Checkpoint = carry_on) -> Noticer:
    """Raises DuckWalkError if its model has not been fetched. `Noticer(None)` needs none."""
    from duckwalk_models.engines.language.llama import Llama

    model = Llama(engines.cache.path(find_model(engines.profile.noticing)), engines.profile, checkpoint)
    return Noticer(model, engines.folders.config)


def remembered(facts: Sequence[Fact], config_folder: Path | None = None) -> str:
    """What the duck says when asked what it remembers: the latest things, in the walker's words. Oldest first."""
    wording = load_wording("notes", config_folder)
    texts = list(dict.fromkeys(fact.text for fact in [fact for fact in facts if fact.thing] or facts))
    latest = " ".join(texts[-_FACTS_READ_BACK:])
    return wording.line("remembered.some", facts=latest) if latest else wording.line("remembered.none")


def _misses(entry: Entry, plain: Entry) -> bool:
    """The model took for chatter what even the rules can see was noticed."""
    quoted = " ".join(fact.quote for fact in entry.facts)
    return not quoted and any(fact.thing for fact in plain.facts)
