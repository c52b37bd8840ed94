"""Show every model, its size, and whether it is ready."""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json

EXAMPLE = "duckwalk models list"


def configure(parser: ArgumentParser) -> None:
    add_json(parser)


def run(arguments: Namespace) -> None:
    from duckwalk.json_lines import print_json
    from duckwalk.settings.folders import Folders
    from duckwalk_models.inventory import take_inventory

    entries = take_inventory(Folders.from_environment().models, thorough=False)
    if arguments.json:
        print_json({"models": entries})
        return
    print(f"{'model':<20}{'kind':<10}{'status':<10}{'download':>9}{'on disk':>10}  profiles")
    for entry in entries:
        sizes = f"{entry.download_mb:>6} MB{f'{entry.size_mb} MB' if entry.size_mb else '-':>10}"
        print(f"{entry.name:<20}{entry.kind:<10}{entry.status:<10}{sizes}  {' '.join(entry.profiles)}".rstrip())
