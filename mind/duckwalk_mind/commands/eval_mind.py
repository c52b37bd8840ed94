"""Compare the duck's questions and briefs with its baselines.

Form, freshness and repeats are counted here. Leaks, relevance and briefs need a grader: grades for the shipped
models come with DuckWalk, and whatever they do not cover is written to sheet.md in the --work folder, blind, with
its rubric. Have a person or a large model fill it in, then run again with --grades.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from duckwalk.commands.options import add_json, add_profile
from duckwalk_mind.commands.grading_options import add_grading, hand_over, work_folder

EXAMPLE = "duckwalk eval mind --profile zero2 --work eval-zero2"
_DUCKS = ("templates", "untuned", "tuned", "guarded", "assistant")


def configure(parser: ArgumentParser) -> None:
    add_profile(parser)
    parser.add_argument(
        "--duck", action="append", choices=_DUCKS, help="only this duck; `guarded` is the one that ships"
    )
    parser.add_argument(
        "--set", action="append", choices=("held-out", "briefs", "practice"), help="(default: held-out and briefs)"
    )
    parser.add_argument("--data", type=Path, metavar="DIR", help="also use socratic/ and bugs/ in this folder")
    parser.add_argument(
        "--baseline-every",
        type=int,
        choices=range(1, 100),
        default=8,
        metavar="N",
        help="untuned, tuned and assistant answer one scenario in N (default: 8)",
    )
    add_grading(parser, "answers")
    parser.add_argument(
        "--seance", action="store_true", help="check the five voices against the plain duck, on one scenario in N"
    )
    add_json(parser)


def run(arguments: Namespace) -> None:
    from duckwalk.json_lines import print_json
    from duckwalk.settings.folders import Folders
    from duckwalk_mind.evaluation.answers import collect
    from duckwalk_mind.evaluation.cases import own_scenarios, public_scenarios
    from duckwalk_mind.evaluation.ducks import Ducks
    from duckwalk_mind.evaluation.grading import SHIPPED_GRADES, read_grades, sheet
    from duckwalk_mind.evaluation.report import as_text, make_report
    from duckwalk_mind.evaluation.seances import try_voices, voices_as_text
    from duckwalk_models.engines.loading import Engines

    engines = Engines.configured(Folders.from_environment(), arguments.profile)
    grades = read_grades([SHIPPED_GRADES, *arguments.grades])
    scenarios = [one for name in dict.fromkeys(arguments.set or ("held-out", "briefs")) for one in own_scenarios(name)]
    scenarios += public_scenarios(arguments.data) if arguments.data else []
    if arguments.seance:
        model = None if arguments.duck == ["templates"] else engines.language()
        tallies = try_voices(
            model, [one for one in scenarios if one.collection != "briefs"][:: arguments.baseline_every], grades
        )
        if arguments.json:
            print_json({"voices": tallies})
        else:
            print(voices_as_text(tallies))
        return
    with work_folder(arguments) as work:
        kept = work / f"answers-{engines.profile.name}.jsonl"
        answers = collect(Ducks(engines), arguments.duck or _DUCKS, scenarios, arguments.baseline_every, kept)
    report = make_report(scenarios, answers, grades)
    if arguments.json:
        print_json(report)
    else:
        print(as_text(report))
    hand_over(sheet(scenarios, answers, grades), arguments, "answers")
