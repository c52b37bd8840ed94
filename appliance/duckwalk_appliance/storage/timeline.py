"""How long each stage of the walk took. It goes home with the walk, for the laptop to trace if it is set to."""

import time
from collections import deque

from duckwalk.messages import Span
from duckwalk.reports import Report

_MOST_SPANS = 2000
"""About an hour's talk, and 250 kB. Beyond that the oldest go."""
_STAGES = {
    "Hear": "hear",
    "ReadAhead": "read_ahead",
    "Reply": "think",
    "StandIn": "prepare",
    "Say": "speak",
    "Draft": "draft",
    "LoadSenses": "load_senses",
    "LoadLanguage": "load_language",
}
_JOB_FACTS = ("model", "input_tokens", "output_tokens")
_TURN_FACTS = ("move", "source")


class Timeline:
    def __init__(self) -> None:
        self._stages: deque[tuple[str, float, float, dict[str, str | int]]] = deque(maxlen=_MOST_SPANS)

    def follow(self, news: Report) -> None:
        """From any thread. Only the facts named above are taken, so no content can come along."""
        if news.event == "began":
            self._stages.clear()
        elif news.event == "job" and (stage := _STAGES.get(news.content["job"])):
            self._add(stage, news.content["took_s"], news, _JOB_FACTS)
        elif news.event == "turn":
            self._add("turn", news.content["wait_s"], news, _TURN_FACTS)

    def spans(self, ended_s: float) -> tuple[Span, ...]:
        stages = self._stages.copy()
        return tuple(Span(stage, round(ended_s - at_s, 3), took_s, facts) for stage, at_s, took_s, facts in stages)

    def _add(self, stage: str, took_s: float, news: Report, facts: tuple[str, ...]) -> None:
        known = {name: news.content[name] for name in facts if news.content.get(name)}
        self._stages.append((stage, time.monotonic() - took_s, took_s, known))
