"""Part from the duck.

Both ends drop their keys, and the duck erases what it has from this laptop. It refuses while it has walks to deliver.
"""

from argparse import ArgumentParser, Namespace

EXAMPLE = "duckwalk unpair"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--force", action="store_true", help="even if the duck is away or lost; if it is here, it erases its walks"
    )


def run(arguments: Namespace) -> None:
    from duckwalk_agent.laptop import this_laptop
    from duckwalk_agent.pairing.requests import unpair

    with this_laptop() as laptop:
        unpair(laptop, arguments.force)
