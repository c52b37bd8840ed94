"""Show what a walk found: what to try first, then what you worked out. Of a notice walk, its entries."""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json

EXAMPLE = "duckwalk brief"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("walk", nargs="?", metavar="WALK", help="its number or id, or `last` (the default)")
    add_json(parser)


def run(arguments: Namespace) -> None:
    from duckwalk.json_lines import print_json
    from duckwalk.settings.folders import Folders
    from duckwalk_agent.notices import take_from_prompt
    from duckwalk_agent.storage.store import store_for_a_command
    from duckwalk_agent.walks.display import brief_json, brief_text
    from duckwalk_agent.walks.store import find_walk, mark_shown

    folders = Folders.from_environment()
    with store_for_a_command(folders) as store:
        stored = find_walk(store, arguments.walk)
        if not (arguments.json or arguments.walk):  # you have now seen it
            mark_shown(store, stored.number)
            take_from_prompt(folders.state, "brief")
    if arguments.json:
        print_json(brief_json(stored))
    else:
        print(brief_text(stored))
