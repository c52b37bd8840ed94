"""Show at a glance whether the agent runs, how stuck you seem, and when it may nudge."""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json

EXAMPLE = "duckwalk status"


def configure(parser: ArgumentParser) -> None:
    add_json(parser)


def run(arguments: Namespace) -> None:
    show(arguments, in_full=False)


def show(arguments: Namespace, in_full: bool) -> None:
    import time

    from duckwalk.json_lines import print_json
    from duckwalk_agent.laptop import this_laptop
    from duckwalk_agent.nudging.explanation import read_status, status_text, why_text

    with this_laptop() as laptop:
        status = read_status(laptop, time.time())
    if arguments.json:
        print_json(status)
    else:
        print(why_text(status) if in_full else status_text(status))
