"""Rebuild the duck's adapters and classifiers from its dialogues.

Nobody needs this to use DuckWalk: the results ship with it. It needs the `train` extra and four or five hours of
one core, and goes on from its checkpoint if it is stopped. Afterwards, run `duckwalk models fetch` and
`duckwalk eval mind`.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

EXAMPLE = "duckwalk models train --only phraser-135m"
_PARTS = ("classifiers", "phraser-135m", "phraser-360m")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--only", action="append", choices=_PARTS, help="just this part; repeatable")
    parser.add_argument(
        "--epochs",
        type=int,
        choices=range(1, 10),
        default=1,
        metavar="N",
        help="passes over the dialogues (default: 1)",
    )
    parser.add_argument(
        "--attempts", choices=("zero2", "pi5"), help="instead, collect this phraser's attempts for grading"
    )
    parser.add_argument("--output", type=Path, metavar="DIR", help="write here instead of over the shipped weights")


def run(arguments: Namespace) -> None:
    from duckwalk.settings.folders import Folders
    from duckwalk_mind import weights
    from duckwalk_mind.training.attempts import GRADED, collect_attempts
    from duckwalk_mind.training.recipe import train
    from duckwalk_models.cache import ModelCache
    from duckwalk_models.engines.loading import Engines

    if arguments.attempts:
        collect_attempts(Engines.configured(Folders.from_environment(), arguments.attempts))
        print(f"The attempts are in {GRADED}. Grade its sheet.md, if there is one, into a .txt file beside it.")
        return
    output = arguments.output or Path(weights.__file__).parent
    train(arguments.only or _PARTS, ModelCache(Folders.from_environment().models), output, arguments.epochs)
    print(f"The weights are in {output}. Merge them with: duckwalk models fetch")
