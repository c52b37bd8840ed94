"""Show where you are now: the branch, what you changed and tried, and the last failure."""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json

EXAMPLE = "duckwalk breadcrumb --json"


def configure(parser: ArgumentParser) -> None:
    add_json(parser)


def run(arguments: Namespace) -> None:
    import time

    from msgspec.structs import asdict

    from duckwalk.json_lines import print_json
    from duckwalk_agent.breadcrumb import make_breadcrumb
    from duckwalk_agent.laptop import this_laptop
    from duckwalk_agent.projects.repository import project_here
    from duckwalk_agent.walks.display import breadcrumb_text

    with this_laptop() as laptop:
        breadcrumb = make_breadcrumb(laptop.store, project_here(), time.time(), laptop.privacy)
    if arguments.json:
        print_json(asdict(breadcrumb))
    else:
        print(breadcrumb_text(breadcrumb))
