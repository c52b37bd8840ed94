"""The client, against a broker that stalls, lies or says anything at all."""

import os
import socket
import threading
import tracemalloc
from contextlib import ExitStack, closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from zeroconf import DNSOutgoing, ServiceInfo

from duckwalk.errors import DuckWalkError
from duckwalk.link import mqtt
from duckwalk.link.network import session
from duckwalk.link.network.mdns import addresses_in
from duckwalk.link.network.ways import Login, way_to_broker
from duckwalk.link.topics import Topics
from duckwalk.settings.link_config import LinkConfig
from tests.support.brokers import PAIRED, WELCOME, field, framed, joining, publish
from tests.support.world import until

under = Topics(PAIRED.duck, "duck").under
GRANTED, ECHO = framed(0x90, b"\0\1\0\0\0"), publish(under("duck/presence"), b"online")


class Stage(ExitStack):
    """A duck, and the broker's side of its connections, for the test to play."""

    def __init__(self):
        super().__init__()
        self._door = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._door.settimeout(10)
        self.duck = self.enter_context(joining(LinkConfig(port=self._door.getsockname()[1]), PAIRED, "duck"))

    def answer(self, *replies):
        wire = self.enter_context(self._door.accept()[0])
        wire.settimeout(10)
        for reply in replies:
            wire.recv(4096)
            wire.sendall(reply)
        return wire

    def let_in(self):
        wire = self.answer(WELCOME, GRANTED, ECHO)
        until(lambda: self.duck.connected, 10)
        return wire


@pytest.fixture
def stage():
    with Stage() as running:
        yield running


def test_a_connection_that_falls_silent_at_any_step_is_replaced(monkeypatch):
    monkeypatch.setattr(session, "KEEPALIVE_S", 1)
    monkeypatch.setattr(session, "ANSWER_S", 0.2)
    monkeypatch.setattr(mqtt, "_TICK_S", 0.05)
    with Stage() as stage:
        stage.answer()
        stage.answer(WELCOME)
        stage.let_in()
        until(lambda: not stage.duck.connected, 10)
        stage.let_in()


def test_a_denied_subscription_is_named(stage):
    stage.answer(WELCOME, framed(0x90, b"\0\1\x80\0\0"))
    assert until(lambda: stage.duck.refusal, 10).startswith(f"We may not subscribe to {under('to-duck')}")


def test_a_message_that_overtakes_the_subscriptions_answer_is_kept(stage):
    stage.answer(WELCOME, publish(under("laptop/presence"), b"online", retain=True) + GRANTED)
    assert until(lambda: stage.duck.heard, 10) == [(under("laptop/presence"), b"online")]


def test_the_late_will_of_an_earlier_connection_is_put_right(stage):
    (wire := stage.let_in()).sendall(publish(under("duck/presence"), b"offline"))
    assert wire.recv(4096) == publish(under("duck/presence"), b"online", retain=True)


def test_memory_is_bounded_both_ways_and_neither_publishing_nor_closing_waits_for_a_stalled_broker(stage):
    wire, block, topic = stage.let_in(), b"x" * 2**20, field(under("to-duck"))
    tracemalloc.start()
    try:
        wire.sendall(framed(0x30, topic, length=len(topic) + 60 * len(block)))
        for _ in range(60):
            wire.sendall(block)
            stage.duck.publish(under("to-laptop"), os.urandom(len(block)))
        wire.sendall(publish(under("to-duck"), b"next"))
        until(lambda: (under("to-duck"), b"next") in stage.duck.heard, 10)
        assert tracemalloc.get_traced_memory()[1] < 16 * len(block)
    finally:
        tracemalloc.stop()
    stage.duck.close()
    assert stage.duck.connected  # its thread is still trying to say goodbye


def test_a_retained_envelope_is_old_and_is_not_passed_on(stage):
    stage.let_in().sendall(publish(under("to-duck"), b"old", retain=True) + publish(under("to-duck"), b"new"))
    assert until(lambda: stage.duck.heard, 10) == [(under("to-duck"), b"new")]


def test_repeats_of_a_walk_do_not_pile_up_before_a_slow_broker(stage):
    wire, walk, carried = stage.let_in(), os.urandom(2**20), b""
    for _ in range(30):
        stage.duck.publish(under("to-laptop"), walk)
    stage.duck.publish(under("to-laptop"), following := os.urandom(2**20))
    while following not in carried:
        carried += wire.recv(2**22)


def test_closing_waits_for_no_resolver(monkeypatch):
    asked, released = threading.Event(), threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: (asked.set(), released.wait(), [])[-1])
    with joining(LinkConfig("broker.invalid"), PAIRED, "duck"):
        assert asked.wait(10)
    released.set()


_PACKETS = st.builds(framed, st.sampled_from([0x20, 0x30, 0x31, 0x34, 0x90, 0xC0, 0xD0]), st.binary(max_size=12))


@given(st.lists(st.sampled_from([WELCOME, GRANTED, ECHO, publish(b"\xff")]) | _PACKETS | st.binary(), max_size=6))
def test_whatever_a_broker_says_ends_as_a_lost_connection_or_a_refusal(packets):
    ours, theirs = socket.socketpair()
    with theirs, closing(session.Session(way_to_broker(LinkConfig(), PAIRED, "duck"), ours, "test")) as joined:
        theirs.sendall(b"".join(packets))
        theirs.shutdown(socket.SHUT_WR)
        with suppress(ConnectionError, DuckWalkError):
            joined.log_in(Login("", ""), "")
            joined.subscribe(["a", "b", "c"])
            joined.wait(lambda: False, 10)
            pytest.fail("the end of the connection went unnoticed")


def _answer():
    record = ServiceInfo("_a._tcp.local.", "b._a._tcp.local.", 7, server="b.local.", parsed_addresses=["192.0.2.1"])
    answer = DNSOutgoing(0x8400)
    for part in (record.dns_service(), record.dns_text(), *record.dns_addresses()):
        answer.add_answer_at_time(part, 0)
    return answer.packets()[0]


@given(st.integers(0, 120), st.integers(0, 120), st.binary(max_size=8))
def test_an_mdns_answer_is_read_and_a_bent_one_gives_at_worst_wrong_addresses(at, cut, extra):
    answer = _answer()
    assert addresses_in(answer) == [("192.0.2.1", 7)]
    for host, port in addresses_in(answer[:at] + extra + answer[at + cut :]):
        assert socket.inet_aton(host)
        assert 0 < port < 2**16
