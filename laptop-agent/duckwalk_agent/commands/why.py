"""Explain the last nudge, and what the stuck score rests on now."""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json
from duckwalk_agent.commands.status import show

EXAMPLE = "duckwalk why"


def configure(parser: ArgumentParser) -> None:
    add_json(parser)


def run(arguments: Namespace) -> None:
    show(arguments, in_full=True)
