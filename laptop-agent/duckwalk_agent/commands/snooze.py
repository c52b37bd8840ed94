"""Have no nudges for a while."""

import re
from argparse import ArgumentParser, Namespace

from duckwalk.errors import DuckWalkError

EXAMPLE = "duckwalk snooze 2h"
_MAX_DAYS = 30
_MINUTES_IN = {"d": 1440, "h": 60, "m": 1, "": 1}
_PART = re.compile(r" *(\d{1,9}(?:\.\d{1,9})?) *(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|)")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("time", nargs="*", metavar="TIME", help="45, 45m, 1h30 or 2d; `off` ends it (default: 1h)")


def run(arguments: Namespace) -> None:
    import time
    from datetime import datetime

    from duckwalk_agent.laptop import this_laptop
    from duckwalk_agent.notices import take_from_prompt
    from duckwalk_agent.nudging.desk import answer
    from duckwalk_agent.nudging.policy import Event

    length_min, now = minutes(" ".join(arguments.time) or "1h"), time.time()
    with this_laptop() as laptop:
        answer(laptop.store, Event.SNOOZED, now, laptop.config.agent, length_min)
        take_from_prompt(laptop.folders.state, "nudge")
    until = datetime.fromtimestamp(now + 60 * length_min).strftime("%H:%M" if length_min < 1440 else "%a %d %b %H:%M")
    print(f"No nudges until {until}." if length_min else "The snooze is over.")


def minutes(written: str) -> float:
    text, total = written.strip().lower(), 0.0
    if text == "off":
        return 0
    while part := _PART.match(text):
        total += float(part[1]) * _MINUTES_IN[part[2][:1]]
        text = text[part.end() :]
        if not (text and part[2]):
            break
    if text or not written.strip() or total > _MAX_DAYS * 1440:
        raise DuckWalkError(f"Cannot snooze for {written[:40]!r}. Give a time like 45m or 2h, up to {_MAX_DAYS} days.")
    return total
