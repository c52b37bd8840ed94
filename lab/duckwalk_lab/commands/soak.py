"""Take hundreds of walks, with kills and cuts at random points.

A real agent and a real duck run in a scratch folder. It exits with 1 if a committed turn is lost, a brief is doubled,
or memory or open files grow over the last walks, in which nothing is killed.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json, add_profile

EXAMPLE = "duckwalk soak --real-models --walks 25"

_SCRIPTED_WALKS, _REAL_WALKS, _MOST_WALKS = 500, 25, 100_000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--walks", type=int, metavar="N", help=f"how many (default: {_SCRIPTED_WALKS}, or {_REAL_WALKS} on real models)"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="picks the faults and their moments")
    parser.add_argument("--real-models", action="store_true", help="hear, think and speak with models, not a script")
    add_profile(parser, default="zero2")
    add_json(parser)


def run(arguments: Namespace) -> int:
    import signal
    from functools import partial

    from duckwalk.errors import DuckWalkError
    from duckwalk_lab.drills.staging.scene import Form, play
    from duckwalk_lab.soak.run import soak

    walks = arguments.walks
    if walks is None:
        walks = _REAL_WALKS if arguments.real_models else _SCRIPTED_WALKS
    if not 1 <= walks <= _MOST_WALKS:
        raise DuckWalkError(f"Cannot take {walks} walks. Give --walks a number from 1 to {_MOST_WALKS:,}.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that both programs are stopped too
    form = Form(arguments.profile or "zero2", is_short=not arguments.real_models)
    verdict = play("soak", partial(soak, walks=walks, seed=arguments.seed), form)
    verdict.show(arguments.json)
    return int(verdict.outcome == "failed")
