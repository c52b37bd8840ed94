"""Check every fetched model against its hash.

Exits with 2 if one is damaged or outdated, or if the profile lacks one. With no --profile, an empty cache is an error.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json, add_profile

EXAMPLE = "duckwalk models verify --profile pi5"


def configure(parser: ArgumentParser) -> None:
    add_profile(parser, default="whatever has been fetched")
    add_json(parser)


def run(arguments: Namespace) -> None:
    from duckwalk.errors import DuckWalkError
    from duckwalk.json_lines import print_json
    from duckwalk.settings.folders import Folders
    from duckwalk_models.inventory import take_inventory

    folder = Folders.from_environment().models
    entries = take_inventory(folder, thorough=True)
    entries = [entry for entry in entries if entry.status != "missing" or arguments.profile in entry.profiles]
    if arguments.json:
        print_json({"models": entries})
    else:
        for entry in entries:
            print(f"{entry.name:<20}{entry.status}")
    if not entries:
        raise DuckWalkError(f"There are no models in {folder}. Run: duckwalk models fetch")
    if bad := [entry for entry in entries if entry.status != "ready"]:
        causes = ", ".join(f"{entry.name} is {entry.status}" for entry in bad)
        raise DuckWalkError(f"{causes}. Run: duckwalk models fetch {' '.join(entry.name for entry in bad)}")
