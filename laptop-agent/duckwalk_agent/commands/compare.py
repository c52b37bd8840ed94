"""Put one question to several models, and see their answers side by side.

A model is a name from `duckwalk models list`, a GGUF file, a server's address (with #MODEL, if it has several), or
PROVIDER:MODEL, such as ollama:llama3.2. A provider's key comes from its variable in the environment. Every answer
passes the same guard. Exit 1 if no model answered.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.errors import DuckWalkError
from duckwalk_agent.commands.desk_options import add_evidence, given_failure

EXAMPLE = 'duckwalk compare "why is the last page missing?" -w phraser-360m -w ollama:llama3.2'
_MAX_TIMEOUT_S = 3600


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("-w", "--with", dest="models", action="append", required=True, metavar="MODEL", help="a model")
    add_evidence(parser)
    parser.add_argument("--allow-remote", action="store_true", help="let your redacted code go to other machines")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="for each answer from a server (default: 120)")


def run(arguments: Namespace) -> int:
    from duckwalk.json_lines import print_json
    from duckwalk_agent.desk.answering.display import show_places
    from duckwalk_agent.desk.comparison import contenders, entries, show_side_by_side
    from duckwalk_agent.desk.hunting.evidence import checked_question
    from duckwalk_agent.desk.index import desk_root
    from duckwalk_agent.desk.verification.witness import witnessed
    from duckwalk_agent.desk.visit import visiting
    from duckwalk_agent.laptop import this_laptop

    question, root = checked_question(" ".join(arguments.question)), desk_root(arguments.folder)
    if not (question or arguments.stdin or arguments.image):
        raise DuckWalkError("There is nothing to ask. Give a question, --stdin or --image.")
    if arguments.timeout is not None and not 0 < arguments.timeout <= _MAX_TIMEOUT_S:
        raise DuckWalkError(f"--timeout should be more than 0 seconds, and at most {_MAX_TIMEOUT_S}.")
    with this_laptop() as laptop, witnessed(root, "compare"), visiting(laptop, root, arguments.depth, None) as visit:
        chosen = contenders(visit.engines, arguments.models, arguments.allow_remote, arguments.timeout)
        look = visit.look(question, given_failure(arguments))
        answers = list(entries(visit, look, chosen, arguments.explain))
    if arguments.json:
        print_json({"asked": question, "places": look.findings.places, "answers": answers})
    else:
        show_places(look.findings.places)
        show_side_by_side(answers)
    return int(all(entry.error for entry in answers))
