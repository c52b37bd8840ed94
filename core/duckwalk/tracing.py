"""OpenTelemetry spans over OTLP, off unless the user names a receiver. A span holds our names and numbers only.

Stages are timed where they run and recorded afterwards, so the duck needs none of this library.
"""

import logging
import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING

from duckwalk.reports import Report, Reporter
from duckwalk.settings.tracing_config import TracingConfig

if TYPE_CHECKING:
    from opentelemetry.context import Context
    from opentelemetry.sdk.trace import TracerProvider

Facts = Mapping[str, str | int]

_EXPORT_S = 3
"""The most that a receiver which is down can delay the program's end."""
_BATCH_MS, _QUEUED_SPANS = 1000, 20_000
_CONVENTIONAL_NAMES = {
    "model": "gen_ai.request.model",
    "input_tokens": "gen_ai.usage.input_tokens",
    "output_tokens": "gen_ai.usage.output_tokens",
}


def receiver_url(config: TracingConfig) -> str:
    """Ours, or else the one in OpenTelemetry's own variables. Empty if there is none."""
    if config.url:
        return config.url
    if os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return ""
    base = os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT", "").rstrip("/")
    return os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or (base and f"{base}/v1/traces")


class Tracer:
    """One service's spans. With no receiver it does nothing."""

    def __init__(self, service: str, config: TracingConfig, report: Reporter) -> None:
        self._provider: TracerProvider | None = None
        try:
            if url := receiver_url(config):
                self._provider = _provider(service, url, config, report)
        except (ValueError, RuntimeError):
            report(Report("trouble", f"{service} sends no spans: an OTEL_ variable has a bad value. Mend or unset it."))

    def record(
        self, stage: str, began_at: float, took_s: float, facts: Facts, parent: "Context | None" = None
    ) -> "Context | None":
        """Gives the parent for the spans within this one."""
        if self._provider is None:
            return None
        from opentelemetry.trace import set_span_in_context

        attributes = {_CONVENTIONAL_NAMES.get(name, f"duckwalk.{name}"): value for name, value in facts.items()}
        span = self._provider.get_tracer("duckwalk").start_span(
            stage, parent, attributes=attributes, start_time=_nanoseconds(began_at)
        )
        span.end(_nanoseconds(began_at + max(0, took_s)))
        return set_span_in_context(span)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        """An exception is not recorded, since its message might quote you."""
        began_at, began_s = time.time(), time.monotonic()
        yield
        self.record(stage, began_at, time.monotonic() - began_s, {})

    def close(self) -> None:
        if self._provider:
            (sending := threading.Thread(target=self._provider.shutdown, daemon=True)).start()
            sending.join(_EXPORT_S)


def _nanoseconds(at: float) -> int:
    """OTLP's times are unsigned 64-bit numbers."""
    return round(min(max(1, at * 1e9), 2**63))


def _provider(service: str, url: str, config: TracingConfig, report: Reporter) -> "TracerProvider":
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    library_log = logging.getLogger("opentelemetry")
    library_log.handlers, library_log.propagate = [_Complaint(report)], False
    # Not Resource.create, whose detectors may add the machine's name and the command line.
    resource = Resource({"service.name": service, "service.version": version("duckwalk")})
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    exporter = OTLPSpanExporter(url, headers=config.header_fields or None, timeout=_EXPORT_S)
    provider.add_span_processor(BatchSpanProcessor(exporter, _QUEUED_SPANS, _BATCH_MS))
    return provider


class _Complaint(logging.Handler):
    """The library's own lines quote the address, which may hold a key, and repeat for each batch."""

    def __init__(self, report: Reporter) -> None:
        super().__init__(logging.WARNING)
        self._report, self._has_told = report, False

    def emit(self, record: logging.LogRecord) -> None:
        if not self._has_told:
            self._has_told = True
            self._report(Report("trouble", "Spans are not getting through. Check [tracing] with: duckwalk doctor"))
