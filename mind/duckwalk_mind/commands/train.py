"""Rebuild the duck's adapters and classifiers from its dialogues and notes, or its wake word.

Nobody needs this to use DuckWalk: the results ship with it. It needs the `train` extra and four or five hours of
one core, and goes on from its checkpoint if it is stopped. Afterwards, run `duckwalk models fetch` and
`duckwalk eval mind` or `duckwalk eval notes`.

The wake word is rebuilt only with `--only wake-word`, since it needs speech synthesisers too: see docs/wake.md.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

EXAMPLE = "duckwalk models train --only phraser-135m"
_PARTS = ("classifiers", "phraser-135m", "phraser-360m", "noticer-135m")
_WAKE_WORD = "wake-word"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--only", action="append", choices=(*_PARTS, _WAKE_WORD), help="just this part; repeatable")
    parser.add_argument(
        "--epochs",
        type=int,
        choices=range(1, 10),
        default=1,
        metavar="N",
        help="times through the recipe's examples (default: 1)",
    )
    parser.add_argument(
        "--attempts", choices=("zero2", "pi5"), help="instead, collect this phraser's attempts for grading"
    )
    parser.add_argument("--output", type=Path, metavar="DIR", help="write here instead of over the shipped weights")


def run(arguments: Namespace) -> None:
    from duckwalk.settings.folders import Folders
    from duckwalk_mind import weights
    from duckwalk_mind.training.attempts import GRADED, collect_attempts
    from duckwalk_models.cache import ModelCache
    from duckwalk_models.engines.loading import Engines

    if arguments.attempts:
        collect_attempts(Engines.configured(Folders.from_environment(), arguments.attempts))
        print(f"The attempts are in {GRADED}. Grade its sheet.md, if there is one, into a .txt file beside it.")
        return
    cache = ModelCache(Folders.from_environment().models)
    if _WAKE_WORD in (arguments.only or ()):
        _train_wake_word(cache.folder, arguments.output)
    if parts := [part for part in arguments.only or _PARTS if part != _WAKE_WORD]:
        from duckwalk_mind.training.recipe import train

        output = arguments.output or Path(weights.__file__).parent
        train(parts, cache, output, arguments.epochs)
        print(f"The weights are in {output}. Merge them with: duckwalk models fetch")


def _train_wake_word(models: Path, output: Path | None) -> None:
    from duckwalk_mind.training.corpus import DIALOGUES, read_dialogues
    from duckwalk_models.wake import MODEL, WORK_FOLDER
    from duckwalk_models.wake.training.recipe import train

    exchanges = [exchange for dialogue in read_dialogues(DIALOGUES) for exchange in dialogue.exchanges]
    talk = [sentence.text for exchange in exchanges for sentence in exchange.sentences]
    questions = [question.text for exchange in exchanges for question in exchange.questions]
    target = output / MODEL.name if output else MODEL
    print(train(talk, questions, models / WORK_FOLDER, target))
    print(f"The model is {target}. Measure the shipped one with: duckwalk eval wake")
