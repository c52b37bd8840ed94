"""Measure the stuck score and its nudges on public traces, beside a plain timer.

DIR holds traces-cyber-dojo/ and, if you have it, traces-penn/. docs/stuck.md says what is measured.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from duckwalk.commands.options import add_json

EXAMPLE = "duckwalk eval stuck ../shared/data"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("../shared/data"), metavar="DIR", help="(default: %(default)s)"
    )
    parser.add_argument("--save", type=Path, metavar="FILE", help="instead, fit the default model and write it here")
    add_json(parser)


def run(arguments: Namespace) -> None:
    import msgspec

    from duckwalk.json_lines import print_json
    from duckwalk_agent.stuck.evaluation import as_text, evaluate, fitted, labelled_rows
    from duckwalk_agent.stuck.model import default_model
    from duckwalk_agent.stuck.traces import public_traces

    sets = public_traces(arguments.folder)
    if arguments.save:
        model = fitted(list(labelled_rows(sets["cyber-dojo"])))
        arguments.save.write_bytes(msgspec.json.format(msgspec.json.encode(model)) + b"\n")
    elif arguments.json:
        print_json(evaluate(sets, default_model()))
    else:
        print(as_text(evaluate(sets, default_model())))
