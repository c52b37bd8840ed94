"""Sends the duck an errand through the running agent, and waits for its outcome."""

import secrets
import time

from msgspec import Struct

from duckwalk.errors import DuckWalkError
from duckwalk.link.mailbox import Mailbox
from duckwalk.pairing.errands import PATIENCE_S, Outcome, Request
from duckwalk.storage.database import wipe_deleted
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.storage.memory import recall

_GLANCE_S = 0.05


class LastOutcome(Struct, frozen=True):
    outcome: Outcome | None = None


class NoAnswer(DuckWalkError):
    def __init__(self) -> None:
        super().__init__("The duck has not answered. It says aloud how it went; to see its link, run: duckwalk status")


def new_id() -> str:
    return secrets.token_hex(6)


def send_errand(laptop: Laptop, duck: str, errand: Request, timeout_s: float = PATIENCE_S) -> Outcome:
    """However this ends, the errand is gone from the store: it may hold a password, and must not happen later."""
    mailbox, deadline_s = Mailbox(laptop.store, "laptop"), time.monotonic() + timeout_s
    try:
        mailbox.post(errand, time.time() + timeout_s, duck)
        while time.monotonic() < deadline_s:
            if (outcome := recall(laptop.store, LastOutcome).outcome) and outcome.id == errand.id:
                return outcome
            time.sleep(_GLANCE_S)
        raise NoAnswer
    finally:
        mailbox.withdraw(type(errand), duck, errand.id)
        wipe_deleted(laptop.store)
