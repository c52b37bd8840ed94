"""Putting nudges off: a snooze, do not disturb, or "not stuck", from the terminal or from Home Assistant."""

import re

from duckwalk.errors import DuckWalkError
from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Nudge
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.notices import take_nudge_from_prompt
from duckwalk_agent.nudging.current import answer
from duckwalk_agent.nudging.policy import Event

MAX_DAYS = 30
_MINUTES_IN = {"d": 1440, "h": 60, "m": 1, "": 1}
_PART = re.compile(r" *(\d{1,9}(?:\.\d{1,9})?) *(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|)")


def snooze(laptop: Laptop, now: float, length_min: float) -> None:
    """For 0 minutes, it ends the snooze."""
    answer(laptop.store, Event.SNOOZED, now, laptop.config.agent, length_min)
    _take_back_nudge(laptop)


def set_do_not_disturb(laptop: Laptop, now: float, is_on: bool) -> None:
    answer(laptop.store, Event.SILENCED if is_on else Event.UNSILENCED, now, laptop.config.agent)
    if is_on:
        _take_back_nudge(laptop)


def not_stuck(laptop: Laptop, now: float) -> bool:
    """Whether there was any trouble."""
    was_trouble = answer(laptop.store, Event.NOT_STUCK, now, laptop.config.agent)
    _take_back_nudge(laptop)
    return was_trouble


def _take_back_nudge(laptop: Laptop) -> None:
    """One may still be waiting for the next prompt, or for a duck that is out of reach."""
    take_nudge_from_prompt(laptop.folders.state)
    Mailbox(laptop.store, "laptop").withdraw(Nudge)


def minutes(written: str) -> float:
    text, total = written.strip().lower(), 0.0
    if text == "off":
        return 0
    while part := _PART.match(text):
        total += float(part[1]) * _MINUTES_IN[part[2][:1]]
        text = text[part.end() :]
        if not (text and part[2]):
            break
    if text or not written.strip() or total > MAX_DAYS * 1440:
        raise DuckWalkError(f"Cannot snooze for {written[:40]!r}. Give a time like 45m or 2h, up to {MAX_DAYS} days.")
    return total
