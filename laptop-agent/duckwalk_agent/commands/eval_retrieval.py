"""Measure how often the index finds the file that answers a question, beside plain BM25.

The questions ship with DuckWalk, and are about packages that are installed beside it. Nothing is written.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json

EXAMPLE = "duckwalk eval retrieval"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--practice", action="store_true", help="ask the questions that are for tuning")
    add_json(parser)


def run(arguments: Namespace) -> None:
    from duckwalk.json_lines import print_json
    from duckwalk.text import aligned
    from duckwalk_agent.desk.index.evaluation.scoring import TOP, ask_all, shares

    name = "practice" if arguments.practice else "held-out"
    left_out: list[str] = []
    results = list(ask_all(name, left_out))
    ways = shares(results)
    if arguments.json:
        print_json({"set": name, "questions": len(results), **ways, "left_out": left_out, "results": results})
        return
    rows = [(way.replace("_", " "), f"{one['first']:.0%}", f"{one['top_three']:.0%}") for way, one in ways.items()]
    print(*aligned([(f"{len(results)} {name} questions", "first", "top three"), *rows]), sep="\n")
    for missed in (one for one in results if not one.rank or one.rank > TOP):
        print(f"missed: {missed.package}/{missed.file}: {missed.question}")
    for reason in left_out:
        print(f"left out: {reason}")
