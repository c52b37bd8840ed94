"""A brief and a breadcrumb as they are shown at the desk."""

import textwrap
from datetime import datetime

from duckwalk.messages import Breadcrumb, brief_fields
from duckwalk.text import counted, printable
from duckwalk_agent.walks.store import StoredWalk

_WIDTH = 88
_SHOWN_STEPS = 5
_NOTICE_WALKS = {"walk": "a notice walk", "nature": "a nature walk", "explore": "an exploring walk"}


def brief_lines(stored: StoredWalk) -> list[str]:
    """A notice walk has its entries in place of a brief."""
    walk = stored.walk
    if walk.notice:
        lines = [entry.text for entry in walk.entries] or ["A quiet walk, with nothing noted."]
    else:
        lines = [*stored.brief.text.splitlines(), *_left_off(walk.breadcrumb)]
    return [printable(line) for line in lines]


def brief_text(stored: StoredWalk) -> str:
    facts = [f"Walk {stored.number}", f"{datetime.fromtimestamp(stored.ended_at):%a %d %b %H:%M}", *about(stored)]
    return printable("\n".join([*map(wrapped, brief_lines(stored)), f"({', '.join(facts)})"]))


def about(stored: StoredWalk) -> list[str]:
    """How long it took, and what kind it was or where the trouble lay."""
    walk = stored.walk
    minutes = round(walk.duration_s / 60)
    facts = [counted(minutes, "minute") if minutes else "under a minute"]
    if walk.notice:
        return [*facts, _NOTICE_WALKS[walk.notice]]
    if walk.breadcrumb and walk.breadcrumb.repository:
        facts.append(" on ".join(filter(None, [walk.breadcrumb.repository, walk.breadcrumb.branch])))
    return facts + ["the duck's draft"] * (stored.final is None)


def brief_json(stored: StoredWalk) -> dict[str, object]:
    return brief_fields(stored.brief) | {
        "walk": stored.number,
        "id": stored.walk.id,
        "final": stored.final is not None,
        "received_at": stored.received_at,
        "ended_at": stored.ended_at,
        "duration_s": stored.walk.duration_s,
        "breadcrumb": stored.walk.breadcrumb,
        "turns": stored.walk.turns,
        "notice": stored.walk.notice,
        "mission": stored.walk.mission,
        "entries": stored.walk.entries,
    }


def breadcrumb_text(breadcrumb: Breadcrumb) -> str:
    tried = [f"Lately: {', then '.join(breadcrumb.tried[-_SHOWN_STEPS:])}."] * (len(breadcrumb.tried) > 1)
    return "\n".join(map(wrapped, [breadcrumb.note, *tried, *_left_off(breadcrumb), *unseen_failure(breadcrumb)]))


def unseen_failure(breadcrumb: Breadcrumb) -> list[str]:
    """At a plain prompt only a command's status is seen, and nothing else would tell you so."""
    advice = "The duck saw that it failed, but not how. To show it, use: duckwalk run -- CMD"
    return [advice] if breadcrumb.command and not breadcrumb.error else []


def _left_off(breadcrumb: Breadcrumb | None) -> list[str]:
    return [f"You left off at {breadcrumb.file}:{breadcrumb.line}"] if breadcrumb and breadcrumb.file else []


def wrapped(line: str) -> str:
    return textwrap.fill(line, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
