"""A brief and a breadcrumb as they are shown at the desk."""

import textwrap
from datetime import datetime

from duckwalk.messages import Breadcrumb, brief_fields
from duckwalk.text import counted, printable
from duckwalk_agent.walks.store import StoredWalk

_WIDTH = 88
_SHOWN_STEPS = 5


def brief_lines(stored: StoredWalk) -> list[str]:
    return [printable(line) for line in [*stored.brief.text.splitlines(), *_left_off(stored.walk.breadcrumb)]]


def brief_text(stored: StoredWalk) -> str:
    walk = stored.walk
    minutes = round(walk.duration_s / 60)
    facts = [f"Walk {stored.number}", f"{datetime.fromtimestamp(stored.ended_at):%a %d %b %H:%M}"]
    facts.append(counted(minutes, "minute") if minutes else "under a minute")
    if walk.breadcrumb and walk.breadcrumb.repository:
        facts.append(" on ".join(filter(None, [walk.breadcrumb.repository, walk.breadcrumb.branch])))
    if stored.final is None:
        facts.append("the duck's draft")
    lines = map(_wrapped, brief_lines(stored))
    return printable("\n".join([*lines, f"({', '.join(facts)})"]))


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
    }


def breadcrumb_text(breadcrumb: Breadcrumb) -> str:
    tried = [f"Lately: {', then '.join(breadcrumb.tried[-_SHOWN_STEPS:])}."] * (len(breadcrumb.tried) > 1)
    return "\n".join(map(_wrapped, [breadcrumb.note, *tried, *_left_off(breadcrumb)]))


def _left_off(breadcrumb: Breadcrumb | None) -> list[str]:
    return [f"You left off at {breadcrumb.file}:{breadcrumb.line}"] if breadcrumb and breadcrumb.file else []


def _wrapped(line: str) -> str:
    return textwrap.fill(line, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
