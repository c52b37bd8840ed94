"""From the dialogues and the marked notes to everything in `duckwalk_mind.weights`."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from duckwalk_mind.asking.prompt import TunedPrompt
from duckwalk_mind.training.corpus import DIALOGUES, FOCUSED, SIMPLE, read_dialogues, split
from duckwalk_mind.training.marked_notes import NOTES, note_trees
from duckwalk_mind.training.trees import Tokenize, Tree, grow
from duckwalk_mind.wording import load_wording
from duckwalk_models.cache import ModelCache
from duckwalk_models.catalogue import find_model
from duckwalk_models.conversion.adapters import save_adapter
from duckwalk_models.preparation import download_sources

_FOCUSED_DIALOGUES = {"phraser-360m": 600}
"""It takes three times as long over each as the 135M, which reads them all."""
_CHECKED_DIALOGUES = 6


@dataclass(frozen=True)
class _Stage:
    name: str
    trees: list[Tree]
    checks: list[Tree]
    learning_rate: float


def train(parts: Iterable[str], cache: ModelCache, output: Path, epochs: int) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for part in parts:
        if part == "classifiers":
            from duckwalk_mind.training.classifiers import train_classifiers, train_critic

            dialogues = [dialogue for folder in (DIALOGUES, SIMPLE, FOCUSED) for dialogue in read_dialogues(folder)]
            train_classifiers(*split(dialogues), output)
            train_critic(output)
        else:
            from duckwalk_mind.training.lora import Tuning

            tuning = Tuning(download_sources(cache, find_model(part)))
            for stage in _stages(part, tuning.tokenize, epochs):
                checkpoint = cache.folder / f"{part}-{stage.name}.checkpoint"
                tuning.train(stage.trees, stage.checks, stage.learning_rate, checkpoint)
            save_adapter(output / f"{part}.npz", tuning.factors())


def _stages(part: str, tokenize: Tokenize, epochs: int) -> Iterator[_Stage]:
    if part.startswith("noticer"):
        yield _Stage(NOTES.name, *note_trees(load_wording("notes"), tokenize, epochs), learning_rate=8e-4)
        return
    prompt = TunedPrompt(load_wording("prompts"))
    # The varied questions teach the work, the simple ones keep it within its powers, and the last, to choose.
    # Each has its learning rate, how much a turn's second-best move counts, and the most dialogues in a pass.
    for folder, learning_rate, runner_up, most in (
        (DIALOGUES, 8e-4, 1.0, None),
        (SIMPLE, 8e-4, 1.0, None),
        (FOCUSED, 5e-4, 0.5, _FOCUSED_DIALOGUES.get(part)),
    ):
        dialogues, unseen = split(read_dialogues(folder))
        chance = random.Random(0)
        order = [dialogue for _ in range(epochs) for dialogue in chance.sample(dialogues, len(dialogues))[:most]]
        trees = [grow(dialogue, prompt, tokenize, chance, runner_up) for dialogue in order]
        checks = [grow(dialogue, prompt, tokenize) for dialogue in unseen[:_CHECKED_DIALOGUES]]
        yield _Stage(folder.name, trees, checks, learning_rate)
