"""Sends the duck an errand through the running agent, and waits for its outcome."""

from msgspec import Struct

from duckwalk.pairing.errands import Outcome


class LastOutcome(Struct, frozen=True):
    outcome: Outcome | None = None
