"""Show the lines that explain a failure, and its signature.

Each file is a command's output or a CI log, of any size, plain or gzipped.
"""

from argparse import ArgumentParser, Namespace

EXAMPLE = "duckwalk try failure build.log"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")


def run(arguments: Namespace) -> None:
    import gzip
    import zlib
    from pathlib import Path

    from duckwalk.errors import DuckWalkError
    from duckwalk.json_lines import print_json
    from duckwalk_agent.failures.excerpt import excerpt, signature

    for name in arguments.files:
        with Path(name).open("rb") as file:
            try:
                text = excerpt(gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file)
            except (EOFError, zlib.error, gzip.BadGzipFile):
                raise DuckWalkError(f"{name} is a damaged gzip file. Fetch it again.") from None
        print_json({"file": name, "excerpt": text, "signature": signature(text)})
