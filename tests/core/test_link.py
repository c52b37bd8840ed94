import itertools
import json
import time
from contextlib import ExitStack, closing

import paho.mqtt.publish
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.link import mailbox
from duckwalk.link.envelope import MAX_BYTES, seal
from duckwalk.link.keys import new_keys
from duckwalk.link.link import MAX_UNREAD, RESEND_TO_ABSENT_S, Link
from duckwalk.link.mailbox import Mailbox
from duckwalk.link.mqtt import MqttTransport
from duckwalk.link.network.ways import device_login
from duckwalk.link.topics import ONLINE, Topics
from duckwalk.link.transport import Roads
from duckwalk.messages import Breadcrumb, Brief, Nudge, Turn, Walk
from duckwalk.pairing.errands import JoinWifi
from duckwalk.pairing.network import Network
from duckwalk.settings.folders import Folders
from duckwalk.settings.link_config import LinkConfig
from duckwalk.storage.database import Unwritable, open_store
from duckwalk_agent.broker import embedded_broker
from duckwalk_agent.laptop import this_laptop
from duckwalk_agent.link.exchange import Exchange
from duckwalk_agent.walks.traces import Traces
from duckwalk_lab.radio import Radio, free_port
from tests.support.world import mosquitto, until


def walk(number):
    return Walk(f"walk{number}", None, (Turn("the marmalade is stale"),), Brief("No conclusion yet."), 60)


class End:
    def __init__(self, path, end, keys, transport, **options):
        self.kept, self.wakes = [], []
        self.mailbox = Mailbox(open_store(path, {"link": mailbox.MIGRATIONS}), end)
        topics = Topics(keys.duck, end)
        self.link = Link(self.mailbox, keys, topics, transport(topics), **options)
        self.link.open(lambda: self.wakes.append(1))

    def poll(self, now=None):
        return self.link.poll(now or time.monotonic(), self.kept.append)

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


def over_air(folder, end, **options):
    return End(folder / f"{end}.db", end, KEYS, lambda _: Air([]), **options)


def cross(sender, receiver):
    while sender.link.transport.flying:
        receiver.link.transport.receive(*sender.link.transport.flying.pop(0))


def test_a_broker_that_comes_back_without_the_other_end_leaves_the_way_to_the_second_road(broker, port, tmp_path):
    topics, second = Topics(KEYS.duck, "duck"), Air([])
    with closing(mqtt := MqttTransport(LinkConfig(port=port), topics, KEYS)):
        (roads := Roads(topics, [mqtt, second])).open(lambda *_: None)
        with broker(port):
            until(lambda: mqtt.connected)
            login = device_login(KEYS, "laptop")._asdict()
            paho.mqtt.publish.single(topics.peer_presence, ONLINE, 1, hostname="127.0.0.1", port=port, auth=login)
            until(lambda: roads.reaches_by(mqtt))
        until(lambda: not mqtt.connected)
        with broker(port):
            until(lambda: mqtt.connected)
            second.receive(topics.peer_presence, ONLINE)
            roads.publish(topics.outgoing, b"walk")
    assert second.flying == [(topics.outgoing, b"walk")]


@pytest.mark.parametrize(("size", "taken"), [(1, MAX_UNREAD), (MAX_BYTES, 2)])
def test_a_flood_is_bounded_wakes_once_and_does_not_hide_that_the_other_end_is_there(tmp_path, size, taken):
    link = (duck := over_air(tmp_path, "duck")).link
    link.transport.receive(link.topics.peer_presence, ONLINE)
    for _ in range(1000):
        link.transport.receive(link.topics.incoming, bytes(size))
    duck.poll()
    assert (link.peer_online, duck.wakes, link.dropped) == (True, [1], {"garbage": taken, "flood": 1000 - taken})


def test_a_message_from_a_later_release_is_told_of_once_and_never_acknowledged(tmp_path):
    link, told = (laptop := over_air(tmp_path, "laptop")).link, []
    for number in range(3):
        later = seal(b'{"type": "swim"}', KEYS, link.topics.incoming, "duck-1", number)
        link.transport.receive(link.topics.incoming, later)
        told += [change.line for change in laptop.poll().changes if change.event == "newer"]
    assert ([line.endswith("Upgrade the laptop's.") for line in told], link.transport.flying) == ([True], [])


def test_what_was_applied_before_the_store_failed_is_still_news(tmp_path):
    def keep_no_breadcrumb(message):
        if isinstance(message, Breadcrumb):
            raise Unwritable

    duck, laptop = over_air(tmp_path, "duck"), over_air(tmp_path, "laptop")
    for message in (Nudge("why", 1), Breadcrumb()):
        laptop.mailbox.post(message)
    laptop.poll()
    cross(laptop, duck)
    with pytest.raises(Unwritable):
        duck.link.poll(0, keep_no_breadcrumb)
    assert duck.poll().received == [Nudge("why", 1)]


def test_a_duck_with_several_laptops_sends_a_walk_only_to_one_that_is_there(tmp_path):
    work, play = ends = [
        End(tmp_path / "duck.db", "duck", new_keys(), lambda _: Air([]), shares_outbox=True) for _ in range(2)
    ]
    work.mailbox.post(walk(1))
    for arrives in (None, play, work):
        if arrives:
            arrives.link.transport.receive(arrives.link.topics.peer_presence, ONLINE)
        for end in ends:
            end.poll()
    assert [len(end.link.transport.flying) for end in ends] == [0, 1]


def test_a_walk_is_not_applied_again_when_its_sender_has_a_new_name(tmp_path):
    duck, laptop = over_air(tmp_path, "duck"), over_air(tmp_path, "laptop")
    duck.mailbox.post(walk(1))
    for now in (1, 1 + RESEND_TO_ABSENT_S):
        duck.mailbox.renew_sender()
        duck.poll(now)
        cross(duck, laptop)
        laptop.poll(now)
    cross(laptop, duck)
    duck.poll()
    assert (laptop.kept, duck.waiting) == ([walk(1)], [])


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


def test_the_agent_wipes_an_errand_whose_command_was_killed(home, monkeypatch):
    monkeypatch.setattr("duckwalk_agent.link.exchange._SWEEP_S", 0)
    with this_laptop() as laptop:
        link = Link(Mailbox(laptop.store, "laptop"), KEYS, Topics(KEYS.duck, "laptop"), Air([]))
        exchange = Exchange(laptop, link, Traces(laptop.config.tracing, print), print, lambda: None)
        link.mailbox.post(JoinWifi("errand", Network("Home", "marmalade")), time.time() - 1)
        exchange.poll()
        assert not any(b"marmalade" in path.read_bytes() for path in home.glob("laptop.db*"))
