"""The agent's own broker, on loopback: who gets in, what each may do, and what no client can do to it."""

import socket
import ssl
import subprocess
from contextlib import ExitStack, closing, suppress

import paho.mqtt.publish
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from paho.mqtt.client import topic_matches_sub

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import new_keys
from duckwalk.link.network.framing import MAX_PACKET_BYTES
from duckwalk.link.network.ways import device_login
from duckwalk.link.topics import Topics
from duckwalk.settings.folders import Folders
from duckwalk.settings.link_config import LinkConfig
from duckwalk_agent.broker import embedded_broker, listener
from duckwalk_agent.broker.access import access_for_duck
from duckwalk_agent.broker.exchange import MAX_RETAINED, MAX_SESSIONS, MAX_SUBSCRIPTIONS
from duckwalk_agent.broker.rights import covers
from duckwalk_lab.radio import Radio, free_port
from tests.support.brokers import PAIRED, WELCOME, Wire, connect, field, framed, joining, publish, subscribe
from tests.support.world import program, until

under = Topics(PAIRED.duck, "duck").under
DUCK, LAPTOP = device_login(PAIRED, "duck"), device_login(PAIRED, "laptop")


class Broker(ExitStack):
    def __init__(self, keys=PAIRED, port=None):
        super().__init__()
        self.port, self.reports, self.folders = port or free_port(), [], Folders.from_environment()
        self.config = LinkConfig(port=self.port, listen="127.0.0.1")
        self.enter_context(
            embedded_broker(self.config, keys, self.folders, lambda news: self.reports.append(news.line))
        )

    def wire(self, login=None, *filters, source="", **options):
        wire = self.enter_context(Wire(self.port, source=source))
        assert not login or wire.ask(connect(*login, **options)) == WELCOME
        if filters:
            wire.ask(subscribe(*filters))
        return wire

    def ducks_keys(self, port=None):
        access = access_for_duck(self.config, self.folders)
        return replace(PAIRED, broker=replace(access, addresses=(("127.0.0.1", port),)) if port else access)


@pytest.fixture
def broker(caplog):
    with Broker() as running:
        yield running
    assert not [line for line in caplog.get_records("call") if line.name == "asyncio"], "nothing caught an exception"


@pytest.mark.parametrize(
    ("greeting", "code"),
    [
        (connect(), 5),
        (connect("duck", ""), 4),
        (connect("laptop", DUCK.password), 4),
        (connect(*device_login(new_keys(), "duck")), 4),
        (connect(*DUCK, will=under("laptop/presence")), 5),
        (connect(*LAPTOP, will="homeassistant/status"), 5),
        (connect(*DUCK).replace(b"MQTT\4", b"MQTT\5"), 1),
    ],
)
def test_nobody_else_gets_in_nor_a_will_that_could_not_be_published(broker, greeting, code):
    assert broker.wire().ask(greeting) == bytes([0x20, 2, 0, code]) + b"END"


def test_each_device_publishes_only_what_is_its_own(broker):
    spy, duck, laptop = broker.wire(LAPTOP, under("#")), broker.wire(DUCK), broker.wire(LAPTOP)
    allowed, denied = ["to-laptop", "duck/presence", "duck/a/b"], ["to-duck", "score", "laptop/presence", "ducks/a"]
    duck.ask(b"".join(publish(under(name), retain=True) for name in denied + allowed))
    laptop.ask(publish("duckwalk/v1/other/score") + publish(under("score")))
    assert spy.ask() == b"".join(publish(under(name)) for name in [*allowed, "score"])
    assert b"laptop/presence" not in laptop.ask(subscribe(under("#")))
    assert broker.reports == ["The broker turned away a message for a forbidden topic from 127.0.0.1 (1 so far)."]


@pytest.mark.parametrize(
    ("login", "granted", "denied"),
    [
        (DUCK, ["to-duck", "laptop/#", "laptop/+/x", "duck/presence"], ["#", "+", "+/presence", "to-laptop", "score"]),
        (LAPTOP, ["#", "+/presence", "to-laptop"], []),
    ],
)
def test_no_wildcard_reads_past_a_devices_rights(broker, login, granted, denied):
    everyones = ["#", "duckwalk/#", "duckwalk/v1/+/to-duck", "+/v1/#", "$SYS/#"]
    answer = broker.wire(login).ask(subscribe(*map(under, granted + denied), *everyones))
    assert answer[4:] == b"\0" * len(granted) + b"\x80" * len(denied + everyones)


_LEVELS = st.lists(st.sampled_from(["a", "b", ""]), min_size=1, max_size=4).map("/".join)
_FILTERS = st.builds(
    lambda levels, rest: "/".join(levels + rest) or "+",
    st.lists(st.sampled_from(["a", "b", "", "+"]), max_size=3),
    st.sampled_from([[], ["#"]]),
)


@given(_FILTERS, _FILTERS, _LEVELS)
def test_filters_match_as_pahos_do_and_one_covers_another_only_if_it_matches_all_its_topics(wide, narrow, topic):
    assert covers(wide, topic) == topic_matches_sub(wide, topic)
    if covers(wide, narrow) and topic_matches_sub(narrow, topic):
        assert topic_matches_sub(wide, topic)


def test_a_will_follows_silence_or_a_second_session_and_not_a_goodbye(broker):
    will = under("duck/presence")
    spy, gone = broker.wire(LAPTOP, will), publish(will, b"gone")
    assert broker.wire(DUCK, will=will).ask(b"\xe0\0") == b"END"
    first = broker.wire(DUCK, will=will, name="same")
    broker.wire(LAPTOP, name="same")  # another device cannot end it
    assert (first.ask(), spy.ask()) == (b"", b"")
    broker.wire(DUCK, name="same")
    assert (first.ask(), spy.ask()) == (b"END", gone)
    assert broker.wire(DUCK, will=will, keepalive_s=1).is_hung_up_on()
    assert spy.ask() == gone


@pytest.mark.parametrize(("login", "start"), [(None, framed(0x10, length=3000)), (DUCK, framed(0x30, length=2**27))])
def test_an_oversized_packet_is_refused_by_its_header_alone(broker, login, start):
    (wire := broker.wire(login)).sendall(start)
    assert wire.is_hung_up_on()
    assert "an oversized packet" in broker.reports[0]


def test_the_largest_packet_goes_through_and_a_client_that_never_reads_holds_up_nobody(broker):
    topic = under("to-laptop")
    largest = publish(topic, b"x" * (MAX_PACKET_BYTES - len(field(topic))))
    deaf, laptop, duck = broker.wire(LAPTOP, topic), broker.wire(LAPTOP, topic), broker.wire(DUCK)
    for _ in range(12):
        duck.ask(largest)
        assert laptop.ask() == largest
    deaf.settimeout(0.2)
    held = 0
    with suppress(TimeoutError):
        while True:
            held += len(deaf.recv(2**20))
    assert 0 < held < 12 * len(largest)


def test_a_duck_that_takes_all_it_may_leaves_the_laptop_its_share(broker):
    sessions = [broker.wire(DUCK) for _ in range(MAX_SESSIONS + 1)]
    assert [wire.ask() for wire in sessions[:2]] == [b"END", b""]
    duck, laptop = sessions[-1], broker.wire(LAPTOP)
    codes = [duck.ask(subscribe(under(f"laptop/{number}")))[-1] for number in range(MAX_SUBSCRIPTIONS + 1)]
    assert codes == [0] * MAX_SUBSCRIPTIONS + [0x80]
    duck.ask(b"".join(publish(under(f"duck/{number}"), retain=True) for number in range(2 * MAX_RETAINED)))
    laptop.ask(publish(under("score"), retain=True) + publish(under("large"), b"x" * 20_000, retain=True))
    retained = laptop.ask(subscribe(under("#")))
    assert (retained.count(b"/duck/"), retained.count(b"/score"), retained.count(b"/large")) == (MAX_RETAINED, 1, 0)


def test_a_crowd_of_junk_connections_cannot_push_out_a_duck_that_is_slow_to_log_in(broker):
    try:
        slow = broker.wire(source="127.0.0.2")
    except OSError:
        pytest.skip("loopback has only one address here")
    junk = [broker.wire() for _ in range(3 * listener.MAX_STRANGERS)]
    junk[-1].sendall(b"\x16\3\1")
    assert junk[2 * listener.MAX_STRANGERS - 1].is_hung_up_on()
    assert slow.ask(connect(*DUCK)) == WELCOME
    with joining(LinkConfig(), broker.ducks_keys(), "duck") as duck:  # and from the crowd's own address
        until(lambda: duck.connected, 10)


@pytest.mark.parametrize("start", [b"", b"\x10", b"\x16\3\1", connect(*DUCK)[:-1]])
def test_a_connection_that_does_not_log_in_is_ended(broker, monkeypatch, start):
    monkeypatch.setattr(listener, "CONNECT_S", 0.05)
    (wire := broker.wire()).sendall(start)
    assert wire.is_hung_up_on()


_VALID = [
    connect(*DUCK, will=under("duck/a")),
    subscribe(under("laptop/#"), "+"),
    publish(under("duck/b"), retain=True),
]
_VALID += [framed(0x34, field(under("to-laptop")) + b"\0\1x"), b"\x62\2\0\1", framed(0xA2, b"\0\1" + field("a/#"))]
_BENT = st.builds(
    lambda packet, at, cut, extra: packet[: at % len(packet)] + extra + packet[at % len(packet) + cut :],
    *(st.sampled_from(_VALID), st.integers(0, 200), st.integers(0, 3), st.binary(max_size=3)),
)
_RANDOM = st.builds(framed, st.sampled_from([packet[0] for packet in _VALID]) | st.integers(0, 255), st.binary())


def test_no_bytes_crash_or_hang_the_listener(broker):
    laptop = broker.wire(LAPTOP, under("#"))

    @settings(max_examples=300)
    @given(st.booleans(), st.lists(st.sampled_from(_VALID[1:]) | _BENT | _RANDOM | st.binary(), max_size=5))
    def send(logs_in, packets):
        with Wire(broker.port) as wire, suppress(ConnectionError):
            wire.sendall(_VALID[0] * logs_in + b"".join(packets))
            with suppress(OSError):  # it has been hung up on already
                wire.shutdown(socket.SHUT_WR)
            assert wire.is_hung_up_on()
        assert not laptop.ask().endswith(b"END")

    send()


@pytest.mark.parametrize("qos", [0, 1, 2])
def test_a_client_may_publish_at_any_qos(broker, qos):
    spy = broker.wire(LAPTOP, under("#"))
    paho.mqtt.publish.single(under("duck/a"), "x", qos, hostname="127.0.0.1", port=broker.port, auth=DUCK._asdict())
    assert until(spy.ask, 10) == publish(under("duck/a"))


def test_a_paired_duck_shows_the_network_neither_password_nor_topic(broker):
    with closing(Radio(broker.port)) as radio, joining(LinkConfig(), broker.ducks_keys(radio.port), "duck") as duck:
        until(lambda: duck.connected, 10)
        broker.wire(LAPTOP).ask(publish(under("to-duck")))
        until(lambda: duck.heard == [(under("to-duck"), b"x")], 10)
    assert radio.carried
    assert not any(word.encode() in radio.carried for word in (DUCK.password, PAIRED.duck, "MQTT"))


def test_a_broker_with_another_certificate_is_told_nothing_and_does_not_hide_the_true_one(
    broker, tmp_path, monkeypatch
):
    keys = broker.ducks_keys()
    monkeypatch.setenv("DUCKWALK_HOME", str(tmp_path))
    with Broker(replace(new_keys(), is_paired=True)) as impostor:
        false = (("127.0.0.1", impostor.port),)
        with joining(LinkConfig(), replace(keys, broker=replace(keys.broker, addresses=false)), "duck") as duck:
            assert "not the paired laptop's" in until(lambda: duck.refusal, 10)
        both = replace(keys.broker, addresses=false + keys.broker.addresses)
        with joining(LinkConfig(), replace(keys, broker=both), "duck") as duck:
            until(lambda: duck.connected, 10)
    assert impostor.reports == []  # it would have reported a wrong password


def test_the_certificate_holds_in_1970_and_names_nobody(broker):
    pem = ssl.get_server_certificate(("127.0.0.1", broker.port)).encode()
    (path := broker.folders.config / "seen.pem").write_bytes(pem)
    subprocess.run([program("openssl"), "verify", "-attime", "1", "-CAfile", path, path], check=True)
    assert subprocess.check_output(["openssl", "x509", "-noout", "-subject"], input=pem).endswith(b"duckwalk\n")


def test_parting_ends_the_ducks_session_and_it_cannot_come_back():
    with ExitStack() as stack:
        with Broker() as before:
            duck = stack.enter_context(joining(LinkConfig(), before.ducks_keys(), "duck"))
            stolen = stack.enter_context(Wire(before.port))
            assert stolen.ask(connect(*DUCK)) == WELCOME
            until(lambda: duck.connected, 10)
        assert stolen.ask() == b"END"
        with Broker(replace(new_keys(), is_paired=True), before.port):
            assert "parted from this duck" in until(lambda: duck.refusal, 10)


def test_a_damaged_certificate_leaves_the_agent_its_broker_and_a_taken_port_is_named(home):
    (home / "broker.pem").write_text("rot")
    with Broker() as broker:
        broker.wire(LAPTOP)
        assert "broker.pem is damaged" in broker.reports[0]
        with pytest.raises(DuckWalkError, match="set another `port`"):
            Broker(port=broker.port)
