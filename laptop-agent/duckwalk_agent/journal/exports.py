"""The journal as plain text, Markdown and JSON."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from duckwalk.messages import Breadcrumb
from duckwalk.text import counted, one_line
from duckwalk_agent.desk.markdown import inline
from duckwalk_agent.journal.history import History
from duckwalk_agent.journal.photos.store import Photo, photo_path
from duckwalk_agent.journal.records import Record
from duckwalk_agent.journal.weeks import Stretch
from duckwalk_agent.walks.display import about, brief_json, brief_lines, wrapped
from duckwalk_agent.walks.store import StoredWalk

VERSION = 1
Section = tuple[str, list[str]]
"""A heading and its lines."""


def dated(t: float) -> str:
    return f"{datetime.fromtimestamp(t):%a %d %b %Y, %H:%M}"


def guessed(photo: Photo) -> str:
    if photo.guesses:
        return f"The duck's guess: {', '.join(photo.guesses)}"
    return "No labels" if photo.guesses is None else "The duck is not sure what this is"


def went_green(minutes: int) -> str:
    return f"a green run {counted(minutes, 'minute')} later"


def week_summary(week: Stretch) -> str:
    if not week.outings:
        return "No walks."
    green = f" Of {week.talked} about a problem, {week.green} went green." * bool(week.talked)
    return f"{counted(week.minutes, 'minute')} outside, on {counted(len(week.outings), 'walk')}.{green}"


def breadcrumb_fields(crumb: Breadcrumb) -> dict[str, str]:
    fields = {
        "Note": crumb.note,
        "You left off at": f"{crumb.file}:{crumb.line}" * bool(crumb.file),
        "Command": crumb.command,
        "Changed": ", ".join(crumb.files),
        "Lately": ", then ".join(crumb.tried),
    }
    return {label: text for label, text in fields.items() if text}


def walk_text(record: Record, state_folder: Path, whole: bool) -> str:
    """Unless `whole`, the brief or the entries alone."""
    lines = [one_line(_heading(record)), *(wrapped(one_line(line)) for line in brief_lines(record.stored))]
    for heading, section in _sections(record, state_folder) if whole else ():
        lines += ["", heading, *(wrapped(f"  {one_line(line)}").replace("\n", "\n  ") for line in section)]
    return "\n".join(lines)


def walk_markdown(record: Record, state_folder: Path) -> str:
    parts = [f"# {inline(_heading(record))}", *map(inline, brief_lines(record.stored))]
    for heading, section in _sections(record, state_folder):
        parts += [f"## {heading}", "\n".join(f"- {inline(line)}" for line in section)]
    return "\n\n".join(parts)


def walk_json(record: Record, state_folder: Path) -> dict[str, object]:
    photos = [
        {"number": photo.number, "path": str(photo_path(state_folder, photo.number)), "guesses": photo.guesses}
        for photo in record.photos
    ]
    return brief_json(record.stored) | {"green_after_min": record.green_after_min, "photos": photos}


def weeks_lines(weeks: Sequence[Stretch]) -> list[str]:
    return [f"Week of {week.start:%d %b %Y}: {week_summary(week)}" for week in weeks]


def day_json(day: Stretch, history: History) -> dict[str, object]:
    figures = {"scores": list(history.scores.items()), "nudges": history.nudges}
    return {"date": day.start, "minutes": day.minutes, "walks": day.outings, **figures}


def _heading(record: Record) -> str:
    stored, green = record.stored, record.green_after_min
    facts = [dated(stored.ended_at), *about(stored), *([went_green(green)] if green else [])]
    return f"Walk {stored.number}: {', '.join(facts)}"


def _sections(record: Record, state_folder: Path) -> list[Section]:
    walk = record.stored.walk
    crumb = walk.breadcrumb or Breadcrumb()
    said = [pair for turn in (*crumb.earlier, *walk.turns) for pair in (("You", turn.heard), ("Duck", turn.reply))]
    photos = [f"Photo {one.number}: {photo_path(state_folder, one.number)}. {guessed(one)}." for one in record.photos]
    sections = [
        ("The mission", [walk.mission] * bool(walk.mission)),
        *_entries(record.stored),
        ("What it rests on", [f"{claim.text} “{claim.quote}”" for claim in record.stored.brief.claims]),
        ("Where you were", _labelled([*breadcrumb_fields(crumb).items(), ("Error", crumb.error)])),
        ("The conversation", _labelled(said)),
        ("Photos", photos),
    ]
    return [section for section in sections if section[1]]


def _entries(stored: StoredWalk) -> Iterator[Section]:
    for number, entry in enumerate(stored.walk.entries, 1):
        facts = [(f"Fact {index}", fact.text) for index, fact in enumerate(entry.facts, 1)]
        yield f"Entry {number}", _labelled([("You said", entry.said), *facts, ("Mission done", entry.done_quote)])


def _labelled(pairs: Sequence[tuple[str, str]]) -> list[str]:
    return [f"{label}: {text}" for label, text in pairs if text]
