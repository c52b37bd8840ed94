"""An answer, and a dry run, as they are shown."""

from collections.abc import Sequence

from duckwalk.text import counted, one_line
from duckwalk_agent.desk.answering.answer import Answer
from duckwalk_agent.desk.hunting.findings import Place
from duckwalk_agent.desk.screen import Style, say, styled, width

_CODE_INDENT = 6


def show_places(places: Sequence[Place]) -> None:
    """A place is never wrapped, so that a terminal can make a link of it."""
    for place in places:
        where = f"  {one_line(place.file)}:{place.line}"
        is_roomy = len(f"{where}  {place.why}") <= width()
        print(styled(where, Style.PLACE) + (f"  {place.why}" if is_roomy else f"\n{' ' * _CODE_INDENT}{place.why}"))
        room, code = width() - _CODE_INDENT, one_line(place.code)
        say(code if len(code) <= room else code[: room - 1] + "…", Style.DIM, _CODE_INDENT)


def show_findings(answer: Answer) -> None:
    """All that goes with the question."""
    if answer.places:
        _heading("Perhaps" if answer.needs_more else "Look at")
        show_places(answer.places)
    if answer.cause:
        _heading("Likely cause")
        say(answer.cause, indent=2)
    if answer.concepts:
        _heading("Worth knowing")
        for concept in answer.concepts:
            say(f"{concept.name}. {concept.about}", indent=2, hanging=2)
    print()
    say(f"Confidence: {answer.confidence}. {answer.rests_on}", Style.DIM)


def show_checklist(checklist: Sequence[str], file: str) -> None:
    """In full only if it is in no file."""
    if checklist and file:
        say(f"{counted(len(checklist), 'step')} to try are in {file}.", Style.DIM)
    elif checklist:
        _heading("To try")
        for step in checklist:
            say(f"- {step}", indent=2, hanging=2)


def _heading(title: str) -> None:
    print()
    say(title, Style.BOLD)
