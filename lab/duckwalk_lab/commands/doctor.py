"""Check every part, and say how to mend what is wrong.

On a Raspberry Pi it walks you through the duck's body, aloud and in print. Answer with the button, or type Enter, y
or n. On a laptop it checks the agent, the way to the duck, the models, the engines and the sound card.
It changes nothing, and exits with 1 if a check fails.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json, add_profile

EXAMPLE = "duckwalk doctor --no-questions --json"


def configure(parser: ArgumentParser) -> None:
    add_profile(parser)
    add_json(parser)
    parser.add_argument("--no-questions", action="store_true", help="check only what needs nobody to be there")
    parser.add_argument("--simulate", action="store_true", help="check a simulated body, worked by a simulated builder")


def run(arguments: Namespace) -> int:
    import sys

    from duckwalk.json_lines import print_json
    from duckwalk.settings.folders import Folders
    from duckwalk_lab.doctor.assembly import arrange
    from duckwalk_lab.doctor.examination import examine, sum_up
    from duckwalk_lab.doctor.findings import described, failures
    from duckwalk_lab.doctor.machine import Machine

    def show(text: str) -> None:
        print(text, file=sys.stderr if arguments.json else sys.stdout)

    folders, findings = Folders.from_environment(), {}
    asks = not arguments.no_questions
    with arrange(folders, Machine(), arguments.profile, asks, arguments.simulate, show) as (visit, checks):
        for name, finding in examine(visit, checks):
            findings[name] = finding
            if not arguments.json:
                show(described(name, finding))
        sum_up(visit, findings)
    if arguments.json:
        rows = [{"check": name, **vars(finding)} for name, finding in findings.items()]
        print_json({"ok": not failures(findings), "profile": visit.engines.profile.name, "checks": rows})
    return 1 if failures(findings) else 0
