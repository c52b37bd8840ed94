"""Delete a walk, or everything, from this laptop and from the duck.

Everything is every walk, photo, case and signal, the journal's weeks, and what the agent has learnt about you. The
config and the pairing stay, and so does what `ask` and `index` wrote in your projects. It cannot be undone.
"""

import sys
from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json
from duckwalk.errors import DuckWalkError

EXAMPLE = "duckwalk forget 12"


def configure(parser: ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("walk", nargs="?", metavar="WALK", help="its number or id, or `last`")
    which.add_argument("--all", action="store_true", help="everything")
    parser.add_argument("--yes", "-y", action="store_true", help="with --all: do not ask first")
    add_json(parser)


def run(arguments: Namespace) -> None:
    from duckwalk.json_lines import print_json
    from duckwalk.link.keys import load_keys
    from duckwalk.text import counted
    from duckwalk_agent.laptop import this_laptop
    from duckwalk_agent.storage.forgetting import forget_everything, forget_walk
    from duckwalk_agent.walks.store import find_walk

    name = (arguments.walk or "").strip()
    if not (name or arguments.all):
        raise DuckWalkError("Nothing was named to forget. Give a walk's number, or `last`, or --all.")
    if arguments.all and not arguments.yes:
        _confirm()
    with this_laptop() as laptop:
        is_paired = load_keys(laptop.folders.config).is_paired
        if arguments.all:
            done = forget_everything(laptop)
            what = f"{counted(done.walks, 'walk')}, and all that was seen at the desk"
        else:
            done = forget_walk(laptop, stored := find_walk(laptop.store, name))
            what = f"walk {stored.number}"
    if arguments.json:
        print_json(done)
    else:
        duck = " So has the duck." if done.duck_told else " The duck is told when it next connects." * is_paired
        print(f"This laptop has forgotten {what}.{duck}")
        for path in done.set_aside:
            print(f"It may still be in {path}, a damaged store that was set aside. Delete that file too.")


def _confirm() -> None:
    if not sys.stdin.isatty():
        raise DuckWalkError("Forgetting everything cannot be undone, and there is nobody to ask. Add --yes.")
    print("Delete every walk, case and signal, for good? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise DuckWalkError("Nothing was deleted. Answer y to go ahead.")
