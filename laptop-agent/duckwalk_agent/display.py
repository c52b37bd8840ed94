"""A brief as it is shown at the desk."""

import textwrap
from datetime import datetime

from duckwalk.messages import brief_fields
from duckwalk.text import counted, printable
from duckwalk_agent.walks import StoredWalk

WIDTH = 88


def brief_text(stored: StoredWalk) -> str:
    walk = stored.walk
    minutes = round(walk.duration_s / 60)
    facts = [f"Walk {stored.number}", f"{datetime.fromtimestamp(stored.received_at):%a %d %b %H:%M}"]
    facts.append(counted(minutes, "minute") if minutes else "under a minute")
    if walk.breadcrumb and walk.breadcrumb.repository:
        facts.append(" on ".join(filter(None, [walk.breadcrumb.repository, walk.breadcrumb.branch])))
    if stored.final is None:
        facts.append("the duck's draft")
    lines = [textwrap.fill(line, WIDTH, subsequent_indent="  ") for line in stored.brief.text.splitlines()]
    return printable("\n".join([*lines, f"({', '.join(facts)})"]))


def brief_json(stored: StoredWalk) -> dict[str, object]:
    return brief_fields(stored.brief) | {
        "walk": stored.number,
        "id": stored.walk.id,
        "final": stored.final is not None,
        "received_at": stored.received_at,
        "duration_s": stored.walk.duration_s,
        "breadcrumb": stored.walk.breadcrumb,
        "turns": stored.walk.turns,
    }
