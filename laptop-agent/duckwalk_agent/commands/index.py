"""Index this project's code, so that the duck can find its way around it.

It honours .gitignore, opens no .env or key file, and redacts what it keeps, in .duckwalk/. `ask` does this by itself.
"""

import sys
from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json
from duckwalk_agent.commands.desk_options import add_folder

EXAMPLE = "duckwalk index --changed"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--changed", action="store_true", help="read only the files that have changed")
    parser.add_argument("--todos", action="store_true", help="list the TODOs too")
    add_folder(parser)
    add_json(parser)


def run(arguments: Namespace) -> None:
    from dataclasses import asdict

    from duckwalk.json_lines import print_json
    from duckwalk.settings.config import load_config
    from duckwalk.settings.folders import Folders
    from duckwalk.text import counted
    from duckwalk_agent.desk.index import desk_root, open_index
    from duckwalk_agent.desk.verification.witness import witnessed
    from duckwalk_agent.projects.privacy import Privacy

    root, privacy = desk_root(arguments.folder), Privacy(load_config(Folders.from_environment()).agent.exclude)
    with witnessed(root, "index"), open_index(root, privacy, afresh=not arguments.changed) as index:
        done = index.refresh(_show_progress if sys.stderr.isatty() else None)
        symbols, todos = index.symbol_count(), index.todos()
    listed = todos if arguments.todos else []
    if arguments.json:
        counts = {"root": str(root), **asdict(done), "symbols": symbols, "todos": len(todos)}
        print_json(counts | ({"todo_list": listed} if arguments.todos else {}))
        return
    for todo in listed:
        print(f"{todo.file}:{todo.line}  {todo.text}")
    print(f"{root}: {counted(done.files, 'file')}, {counted(symbols, 'symbol')} and {counted(len(todos), 'TODO')}.")
    others = [f"dropped {done.removed}"] * bool(done.removed)
    others += [f"left out {done.skipped} as binary, minified or over 1 MB"] * bool(done.skipped)
    print("; ".join([f"Read {done.indexed} in {done.seconds * 1000:,.0f} ms", *others]) + ".")


def _show_progress(done: int, total: int) -> None:
    print("\r\x1b[K" + f"Indexing: {done:,} of {total:,} files" * (done < total), end="", file=sys.stderr, flush=True)
