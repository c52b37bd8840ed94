"""A duck and a laptop on a LAN of their own."""

import getpass
import socket
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from zeroconf import ServiceBrowser, Zeroconf
from zeroconf.asyncio import AsyncZeroconf

from duckwalk.link.network import dialling
from duckwalk.link.network.mdns import SERVICE, ask_for_laptop
from duckwalk.link.network.ways import device_login
from duckwalk.settings.folders import Folders
from duckwalk.settings.link_config import LinkConfig
from duckwalk_agent.broker import announcing, embedded_broker
from duckwalk_agent.broker.access import access_for_duck
from tests.support.brokers import PAIRED, Wire, connect, joining
from tests.support.hosts import two_hosts
from tests.support.world import until

PORT = LinkConfig().port


class Lan(ExitStack):
    def __init__(self):
        super().__init__()
        self.laptop, self.duck = self.enter_context(two_hosts())
        self.laptop.ip("addr add 192.0.2.10/24 dev lan")
        self.duck.ip("addr add 192.0.2.2/24 dev lan", "route add default dev lan")
        self.reports = []

    def start_broker(self, keys=PAIRED, **settings):
        """Gives the duck's keys."""
        config, folders = LinkConfig(**settings), Folders.from_environment()
        with self.laptop.inside():
            self.enter_context(embedded_broker(config, keys, folders, lambda news: self.reports.append(news.line)))
            return replace(keys, broker=access_for_duck(config, folders))

    def found(self):
        with self.duck.inside():
            return ask_for_laptop(PAIRED, "")

    def is_open(self, host):
        with self.duck.inside(), socket.socket() as probe:
            return probe.connect_ex((host, PORT)) == 0


@pytest.fixture
def lan(monkeypatch):
    monkeypatch.setattr(dialling, "_DIAL_S", 0.3)
    monkeypatch.setattr(announcing, "_LOOK_S", 0.1)
    with Lan() as running:
        yield running


def test_a_duck_finds_a_laptop_whose_address_has_changed(lan):
    keys = lan.start_broker()
    assert until(lan.found, 10) == list(keys.broker.addresses) == [("192.0.2.10", PORT)]
    lan.laptop.ip("addr flush dev lan", "addr add 192.0.2.77/24 dev lan")
    with lan.duck.inside(), joining(LinkConfig(), keys, "duck") as duck:
        until(lambda: duck.connected, 20)


def test_the_lan_learns_nothing_of_the_laptop_and_takes_no_password_in_the_clear(lan, monkeypatch):
    lan.laptop.ip("link add docker0 type veth peer name inner", "addr add 198.51.100.1/24 dev docker0")
    lan.start_broker()
    names = []
    with lan.duck.inside(), Zeroconf() as neighbour, Wire(PORT, "192.0.2.10") as wire:
        assert wire.ask(connect(*device_login(PAIRED, "duck"))) == b"END"
        ServiceBrowser(neighbour, SERVICE, [lambda name, **_: names.append(name)])
        record = neighbour.get_service_info(SERVICE, until(lambda: names, 10)[0])
    assert (record.parsed_addresses(), record.properties) == (["192.0.2.10"], {})
    assert not {socket.gethostname(), getpass.getuser(), PAIRED.duck} & {*f"{record.name}{record.server}".split(".")}

    def as_under_the_ducks_service(_pinned):
        raise OSError

    with lan.duck.inside(), monkeypatch.context() as sandbox:
        sandbox.setattr("duckwalk.link.network.mdns.lan_addresses", as_under_the_ducks_service)
        assert ask_for_laptop(PAIRED, "") == [("192.0.2.10", PORT)]


def test_the_record_is_made_again_after_a_sleep(lan, monkeypatch):
    made, now = [], time.time
    monkeypatch.setattr(announcing, "AsyncZeroconf", lambda **where: made.append(where) or AsyncZeroconf(**where))
    lan.start_broker()
    until(lan.found, 10)
    monkeypatch.setattr(announcing, "time", SimpleNamespace(time=lambda: now() + 3600))
    until(lambda: len(made) == 2 and lan.found(), 10)


def test_before_pairing_nothing_is_on_the_lan(lan):
    lan.start_broker(replace(PAIRED, is_paired=False))
    assert (lan.found(), lan.is_open("192.0.2.10")) == ([], False)


def test_a_pinned_address_is_waited_for_and_no_other_is_used(lan):
    lan.start_broker(listen="192.0.2.11")
    assert "waits for the address 192.0.2.11" in until(lambda: lan.reports, 10)[0]
    lan.laptop.ip("addr add 192.0.2.11/24 dev lan")
    assert until(lan.found, 10) == [("192.0.2.11", PORT)]
    until(lambda: lan.is_open("192.0.2.11"), 10)
    assert not lan.is_open("192.0.2.10")
