"""Show where you are now: the branch, what you changed, and the last failure."""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json

EXAMPLE = "duckwalk breadcrumb --json"


def configure(parser: ArgumentParser) -> None:
    add_json(parser)


def run(arguments: Namespace) -> None:
    import textwrap
    import time
    from contextlib import closing
    from pathlib import Path

    from msgspec.structs import asdict

    from duckwalk.json_lines import print_json
    from duckwalk.settings.folders import Folders
    from duckwalk_agent.desk.breadcrumb import make_breadcrumb
    from duckwalk_agent.desk.repository import project_root
    from duckwalk_agent.display import WIDTH
    from duckwalk_agent.store import open_laptop_store

    with closing(open_laptop_store(Folders.from_environment())) as store:
        breadcrumb = make_breadcrumb(store, project_root(Path.cwd()), time.time())
    if arguments.json:
        print_json(asdict(breadcrumb))
    else:
        print(textwrap.fill(breadcrumb.note, WIDTH, break_long_words=False, break_on_hyphens=False))
