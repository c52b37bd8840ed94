import itertools
import json
import time
from contextlib import ExitStack, closing

import paho.mqtt.publish
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.link import mailbox
from duckwalk.link.envelope import MAX_BYTES
from duckwalk.link.keys import new_keys
from duckwalk.link.link import RESEND_TO_ABSENT_S, Link
from duckwalk.link.mailbox import Mailbox
from duckwalk.link.mqtt import MqttTransport
from duckwalk.link.network.ways import device_login
from duckwalk.link.topics import Topics
from duckwalk.messages import Breadcrumb, Brief, Nudge, Turn, Walk
from duckwalk.settings.folders import Folders
from duckwalk.settings.link_config import LinkConfig
from duckwalk.storage.database import open_store
from duckwalk_agent.broker import embedded_broker
from duckwalk_lab.radio import Radio, free_port
from tests.support.world import mosquitto, until


def walk(number):
    return Walk(f"walk{number}", None, (Turn("the marmalade is stale"),), Brief("No conclusion yet."), 60)


class End:
    def __init__(self, path, end, keys, transport):
        self.kept = []
        self.mailbox = Mailbox(open_store(path, {"link": mailbox.MIGRATIONS}), end)
        topics = Topics(keys.duck, end)
        self.link = Link(self.mailbox, keys, topics, transport(topics))
        self.link.open(lambda: None)

    def poll(self, now=None):
        self.link.poll(now or time.monotonic(), self.kept.append)

    @property
    def waiting(self):
        return self.mailbox.waiting(time.time())


KEYS = new_keys()


@pytest.fixture(params=["embedded", "mosquitto"])
def broker(request):
    if request.param == "mosquitto":
        return mosquitto
    return lambda port: embedded_broker(LinkConfig(port=port), KEYS, Folders.from_environment(), lambda _: None)


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def join(tmp_path, port):
    with ExitStack() as stack:

        def join(end, keys=KEYS, port=port):
            joined = End(
                tmp_path / f"{keys.duck}-{end}.db",
                end,
                keys,
                lambda topics: MqttTransport(LinkConfig(port=port), topics, keys),
            )
            stack.enter_context(closing(joined.link))
            return joined

        yield join


def settle(condition, *ends):
    until(lambda: [end.poll() for end in ends] and condition())


def test_walks_that_waited_for_the_broker_arrive_once_and_in_order(broker, port, join):
    duck, laptop = join("duck"), join("laptop")
    for number in range(50):
        duck.mailbox.post(walk(number))
    duck.poll()
    with broker(port):
        settle(lambda: not duck.waiting, duck, laptop)
    assert laptop.kept == [walk(number) for number in range(50)]


def test_a_broker_that_took_a_walk_has_not_delivered_it(broker, port, join):
    duck = join("duck")
    duck.mailbox.post(walk(1))
    with broker(port):
        settle(lambda: duck.link.transport.connected, duck)
        duck.poll()
    assert duck.waiting
    with broker(port):
        laptop = join("laptop")
        settle(lambda: not duck.waiting, duck, laptop)
    assert laptop.kept == [walk(1)]


def test_a_repeat_is_acknowledged_again_and_not_applied_again(broker, port, join):
    with broker(port):
        duck, laptop = join("duck"), join("laptop")
        duck.mailbox.post(walk(1))
        row = duck.mailbox.store.execute("SELECT * FROM outbox").fetchone()
        settle(lambda: not duck.waiting, duck, laptop)
        duck.mailbox.store.execute("INSERT INTO outbox VALUES (?, ?, ?, ?, ?, ?)", row)  # as if the ack was lost
        settle(lambda: not duck.waiting, duck, laptop)
    assert laptop.kept == [walk(1)]
    assert laptop.link.dropped["repeat"] >= 1


def test_an_absent_duck_gets_the_latest_breadcrumb_and_no_old_nudge(broker, port, join):
    with broker(port):
        laptop = join("laptop")
        laptop.mailbox.post(Nudge("old", 0.9), expires_at=time.time() - 1)
        laptop.mailbox.post(Breadcrumb("first"))
        laptop.mailbox.post(Breadcrumb("second"))
        duck = join("duck")
        settle(lambda: not laptop.waiting, duck, laptop)
    assert duck.kept == [Breadcrumb("second")]


def test_rubbish_is_counted_and_two_ducks_keep_to_themselves(broker, port, join):
    with broker(port):
        duck, laptop, neighbour = join("duck"), join("laptop"), join("laptop", new_keys())
        next_door = neighbour.link.transport  # Mosquitto lets it in, and the agent's own broker does not
        settle(lambda: duck.link.peer_online and (next_door.connected or next_door.refusal), duck, laptop)
        stranger = json.dumps({"version": 1, "sender": "x", "key_id": "x", "sequence": 1, "sealed": ""})
        rubbish = [
            (laptop.link.topics.incoming, payload, 1, False) for payload in (b"\xff{", stranger, b" " * (MAX_BYTES + 1))
        ]
        paho.mqtt.publish.multiple(rubbish, "127.0.0.1", port, auth=device_login(KEYS, "duck")._asdict())
        duck.mailbox.post(walk(1))
        settle(lambda: not duck.waiting and "oversized" in laptop.link.dropped, duck, laptop, neighbour)
    assert (laptop.kept, neighbour.kept) == ([walk(1)], [])
    assert {"garbage", "stranger"} <= laptop.link.dropped.keys()


def test_no_speech_crosses_the_network_in_the_clear(broker, port, join):
    with broker(port), closing(Radio(port)) as radio:
        duck, laptop = join("duck", port=radio.port), join("laptop")
        duck.mailbox.post(walk(1))
        settle(lambda: not duck.waiting, duck, laptop)
    assert b"sealed" in radio.carried
    assert b"marmalade" not in radio.carried


class Air:
    """A radio that holds each payload until the test says what becomes of it."""

    connected, refusal, route = True, "", "by air"

    def __init__(self, flying):
        self.flying = flying

    def open(self, receive):
        self.receive = receive

    def publish(self, topic, payload, retain=False):
        self.flying.append((topic, payload))


@given(
    st.lists(st.tuples(st.sampled_from(["post", "lose", "deliver", "repeat", "wait"]), st.integers(0, 9)), max_size=25)
)
def test_whatever_the_network_loses_repeats_or_reorders_each_walk_arrives_once_and_in_order(tmp_path_factory, script):
    folder, keys, flying, posted = tmp_path_factory.mktemp("link"), new_keys(), [], []
    ends = [End(folder / f"{end}.db", end, keys, lambda _: Air(flying)) for end in ("duck", "laptop")]
    clock = itertools.count(1, RESEND_TO_ABSENT_S)
    now = next(clock)

    def land(topic, payload):
        end = next(end for end in ends if end.link.topics.incoming == topic)
        end.link.transport.receive(topic, payload)
        end.poll(now)

    for happening, pick in script:
        if happening == "post":
            posted.append(walk(len(posted)))
            ends[0].mailbox.post(posted[-1])
        elif happening == "wait":
            now = next(clock)
        elif flying:
            message = flying[pick % len(flying)] if happening == "repeat" else flying.pop(pick % len(flying))
            if happening != "lose":
                land(*message)
        ends[0].poll(now)
    ends[0].poll(now := next(clock))
    while flying:
        land(*flying.pop(0))
    assert ends[1].kept == posted
    assert not ends[0].waiting
    for end in ends:
        end.mailbox.store.close()
