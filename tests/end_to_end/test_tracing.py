import os
import signal
import subprocess
import time

import pytest

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Brief, Span, Walk
from duckwalk.settings.config import load_config
from duckwalk.settings.folders import Folders
from duckwalk.settings.tracing_config import TracingConfig
from duckwalk.tracing import Tracer, receiver_url
from duckwalk_agent.walks.traces import Traces
from duckwalk_lab.demo.shop import Shop
from duckwalk_lab.radio import free_port
from duckwalk_lab.rig import Rig
from tests.support.otlp import fields, otlp_receiver
from tests.support.world import is_listening, program, until


def test_a_walk_is_one_trace_with_every_stage_its_model_and_its_tokens(tmp_path, walker):
    settings = {"mind": {"profile": "zero2"}, "walk": {"wait_for_walking": False, "answer_within_s": 60}}
    with otlp_receiver() as received:
        with Rig(tmp_path, settings | {"tracing": {"endpoint": received.url, "headers": "X-Key: k1"}}) as rig:
            began_ns, agent, duck = time.time_ns(), rig.start_agent(), rig.start_duck()
            agent.wait_for("ready")
            Shop(tmp_path / "shop").run_tests(rig.laptop_home)
            duck.wait_for("breadcrumb")
            duck.tell("press")
            duck.wait_for("attentive")
            rig.say(duck, walker("I will print the total before the report runs."))
            duck.wait_for("turn")
            duck.wait_for("attentive")
            duck.tell("press")
            agent.wait_for("brief")
        ended_ns = time.time_ns()
    spans = {span.name: (service["service.name"], span) for service, span in received.spans}
    on_the_duck = {name for name, (service, _) in spans.items() if service == "duckwalk-duck"}
    assert on_the_duck >= {"walk", "hear", "think", "speak", "turn", "draft"}
    assert spans.keys() - on_the_duck == {"score", "breadcrumb", "deliver", "final_brief"}
    for name in (on_the_duck - {"walk"}) | {"deliver", "final_brief"}:
        assert spans[name][1].parent_span_id == spans["walk"][1].span_id
    assert all(began_ns < span.start_time_unix_nano <= span.end_time_unix_nano < ended_ns for _, span in received.spans)
    thoughts = [fields(span) for _, span in received.spans if span.name == "think"]
    assert {thought["gen_ai.request.model"] for thought in thoughts} == {"phraser-135m"}
    assert any(
        thought.get("gen_ai.usage.input_tokens") and thought["gen_ai.usage.output_tokens"] for thought in thoughts
    )
    assert fields(spans["hear"][1]) == {"gen_ai.request.model": "moonshine-tiny"}
    assert {key for service, _ in received.spans for key in service} == {"service.name", "service.version"}
    assert {(path, headers["X-Key"]) for path, headers, _ in received.posts} == {("/v1/traces", "k1")}
    assert not any(word in received.bytes for word in (b"total", b"shop", b"count_pages"))


def test_the_collector_s_own_receiver_takes_our_spans(home):
    """otel-tui is the OpenTelemetry Collector with a screen."""
    port, tmux = free_port(), [program("tmux"), "-S", str(home / "tmux")]
    receiver = [program("otel-tui"), "--host", "127.0.0.1", "--http", str(port), "--grpc", str(free_port())]
    receiver.append("--disable-internal-metrics")
    pid = int(
        subprocess.check_output([*tmux, "new-session", "-dPF", "#{pane_pid}", "-x", "200", "-y", "50", *receiver])
    )
    try:
        until(lambda: is_listening(port))
        traces = Traces(TracingConfig(f"http://127.0.0.1:{port}"), pytest.fail)
        traces.came_home(Walk("w", None, (), Brief(""), 60, spans=(Span("hear", 30, 0.2),)), time.time())
        traces.close()
        until(lambda: b"duckwalk-duck" in subprocess.check_output([*tmux, "capture-pane", "-p"]))
    finally:
        os.kill(pid, signal.SIGKILL)  # it would outlive its terminal, which ends with it


def test_a_receiver_that_is_down_is_told_of_once_without_its_address():
    told = []
    tracer = Tracer("test", TracingConfig(f"http://127.0.0.1:{free_port()}/secret-key/traces"), told.append)
    tracer.record("hear", time.time(), 1, {})
    tracer.close()
    until(lambda: told)
    assert [(report.event, "secret-key" in report.line) for report in told] == [("trouble", False)]


@pytest.mark.parametrize(
    ("endpoint", "variables", "url"),
    [
        ("", {}, ""),
        ("http://jaeger:4318/", {}, "http://jaeger:4318/v1/traces"),
        ("http://jaeger:4318?key=1", {}, "http://jaeger:4318/v1/traces?key=1"),
        ("https://sentry.example/api/1/integration/otlp/v1/traces", {}, None),
        ("", {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://a:1/b"}, "http://a:1/b/v1/traces"),
        ("", {"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "http://a:1/b"}, "http://a:1/b"),
        ("", {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://a:1", "OTEL_SDK_DISABLED": "TRUE"}, ""),
    ],
)
def test_tracing_is_off_until_a_receiver_is_named(monkeypatch, endpoint, variables, url):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert receiver_url(TracingConfig(endpoint)) == (endpoint if url is None else url)


@pytest.mark.parametrize(
    "line",
    [
        'endpoint = "jaeger"',
        'endpoint = "http://[::1"',
        'endpoint = "http://a:b"',
        'headers = "X: a\\nY: b"',
        'headers = ["nothing"]',
    ],
)
def test_a_bad_tracing_setting_is_named(home, line):
    (home / "config.toml").write_text(f"[tracing]\n{line}")
    with pytest.raises(DuckWalkError, match=f"`tracing.{line.split()[0]}` should be like"):
        load_config(Folders.from_environment())


def test_a_bad_variable_of_opentelemetry_s_costs_only_the_spans(monkeypatch):
    monkeypatch.setenv("OTEL_ATTRIBUTE_COUNT_LIMIT", "many")
    tracer = Tracer("test", TracingConfig(f"http://127.0.0.1:{free_port()}"), (told := []).append)
    assert (tracer.record("hear", time.time(), 1, {}), ["OTEL_" in report.line for report in told]) == (None, [True])
