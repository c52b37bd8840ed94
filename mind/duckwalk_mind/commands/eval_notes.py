"""Measure how faithfully spoken notes become diary entries.

How often the plain entry is used, and the time taken, are measured here. Invented details, and what was kept, need a
grader: grades for the shipped model come with DuckWalk, and whatever they do not cover is written to sheet.md in the
--work folder, blind, with its rubric. Have a person or a large model fill it in, then run again with --grades.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from duckwalk.commands.options import add_json, add_profile
from duckwalk_mind.commands.grading_options import add_grading, hand_over, work_folder

EXAMPLE = "duckwalk eval notes --work eval-notes"


def configure(parser: ArgumentParser) -> None:
    add_profile(parser)
    parser.add_argument("--notes", type=Path, metavar="FILE", help="these notes, instead of the held-out ones")
    parser.add_argument("--plain", action="store_true", help="measure the plain entry, with no model")
    add_grading(parser, "entries")
    add_json(parser)


def run(arguments: Namespace) -> None:
    from duckwalk.json_lines import print_json
    from duckwalk.settings.folders import Folders
    from duckwalk_mind.evaluation.grading import read_grades
    from duckwalk_mind.evaluation.notes.cases import held_out_notes, read_notes, write_entries
    from duckwalk_mind.evaluation.notes.report import SHIPPED_GRADES, as_text, make_report, sheet
    from duckwalk_mind.noticing import Noticer, load_noticer
    from duckwalk_models.engines.loading import Engines

    engines = Engines.configured(Folders.from_environment(), arguments.profile)
    grades = read_grades([SHIPPED_GRADES, *arguments.grades])
    notes = read_notes(arguments.notes) if arguments.notes else held_out_notes()
    noticer = Noticer(None, engines.folders.config) if arguments.plain else load_noticer(engines)
    with work_folder(arguments) as work:
        kept = work / f"entries-{'plain' if arguments.plain else engines.profile.name}.jsonl"
        written = write_entries(noticer, notes, kept)
    report = make_report(written, grades)
    if arguments.json:
        print_json(report)
    else:
        print(as_text(report))
    hand_over(sheet(written, grades), arguments, "entries")
