"""Cases at the terminal and as Markdown, and their flashcards as a text file that Anki imports."""

import html
from collections.abc import Sequence
from datetime import datetime

from duckwalk.text import one_line
from duckwalk_agent.desk.cases.store import Case
from duckwalk_agent.desk.markdown import inline
from duckwalk_agent.desk.screen import Style, say

_ANKI_HEADERS = ("#separator:Tab", "#html:true", "#notetype:Basic", "#deck:DuckWalk", "#tags:duckwalk")
# Even in HTML, Anki plays `[sound:…]`, and typesets `[latex]` and `\(…\)`.
_NOT_FOR_ANKI = str.maketrans({"[": "<span>[</span>", "\\": "<span>\\</span>"})


def show_cases(cases: Sequence[Case]) -> None:
    for case in cases:
        say(", ".join(filter(None, [f"Case {case.number}", _day(case), case.repository, case.place])), Style.BOLD)
        say(case.problem, indent=2)
        say(f"Root cause: {case.cause}", indent=2, hanging=2)


def as_markdown(cases: Sequence[Case]) -> str:
    return "\n".join(["<!-- duckwalk cases, version 1 -->\n", *map(_page, cases)])


def for_anki(cases: Sequence[Case]) -> str:
    """Anki knows a note by its first field, so the case's number goes there, and a second import updates the first."""
    rows = (f"{_field(f'Case {case.number}. {case.card.front}')}\t{_field(case.card.back)}" for case in cases)
    return "\n".join([*_ANKI_HEADERS, *rows, ""])


def _day(case: Case) -> str:
    return f"{datetime.fromtimestamp(case.t):%Y-%m-%d}"


def _field(text: str) -> str:
    return "<br>".join(html.escape(one_line(line)).translate(_NOT_FOR_ANKI) for line in text.split("\n"))


def _page(case: Case) -> str:
    facts = {
        "Solved": _day(case) + ", on a walk" * bool(case.walk),
        "Where": ", ".join(filter(None, [case.repository, case.place])),
        "Error": case.error,
        "Root cause": case.cause,
        "You said": case.quote if case.quote.lower().strip(".") != case.cause.lower().strip(".") else "",
        "Next step": case.next_step,
    }
    said = (pair for turn in case.turns for pair in (("You", turn.heard), ("Duck", turn.reply)))
    parts = [
        [f"# Case {case.number}: {inline(case.problem)}"],
        _listed([*facts.items()]),
        ["## Flashcard"],
        _listed([("Front", case.card.front), ("Back", case.card.back)]),
        ["## The conversation"] * bool(case.turns),
        _listed([*said]),
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _listed(pairs: Sequence[tuple[str, str]]) -> list[str]:
    return [f"- **{label}:** {inline(text)}" for label, text in pairs if text]
