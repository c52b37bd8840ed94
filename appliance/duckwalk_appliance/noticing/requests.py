"""Tells what you ask of the duck from what you want written down. The patterns are in lines.toml."""

from enum import StrEnum, auto

from duckwalk.settings.wording import Wording

_POLITE = r"\W*(?:(?:um+|uh+|oh|ok|okay|so|well|actually|sorry|hey|duck|please|(?:can|could|will) you)\W+)*"
_ALONE = _POLITE + r"(?:%s)(?:\W+(?:please|duck|today|instead|to me|again))*\W*"
_WALK_OF = r"(?:(?:let's|can we|shall we|i want to|i'd like to) (?:go (?:on|for)|do|have|take) |i(?: want|'d like) )?"


class Request(StrEnum):
    WALK = auto()
    NATURE = auto()
    EXPLORE = auto()
    MISSION = auto()
    READ_BACK = auto()
    REMEMBERED = auto()
    SCRATCH = auto()
    END = auto()


KINDS = (Request.WALK, Request.NATURE, Request.EXPLORE)
READINGS = (Request.READ_BACK, Request.REMEMBERED)


class Requests:
    def __init__(self, lines: Wording) -> None:
        frames = dict.fromkeys(Request, _ALONE) | dict.fromkeys(KINDS, _ALONE % f"{_WALK_OF}(?:an? )?(?:%s)")
        self._patterns = {request: lines.pattern(f"heard.{request}", frame) for request, frame in frames.items()}
        self._stuck = lines.pattern("heard.stuck", _POLITE + r"(?:%s)\b")

    def made_by(self, phrase: str) -> Request | None:
        """Only if it says nothing else."""
        return next((request for request, pattern in self._patterns.items() if pattern.fullmatch(phrase)), None)

    def wants_to_talk(self, note: str) -> bool:
        return bool(self._stuck.match(note))
