"""Ask about your code. The duck finds the places, and answers with a question.

It reads the project, and writes only TASKS.md, DUCK_HISTORY.md and .duckwalk/. With no failure given, it uses the
latest that the agent saw here. With no question, it is a conversation.
"""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from duckwalk.commands.options import add_profile
from duckwalk.errors import DuckWalkError
from duckwalk_agent.commands.desk_options import add_evidence, given_failure
from duckwalk_mind.wording import SEANCES

if TYPE_CHECKING:
    from duckwalk_agent.laptop import Laptop

EXAMPLE = 'pytest 2>&1 | duckwalk ask --stdin "why is the last page missing?"'


def configure(parser: ArgumentParser) -> None:
    add_evidence(parser)
    parser.add_argument("--dry-run", action="store_true", help="show what would be read and written, and do neither")
    parser.add_argument("--seance", type=str.lower, choices=SEANCES, help="ask in the voice of a dead language")
    add_profile(parser)
    cases = parser.add_argument_group("solved cases").add_mutually_exclusive_group()
    cases.add_argument("--cases", action="store_true", help="list them")
    cases.add_argument("--export", type=str.lower, choices=("markdown", "anki"), help="print them, or their flashcards")
    cases.add_argument(
        "--case-from",
        nargs="?",
        const="",
        metavar="WALK",
        help="make one from a walk (default: the latest); a question is taken as its root cause",
    )


def run(arguments: Namespace) -> None:
    from duckwalk_agent.desk.hunting.evidence import checked_question
    from duckwalk_agent.laptop import this_laptop

    question = checked_question(" ".join(arguments.question))
    if arguments.question and not (question or arguments.stdin or arguments.image):
        raise DuckWalkError("The question is empty. Give one in words, or none at all for a conversation.")
    with this_laptop() as laptop:
        if arguments.cases or arguments.export or arguments.case_from is not None:
            _cases(laptop, question, arguments)
        else:
            _ask(laptop, question, arguments)


def _ask(laptop: "Laptop", question: str, arguments: Namespace) -> None:
    from duckwalk_agent.desk.conversation import Talk
    from duckwalk_agent.desk.enquiry import dry_run, enquire
    from duckwalk_agent.desk.index import desk_root
    from duckwalk_agent.desk.verification.witness import witnessed
    from duckwalk_agent.desk.visit import visiting
    from duckwalk_agent.walks.setting_off import set_off

    root, seance, handover = desk_root(arguments.folder), arguments.seance or laptop.config.mind.seance, None
    with witnessed(root, "ask"):
        failure = given_failure(arguments)
        with visiting(laptop, root, arguments.depth, arguments.profile, write=not arguments.dry_run) as visit:
            if arguments.dry_run:
                dry_run(visit, visit.look(question, failure), arguments.json)
            elif question or arguments.stdin or arguments.json or arguments.explain:
                enquire(visit, visit.look(question, failure), arguments.explain, seance, arguments.json)
            else:
                handover = Talk(visit, failure, seance).hold()
    if handover:
        set_off(laptop, root, handover)


def _cases(laptop: "Laptop", cause: str, arguments: Namespace) -> None:
    from duckwalk.json_lines import print_json
    from duckwalk_agent.desk.cases.exports import as_markdown, for_anki, show_cases
    from duckwalk_agent.desk.cases.making import case_of_walk
    from duckwalk_agent.desk.cases.store import all_cases, keep_case
    from duckwalk_agent.walks.store import find_walk
    from duckwalk_mind.language.english import English
    from duckwalk_mind.wording import load_wording

    if arguments.case_from is not None:
        english = English(load_wording("words", laptop.folders.config))
        case = case_of_walk(find_walk(laptop.store, arguments.case_from), cause, english)
        cases = [case if arguments.dry_run else keep_case(laptop.store, case)]
    elif not (cases := all_cases(laptop.store)) and not arguments.json:
        print("There are no cases yet. End a conversation with /solved, or use --case-from.", file=sys.stderr)
    if arguments.json:
        print_json({"cases": cases})
    elif arguments.export:
        # Anki reads only UTF-8, whatever the terminal's encoding is.
        sys.stdout.buffer.write((for_anki if arguments.export == "anki" else as_markdown)(cases).encode())
    else:
        show_cases(cases)
