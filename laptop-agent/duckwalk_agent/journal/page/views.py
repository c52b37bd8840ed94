"""Each page: what it reads, and its template."""

import hashlib
from contextlib import suppress
from datetime import date, timedelta
from http import HTTPStatus
from pathlib import Path

import jinja2
import msgspec

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Breadcrumb
from duckwalk.text import printable
from duckwalk_agent.desk.cases.store import all_cases
from duckwalk_agent.journal import edits, exports
from duckwalk_agent.journal.history import note_greens
from duckwalk_agent.journal.page.chart import Chart, clock
from duckwalk_agent.journal.page.quotes import brief_pieces, heard_pieces
from duckwalk_agent.journal.page.server import Request, Response
from duckwalk_agent.journal.photos.labelling import DOWNLOAD, has_model
from duckwalk_agent.journal.photos.store import photo_path
from duckwalk_agent.journal.records import latest_records, record_of
from duckwalk_agent.journal.search import MAX_QUERY_CHARACTERS, Search
from duckwalk_agent.journal.weeks import first_day, history_of, weeks_until
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.walks.display import about, brief_lines
from duckwalk_agent.walks.store import StoredWalk, numbered

PAGE_ROWS = 20
_TEMPLATES = Path(__file__).with_name("templates")
_ASSETS = {"style.css": "text/css; charset=utf-8", "duck.svg": "image/svg+xml"}
_YEARS = range(1969, 7000)


class Missing(DuckWalkError):
    """There is no such page, or no longer."""


def edition(stored: StoredWalk) -> str:
    """It changes when the entries do."""
    return hashlib.sha256(msgspec.json.encode(stored.walk.entries)).hexdigest()[:16]


class Views:
    def __init__(self, laptop: Laptop, root: str, search: Search) -> None:
        self._store, self._folders, self._search = laptop.store, laptop.folders, search
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(_TEMPLATES),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=lambda value: printable(value) if type(value) is str else value,
        )
        helpers = (about, brief_lines, brief_pieces, clock, edition, timedelta)
        self._templates.globals |= {helper.__name__: helper for helper in helpers}
        self._templates.globals |= {"root": root, "say": exports, "edits": edits, "rows": PAGE_ROWS}
        self._templates.globals |= {"download": DOWNLOAD, "query_characters": MAX_QUERY_CHARACTERS}

    def walks(self, request: Request) -> Response:
        note_greens(self._store)
        records = list(latest_records(self._store, PAGE_ROWS + 1, request.number("before", 2**63 - 1)))
        return self._page("walks", records=records, is_first=not request.text("before"), told=request.text("told"))

    def walk(self, request: Request, number: int) -> Response:
        stored = self.stored(number)
        crumb = stored.walk.breadcrumb or Breadcrumb()
        turns = (*crumb.earlier, *stored.walk.turns)
        heard = heard_pieces(stored.brief, [turn.heard for turn in turns])
        found = {claim for pieces in heard for piece in pieces for claim in piece.begins}
        return self._page(
            "walk",
            record=record_of(self._store, stored),
            crumb=crumb,
            conversation=list(zip(heard, turns, strict=True)),
            elsewhere=[(index, claim) for index, claim in enumerate(stored.brief.claims, 1) if index not in found],
            cases=[case for case in all_cases(self._store) if case.walk == stored.walk.id],
            has_model=has_model(self._folders.models),
            told=request.text("told"),
        )

    def weeks(self, request: Request) -> Response:
        note_greens(self._store)
        today, chosen = date.today(), _day(request.text("day"))
        weeks = weeks_until(self._store, until := _day(request.text("until")) or today)
        days = {day.start: day for week in weeks for day in week.days}
        if chosen and chosen not in days:
            weeks = weeks_until(self._store, until := chosen)
            days = {day.start: day for week in weeks for day in week.days}
        shown = chosen or max((start for start, day in days.items() if day.outings), default=until)
        chart = Chart.of(days[shown], history_of(self._store, shown))
        return self._page(
            "weeks", weeks=weeks, chart=chart, until=until, today=today, first=first_day(self._store, today)
        )

    def cases(self, request: Request) -> Response:
        before = request.number("before", 2**63 - 1)
        return self._page("cases", cases=[case for case in all_cases(self._store)[::-1] if case.number < before])

    def case(self, request: Request, number: int) -> Response:
        if not (case := next((case for case in all_cases(self._store) if case.number == number), None)):
            raise Missing(f"There is no case {number}. It may have been forgotten.")
        walk = self._store.execute("SELECT number FROM walks WHERE id = ?", (case.walk,)).fetchone()
        return self._page("case", case=case, walk=walk and walk[0])

    def search(self, request: Request) -> Response:
        query, skip = request.text("q").strip(), request.number("skip", 0)
        hits = self._search.find(query, PAGE_ROWS + 1, skip)
        walks = {hit.number: numbered(self._store, hit.number) for hit in hits if hit.kind == "walk"}
        return self._page("search", query=query, skip=skip, hits=hits, walks=walks)

    def photo(self, request: Request, number: int) -> Response:
        try:
            return Response(photo_path(self._folders.state, number).read_bytes(), kind="image/jpeg")
        except FileNotFoundError:
            raise Missing("There is no such photo. It may have been deleted.") from None

    def asset(self, request: Request) -> Response:
        return Response((_TEMPLATES / request.path).read_bytes(), kind=_ASSETS[request.path])

    def trouble(self, line: str, status: HTTPStatus) -> Response:
        return Response(self._page("trouble", line=line).body, status)

    def stored(self, number: int) -> StoredWalk:
        if (stored := numbered(self._store, number)) is None:
            raise Missing(f"There is no walk {number}. It may have been forgotten.")
        return stored

    def _page(self, name: str, **values: object) -> Response:
        return Response(self._templates.get_template(f"{name}.html").render(values, page=name).encode())


def _day(text: str) -> date | None:
    with suppress(ValueError):
        if not text or (day := date.fromisoformat(text)).year in _YEARS:
            return day if text else None
    raise DuckWalkError("That is not a day. Give one such as 2026-03-04.")
