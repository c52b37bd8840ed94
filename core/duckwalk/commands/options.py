"""Arguments that several commands share."""

from argparse import ArgumentParser

PROFILE_NAMES = ("auto", "zero2", "pi5", "laptop")


def add_profile(parser: ArgumentParser, default: str = "the config's, or the one that suits this machine") -> None:
    parser.add_argument("--profile", type=str.lower, choices=PROFILE_NAMES, help=f"which models (default: {default})")


def add_events(parser: ArgumentParser) -> None:
    parser.add_argument("--events", action="store_true", help="print each event as JSON, with its code and speech")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
