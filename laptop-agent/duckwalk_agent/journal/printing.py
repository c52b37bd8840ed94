"""Prints the part of the journal that the command asked for, in one of its written forms."""

from datetime import date
from typing import Literal

from duckwalk.json_lines import print_json
from duckwalk_agent.desk.cases.exports import as_markdown, show_cases
from duckwalk_agent.desk.cases.store import all_cases
from duckwalk_agent.desk.markdown import inline
from duckwalk_agent.journal import exports
from duckwalk_agent.journal.records import latest_records, record_of
from duckwalk_agent.journal.search import Search
from duckwalk_agent.journal.weeks import history_of, weeks_until
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.walks.store import NO_WALKS, StoredWalk, numbered

Form = Literal["text", "markdown", "json"]


def print_journal(laptop: Laptop, form: Form, only: StoredWalk | None = None, query: str | None = None) -> None:
    """One walk, what a search finds, or else all walks and cases."""
    store, state = laptop.store, laptop.folders.state
    cases = all_cases(store)
    if only:
        records, cases = [record_of(store, only)], [case for case in cases if case.walk == only.walk.id]
    elif query is not None:
        hits = Search(store).find(query)
        found = (numbered(store, hit.number) for hit in hits if hit.kind == "walk")
        records = [record_of(store, stored) for stored in found if stored]
        numbers = {hit.number for hit in hits if hit.kind == "case"}
        cases = [case for case in cases if case.number in numbers]
    else:
        records = list(latest_records(store))
    if form == "json":
        walks = [exports.walk_json(record, state) for record in records]
        print_json({"version": exports.VERSION, "walks": walks, "cases": cases})
    elif not (records or cases):
        print(NO_WALKS if query is None else "Nothing in the journal has all of those words.")
    elif form == "markdown":
        pages = [exports.walk_markdown(record, state) for record in records] + [as_markdown(cases)] * bool(cases)
        print(f"<!-- duckwalk journal, version {exports.VERSION} -->", *pages, sep="\n\n")
    else:
        texts = [exports.walk_text(record, state, whole=bool(only)) for record in records]
        print(*texts, *[""] * bool(cases), sep="\n\n", end="" if cases else "\n")
        show_cases(cases)


def print_weeks(laptop: Laptop, form: Form) -> None:
    weeks = weeks_until(laptop.store, date.today())
    if form == "json":
        figures = [
            {
                "monday": week.start,
                "minutes": week.minutes,
                "days": [exports.day_json(day, history_of(laptop.store, day.start)) for day in week.days],
            }
            for week in weeks
        ]
        print_json({"version": exports.VERSION, "weeks": figures})
    else:
        print(*(f"- {inline(line)}" if form == "markdown" else line for line in exports.weeks_lines(weeks)), sep="\n")
