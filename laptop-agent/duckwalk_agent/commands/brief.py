"""Show what a walk found: what to try first, then what you worked out."""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json

EXAMPLE = "duckwalk brief"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("walk", nargs="?", metavar="WALK", help="its number or id (default: the latest)")
    add_json(parser)


def run(arguments: Namespace) -> None:
    from contextlib import closing

    from duckwalk.json_lines import print_json
    from duckwalk.settings.folders import Folders
    from duckwalk_agent.display import brief_json, brief_text
    from duckwalk_agent.store import open_laptop_store
    from duckwalk_agent.walks import find_walk

    with closing(open_laptop_store(Folders.from_environment())) as store:
        stored = find_walk(store, arguments.walk)
    if arguments.json:
        print_json(brief_json(stored))
    else:
        print(brief_text(stored))
