"""Show the lines that explain a failure, and its signature.

Each file is a command's output or a CI log, of any size, plain or gzipped.
"""

from argparse import ArgumentParser, Namespace

EXAMPLE = "duckwalk try failure build.log"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")


def run(arguments: Namespace) -> None:
    from duckwalk.json_lines import print_json
    from duckwalk.storage.files import open_unzipped
    from duckwalk_agent.failures.excerpt import excerpt, signature

    for name in arguments.files:
        with open_unzipped(name) as file:
            text = excerpt(file)
        print_json({"file": name, "excerpt": text, "signature": signature(text)})
