"""From the dialogues to everything in `duckwalk_mind.weights`."""

from collections.abc import Iterable
from pathlib import Path

from duckwalk_mind.asking.prompt import TunedPrompt
from duckwalk_mind.training.corpus import DIALOGUES, SIMPLE, read_dialogues, split
from duckwalk_mind.wording import load_wording
from duckwalk_models.cache import ModelCache
from duckwalk_models.catalogue import find_model
from duckwalk_models.conversion.adapters import save_adapter
from duckwalk_models.preparation import download_sources


def train(parts: Iterable[str], cache: ModelCache, output: Path, epochs: int) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for part in parts:
        if part == "classifiers":
            from duckwalk_mind.training.classifiers import train_classifiers, train_critic

            train_classifiers(*split(read_dialogues(DIALOGUES) + read_dialogues(SIMPLE)), output)
            train_critic(output)
        else:
            from duckwalk_mind.training.lora import Tuning

            tuning = Tuning(download_sources(cache, find_model(part)), TunedPrompt(load_wording("prompts")))
            # First the varied questions, to learn the work; then the simple ones, to stay within its powers.
            for stage in (DIALOGUES, SIMPLE):
                tuning.train(*split(read_dialogues(stage)), epochs, cache.folder / f"{part}-{stage.name}.checkpoint")
            save_adapter(output / f"{part}.npz", tuning.factors())
