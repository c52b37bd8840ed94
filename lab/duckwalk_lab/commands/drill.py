"""Break things on purpose, and check that no walk is lost.

Each drill runs a real agent and a real duck in a scratch folder, with a network between them that is really cut.
Your own walks and config are not touched. It exits with 1 if a drill fails.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json, add_profile

EXAMPLE = "duckwalk drill duck-killed full-disk"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="the drills to run (default: all)")
    parser.add_argument("--list", action="store_true", help="name the drills, and run none")
    pace = parser.add_mutually_exclusive_group()
    pace.add_argument("--short", action="store_true", help="scripted models, fewer rounds, and no limit on any time")
    pace.add_argument("--real-time", action="store_true", help="`offline` really waits, and does not move the clocks")
    add_profile(parser, default="zero2")
    add_json(parser)


def run(arguments: Namespace) -> int:
    import signal

    from duckwalk.json_lines import print_json
    from duckwalk_lab.drills.catalogue import chosen, summary
    from duckwalk_lab.drills.staging.scene import Form, play

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that both programs are stopped too
    form, has_failed = Form(arguments.profile or "zero2", arguments.short, arguments.real_time), False
    for name, drill in chosen(arguments.names).items():
        if arguments.list and arguments.json:
            print_json({"name": name, "summary": summary(drill)})
        elif arguments.list:
            print(f"{name:15}{summary(drill)}")
        else:
            verdict = play(name, drill, form)
            verdict.show(arguments.json)
            has_failed |= verdict.outcome == "failed"
    return int(has_failed)
