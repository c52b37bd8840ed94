"""Measure how often the excerpt finds a build's failure.

DIR holds labels.jsonl, with lines of {"file": a gzipped log, "project", "chunk": the text that explains its failure}.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from duckwalk.commands.options import add_json

EXAMPLE = "duckwalk eval failure ../shared/data/logs"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    add_json(parser)


def run(arguments: Namespace) -> None:
    from duckwalk.json_lines import print_json
    from duckwalk_agent.failures.evaluation import evaluate

    halves = evaluate(arguments.folder)
    if arguments.json:
        print_json({name: dict(counts) for name, counts in halves.items()})
        return
    for name, counts in halves.items():
        shares = (f"{way} {counts[way] / max(1, counts['logs']):.0%}" for way in ("excerpt", "tail", "grep"))
        print(f"{name}, {counts['logs']} logs: {', '.join(shares)}")
