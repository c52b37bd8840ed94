import json
import re

from duckwalk_mind.evaluation.grading import read_grades
from duckwalk_mind.evaluation.notes.cases import held_out_notes, write_entries
from duckwalk_mind.evaluation.notes.report import SHIPPED_GRADES, make_report
from duckwalk_mind.training.marked_notes import read_notes
from tests.support.world import duckwalk, printed


def test_the_shipped_grades_are_of_the_entries_that_are_written(tuned, tmp_path):
    """An entry that has changed has no grade: grade the new ones, and ship their grades."""
    written = write_entries(tuned, held_out_notes()[::20], tmp_path / "entries.jsonl")
    row = make_report(written, read_grades([SHIPPED_GRADES])).rows[0]
    assert row.ungraded <= 1  # another processor's rounding may move one cut
    assert row.noticed_kept.count >= 0.9 * row.noticed_kept.of > 0


def test_entries_are_ungraded_until_their_sheet_comes_back(tmp_path):
    note = {"id": "a", "said": "Maybe a wren. A gate.", "noticed": ["a wren", "a gate"], "hedged": ["a wren"]}
    (tmp_path / "notes.jsonl").write_text(json.dumps(note))
    command = ("eval", "notes", "--plain", "--notes", tmp_path / "notes.jsonl", "--work", tmp_path, "--json")
    before = json.loads(duckwalk(*command).stdout)["rows"][0]
    assert (before["ungraded"], before["invented"]["of"]) == (1, 0)

    keys = re.findall(r"\[(\w{8})\]", (tmp_path / "sheet.md").read_text())
    verdicts = zip(keys, ("faithful", "carried", "missed", "carried"), strict=True)
    (tmp_path / "grades.txt").write_text("\n".join(map(" ".join, verdicts)))
    after = printed(duckwalk(*command, "--grades", tmp_path / "grades.txt"))[0]["rows"][0]
    shares = [(after[name]["count"], after[name]["of"]) for name in ("invented", "noticed_kept", "hedges_kept")]
    assert (after["ungraded"], shares) == (0, [(0, 1), (1, 2), (1, 1)])


def test_the_training_notes_are_well_marked():
    learnt, practice = read_notes()
    marks = {" ".join(note): "".join(item for item in note if item in "[]{}+*<~#") for note in learnt + practice}
    piece = r"(?:(?:\[\])?(?:\{\])?|\{\]\[\])[+*<~#]"
    assert [note for note, found in marks.items() if not re.fullmatch(f"(?:{piece})+", found)] == []
