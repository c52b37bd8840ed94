"""Whatever is inside a valid seal, sent to the running programs."""

import itertools
import json
import queue
from contextlib import closing, contextmanager, suppress
from typing import get_args

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from duckwalk.link.envelope import Refused, seal, unseal
from duckwalk.link.keys import load_keys, new_keys
from duckwalk.link.mqtt import MqttTransport
from duckwalk.link.topics import Topics
from duckwalk.messages import Ack, Breadcrumb, Forget, Hello, Message, Walk
from duckwalk.pairing.errands import Request
from duckwalk.settings.link_config import LinkConfig
from duckwalk_lab.drills.staging.evidence import count
from duckwalk_lab.drills.staging.scene import Form, Scene
from duckwalk_lab.drills.verdict import Verdict
from duckwalk_lab.radio import free_port
from tests.support.fuzzing import JSON, examples, extremes, mangled
from tests.support.otlp import otlp_receiver
from tests.support.world import duckwalk, mosquitto, until

KEYS = new_keys()
BOOTS = st.sampled_from(["one", "two"])
LENGTHS = st.sampled_from([0, 60, 1e9, -1e9, 1.7e308])
"""Mostly within the limit, so that the rest of a walk is read."""


def bodies(*kinds):
    return st.one_of([extremes(kind, boot=BOOTS, duration_s=LENGTHS) for kind in kinds]).map(
        lambda body: json.dumps(body).encode()
    )


@examples(150)
@given(mangled(bodies(*get_args(Message)) | JSON.map(lambda body: json.dumps(body).encode())), st.data())
@example(b'{"type": "nudge", "reason": "\xff", "score": 1}', None)
@example(b'{"type": "later", "unknown": ' + b"[" * 500_000, None)
def test_an_envelope_is_opened_or_refused_whatever_is_in_or_on_it(body, data):
    payload = seal(body, KEYS, "there", "duck-1", 1)
    for one in [payload, data.draw(mangled(st.just(payload)))] if data else [payload]:
        with suppress(Refused):
            assert isinstance(unseal(one, KEYS, "there")[1], Message)


@contextmanager
def posing_as(end, scene):
    """Gives a function that sends a body, and returns once the other end has dealt with it and is still there."""
    keys, heard, numbers = load_keys(scene.rig.laptop_home), queue.SimpleQueue(), itertools.count(1)
    topics, program = Topics(keys.duck, end), scene.agent if end == "duck" else scene.duck

    def send(body):
        for one in (body, b'{"type": "hello", "now": {"boot": "ours", "uptime_s": 1}, "release": ""}'):
            road.publish(topics.outgoing, seal(one, keys, topics.outgoing, "fuzzer", number := next(numbers)))
        while True:
            with suppress(queue.Empty, Refused):
                if unseal(heard.get(timeout=0.2), keys, topics.incoming)[1] == Ack("fuzzer", number):
                    return
            assert program.look_for("trouble", timeout_s=0) is None

    with closing(MqttTransport(LinkConfig(f"127.0.0.1:{scene.rig.broker_port}"), topics, keys)) as road:
        road.open(lambda _topic, payload: heard.put(payload))
        until(lambda: road.connected)
        yield send


@pytest.fixture
def scene(tmp_path):
    with (
        mosquitto(port := free_port()),
        otlp_receiver() as traces,
        Scene(tmp_path, Form("zero2", True), Verdict("")) as scene,
    ):
        scene.prepare({"tracing": {"endpoint": traces.url}}, port)
        yield scene


def test_no_message_stops_the_agent_or_spoils_its_store(scene):
    scene.start_agent()
    scene.agent.wait_for("online")
    with posing_as("duck", scene) as send:
        examples(80, shrinks=False)(given(bodies(Hello, Walk) | bodies(*get_args(Message)))(send))()
    scene.stop(scene.agent)
    assert count(scene.laptop_store, "walks") > 3
    assert ([report.line for report in scene.agent.seen if report.event == "trouble"], scene.agent.errors) == ([], "")
    for command in ("brief", "status"):
        done = duckwalk(command, DUCKWALK_HOME=scene.rig.laptop_home)
        assert (done.returncode, done.stderr) == (0, "")


def test_no_message_stops_the_duck_or_its_next_walk(scene):
    """Errands reach the machine's own Wi-Fi and Bluetooth, so `test_errands.py` has them."""
    scene.start_duck()
    scene.duck.wait_for("online")
    kinds = [kind for kind in get_args(Message) if kind not in get_args(Request)]
    with posing_as("laptop", scene) as send:
        examples(50, shrinks=False)(given(bodies(Breadcrumb, Forget) | bodies(*kinds))(send))()
        send(json.dumps({"type": "breadcrumb", "note": "x" * 1_123_500}).encode())
    scene.walk()
    scene.start_agent()
    scene.finish()
    assert scene.verdict.outcome == "passed", scene.verdict
