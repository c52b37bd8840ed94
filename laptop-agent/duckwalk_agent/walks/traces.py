"""A walk as one trace: the duck's stages, its way home, and the final brief."""

import time
from collections import OrderedDict
from typing import TYPE_CHECKING

from duckwalk.messages import Walk
from duckwalk.reports import Report, Reporter
from duckwalk.settings.tracing_config import TracingConfig
from duckwalk.tracing import Tracer

if TYPE_CHECKING:
    from opentelemetry.context import Context

_AWAITED_BRIEFS = 500


class Traces:
    def __init__(self, config: TracingConfig, report: Reporter) -> None:
        self.laptop, self._duck = Tracer("duckwalk-agent", config, report), Tracer("duckwalk-duck", config, report)
        self._awaiting_brief: OrderedDict[str, tuple[Context | None, float]] = OrderedDict()
        self._briefed_at = 0.0

    def came_home(self, walk: Walk, ended_at: float) -> None:
        now, took_s = time.time(), max([walk.duration_s, *(span.before_end_s for span in walk.spans)])
        whole = self._duck.record("walk", ended_at - took_s, took_s, {"turns": len(walk.turns)})
        for span in walk.spans:
            self._duck.record(span.stage, ended_at - span.before_end_s, span.took_s, span.facts, whole)
        self.laptop.record("deliver", ended_at, now - ended_at, {}, whole)
        self._awaiting_brief[walk.id] = whole, now
        if len(self._awaiting_brief) > _AWAITED_BRIEFS:
            self._awaiting_brief.popitem(last=False)

    def follow(self, news: Report) -> None:
        """Briefs are written one at a time, so each began when its walk came or when the one before was done."""
        if news.event == "brief":
            if waiting := self._awaiting_brief.pop(news.content["id"], None):
                began_at = max(waiting[1], self._briefed_at)
                facts = {"source": news.content["source"]}
                self.laptop.record("final_brief", began_at, time.time() - began_at, facts, waiting[0])
            self._briefed_at = time.time()

    def close(self) -> None:
        self._duck.close()
        self.laptop.close()
