"""From the dialogues to everything in `duckwalk_mind.weights`."""

from collections.abc import Iterable
from pathlib import Path

from duckwalk_mind.asking.prompt import TunedPrompt
from duckwalk_mind.training.corpus import DIALOGUES, FOCUSED, SIMPLE, read_dialogues, split
from duckwalk_mind.wording import load_wording
from duckwalk_models.cache import ModelCache
from duckwalk_models.catalogue import find_model
from duckwalk_models.conversion.adapters import save_adapter
from duckwalk_models.preparation import download_sources

_FOCUSED_DIALOGUES = {"phraser-360m": 600}
"""It takes three times as long over each as the 135M, which reads them all."""


def train(parts: Iterable[str], cache: ModelCache, output: Path, epochs: int) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for part in parts:
        if part == "classifiers":
            from duckwalk_mind.training.classifiers import train_classifiers, train_critic

            dialogues = [dialogue for folder in (DIALOGUES, SIMPLE, FOCUSED) for dialogue in read_dialogues(folder)]
            train_classifiers(*split(dialogues), output)
            train_critic(output)
        else:
            from duckwalk_mind.training.lora import Stage, Tuning

            tuning = Tuning(download_sources(cache, find_model(part)), TunedPrompt(load_wording("prompts")))
            # The varied questions teach the work, the simple ones keep it within its powers, and the last, to choose.
            focused = Stage(FOCUSED, learning_rate=5e-4, runner_up=0.5, most=_FOCUSED_DIALOGUES.get(part))
            for stage in (Stage(DIALOGUES), Stage(SIMPLE), focused):
                tuning.train(stage, epochs, cache.folder / f"{part}-{stage.folder.name}.checkpoint")
            save_adapter(output / f"{part}.npz", tuning.factors())
