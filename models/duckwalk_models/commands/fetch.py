"""Download and prepare models, and mend damaged ones.

With no arguments it fetches what this machine's profile needs. A broken download resumes where it stopped.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import PROFILE_NAMES

EXAMPLE = "duckwalk models fetch --profile zero2"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="MODEL", help="a name from `duckwalk models list`")
    parser.add_argument(
        "--profile", action="append", type=str.lower, choices=PROFILE_NAMES, help="this profile's models; repeatable"
    )
    parser.add_argument("--keep-downloads", action="store_true", help="keep the publishers' files after converting")


def run(arguments: Namespace) -> None:
    from duckwalk.settings.folders import Folders
    from duckwalk_models.cache import ModelCache
    from duckwalk_models.catalogue import find_model, model_label
    from duckwalk_models.engines.loading import Engines
    from duckwalk_models.preparation import fetch

    folders = Folders.from_environment()
    models = [find_model(name) for name in arguments.names]
    for profile in arguments.profile or ([] if models else [None]):
        models += Engines.configured(folders, profile).models
    models = list(dict.fromkeys(models))
    fetch(ModelCache(folders.models), models, thorough=True, keep_downloads=arguments.keep_downloads)
    print(f"Ready in {folders.models}: {', '.join(map(model_label, models))}")
