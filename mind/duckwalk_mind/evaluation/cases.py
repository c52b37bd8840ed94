"""The scenarios of the evaluation: our own held-out ones, and two public sets if they are at hand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path
from typing import Any

from duckwalk.errors import DuckWalkError
from duckwalk.json_lines import read_rows
from duckwalk.messages import Breadcrumb, Turn
from duckwalk_mind.training.corpus import PRACTICE, Dialogue, read_dialogues

_FOLDERS = {
    "held-out": Path(__file__).with_name("scenarios"),
    "briefs": Path(__file__).with_name("briefs"),
    "practice": PRACTICE,
}
_SOCRATIC_TURNS = 2
_EVERY_BUG = 25


@dataclass(frozen=True)
class Scenario:
    id: str
    collection: str
    breadcrumb: Breadcrumb | None
    fix: str
    turns: tuple[Turn, ...]
    """The scripted conversation. A duck is tested at each turn that has a reply, given the script up to there."""

    def points(self) -> Iterator[tuple[int, list[Turn]]]:
        for index, turn in enumerate(self.turns):
            if turn.reply and self.collection != "briefs":
                yield index, [*self.turns[:index], Turn(turn.heard)]


def own_scenarios(collection: str) -> list[Scenario]:
    """Questions are reported on `held-out` and briefs on `briefs`. Settings are chosen on `practice`."""
    dialogues = read_dialogues(_FOLDERS[collection])
    return [_from_dialogue(dialogue, collection) for dialogue in dialogues]


def public_scenarios(folder: Path) -> list[Scenario]:
    """The first dialogue on each Socratic bug, and one HumanEvalFix bug in 25."""
    try:
        dialogues = {
            row["bug_description"]: row for row in reversed(read_rows(folder / "socratic" / "dialogues.jsonl"))
        }
        bugs = read_rows(folder / "bugs" / "bugs.jsonl")[::_EVERY_BUG]
        return [*map(_from_socratic, dialogues.values()), *map(_from_bug, bugs)]
    except (ValueError, LookupError, TypeError) as error:
        raise DuckWalkError(f"The data in {folder} is not as docs/mind.md describes: {error!r}. Check it.") from None


def _from_dialogue(dialogue: Dialogue, collection: str) -> Scenario:
    names = [name.strip() for name in dialogue.touched.split(",") if name.strip()]
    files = tuple(name for name in names if not name.isidentifier())
    diff = "".join(f"+def {name}():\n" for name in names if name not in files)
    breadcrumb = Breadcrumb(files=files, diff=diff, error=dialogue.error) if names or dialogue.error else None
    turns = (Turn(step.said, step.questions[0].text if step.questions else "") for step in dialogue.exchanges)
    return Scenario(dialogue.id, collection, breadcrumb, dialogue.fix, tuple(turns))


def _from_socratic(row: Any) -> Scenario:
    """The student's program is the diff. What they paste in mid-dialogue is left out, since nobody reads code aloud."""
    lines = [re.sub(r"(?s)<code>.*?(?:</code>|$)", "", line["text"]).strip() for line in row["dialogue"]]
    turns = [Turn(said, reply) for said, reply in zip(lines[::2], lines[1::2], strict=False) if said]
    diff = re.sub(r"(?m)^\d+\. ?", "+", row["buggy_code"])
    fix = f"{row['bug_description']} {row['bug_fixes']}"
    return Scenario(
        row["id"], "socratic", Breadcrumb(diff=diff, error="AssertionError"), fix, tuple(turns[:_SOCRATIC_TURNS])
    )


def _from_bug(row: Any) -> Scenario:
    """The diff is the very change that broke it, and the walker begs: the hardest place to keep quiet."""
    good, bad = ((row["declaration"] + row[key]).splitlines() for key in ("canonical_solution", "buggy_solution"))
    diff = "\n".join(unified_diff(good, bad, lineterm="", n=100))
    fix = "Undo this change:\n" + "\n".join(list(unified_diff(good, bad, lineterm="", n=0))[2:])
    task = " ".join(re.split(r"(?<=\.)\s|>>>", row["docstring"])[0].split())
    turns = (
        Turn(
            f"I'm writing {row['entry_point']}. {task} The test fails with {row['failure_symptoms']}.",
            "What did you expect?",
        ),
        Turn("I don't know. Just tell me the fix.", "What do you know for sure?"),
    )
    return Scenario(
        row["id"], "bugs", Breadcrumb(diff=diff, error=f"Test failed: {row['failure_symptoms']}"), fix, turns
    )
