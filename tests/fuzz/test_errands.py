"""Errands and pairing files of any content, carried out against a simulated NetworkManager and BlueZ."""

import json
import socket
from contextlib import closing, suppress
from functools import partial

import msgspec
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.link.access import BrokerAccess
from duckwalk.link.envelope import Refused, seal, unseal
from duckwalk.link.keys import all_keys, save_keys
from duckwalk.link.network.session import Session
from duckwalk.link.network.ways import way_to_broker
from duckwalk.pairing.card_file import card_text, read_card_file
from duckwalk.pairing.errands import JoinWifi, Outcome, PairHeadset, Unpair, UseBroker
from duckwalk.pairing.network import Network
from duckwalk.settings.link_config import LinkConfig
from duckwalk_appliance.pairing import worker
from duckwalk_appliance.speaking.pronunciation import load_lines, pronounce
from duckwalk_firmware.bluetooth.headset import pair_headset
from duckwalk_lab.bluez.headset import Headset
from tests.support.brokers import PAIRED
from tests.support.fuzzing import TEXTS, examples, extremes, mangled
from tests.support.network_manager import PSK, SAE, NetworkManager, Router

ROUTERS = [Router(b"Home", PSK, "home password"), Router(b"\xff{0}\n"), Router("Café".encode(), SAE, "x")]
NAMES = st.sampled_from(["Home", "ÿ{0}", "cafe\u0301", "buds", ""]) | TEXTS
PASSWORDS = st.sampled_from(["home password", "x", "f" * 64, ""]) | TEXTS
HOSTS = st.sampled_from(["127.0.0.1", "localhost", "a..b", "é", "[::1]", "[", "a\0b", "a" * 64]) | TEXTS
URLS = st.builds("{}{}{}".format, st.sampled_from(["", "mqtts://"]), HOSTS, st.sampled_from(["", ":0", ":99999"]))
ADDRESSES = st.lists(st.tuples(HOSTS, st.sampled_from([1, 65535, 65536])), max_size=2)
IDS = st.just("errand") | TEXTS


def through_the_link(body):
    with suppress(Refused):
        return unseal(seal(json.dumps(body).encode(), PAIRED, "there", "laptop-1", 1), PAIRED, "there")[1]
    return None


def use_broker(keys, folder):
    """All that the duck does with it, but to a socket that leads nowhere: the hosts are not ours to dial."""
    save_keys(folder, [keys])
    assert all_keys(folder) == (keys,)
    for address in keys.broker.addresses:
        socket.getaddrinfo(*address, flags=socket.AI_NUMERICHOST)
    ours, theirs = socket.socketpair()
    with ours, theirs, suppress(DuckWalkError, OSError):
        theirs.shutdown(socket.SHUT_WR)
        way = way_to_broker(LinkConfig(), keys, "duck")
        with closing(Session(way, way.tls(ours) if way.tls else ours, "test")) as session:
            session.log_in(way.logins[0], "")


def test_every_errand_for_a_radio_has_an_outcome_and_a_failed_one_keeps_the_old_network(bluez, monkeypatch):
    monkeypatch.setattr(worker, "pair_headset", partial(pair_headset, looking_s=0.1))
    wifi, lines, verdicts = NetworkManager(bluez.address, ROUTERS), load_lines(None), set()

    @examples(60, shrinks=False)
    @given(st.one_of([extremes(kind, id=IDS, name=NAMES, password=PASSWORDS) for kind in (JoinWifi, PairHeadset)]))
    @example({"type": "join_wifi", "id": "", "network": {"name": "Home", "password": "home password"}})
    @example({"type": "join_wifi", "id": "", "network": {"name": "Home", "password": "f" * 64, "later": True}})
    @example({"type": "pair_headset", "id": "", "name": "\0"})
    @example({"type": "pair_headset", "id": ""})
    def run(body):
        if errand := through_the_link(body):
            bluez.air.headsets[:], before = [Headset("Buds\x1b[2J{0}")], wifi.saved
            outcome = worker._do(errand, None, lines)
            assert (outcome.id, bool(pronounce(outcome.line, lines))) == (errand.id, True)
            assert outcome.ok or wifi.saved == before
            verdicts.add((type(errand), outcome.ok))

    run()
    assert len(verdicts) == 4


@examples(150)
@given(extremes(UseBroker, id=IDS, url=URLS | st.just(""), addresses=ADDRESSES))
@example({"type": "use_broker", "id": "", "broker": {"url": "mqtts://localhost", "ca": "é"}})
@example({"type": "use_broker", "id": "", "broker": {"url": "mqtts://a\0b"}})
@example({"type": "use_broker", "id": "", "broker": {"addresses": [["a..b", 1]]}})
def test_any_broker_that_is_taken_can_be_saved_and_tried(tmp_path_factory, body):
    if errand := through_the_link(body):
        use_broker(replace(PAIRED, broker=errand.broker), tmp_path_factory.mktemp("duck"))


@given(st.one_of([extremes(kind) for kind in (JoinWifi, PairHeadset, UseBroker, Unpair)]))
@example({"type": "unpair", "id": "x" * 1_123_000})
def test_the_outcome_of_any_errand_that_is_taken_gets_back(body):
    if errand := through_the_link(body):
        outcome = Outcome(errand.id, False, "Why not. " * 500)
        assert through_the_link(msgspec.to_builtins(outcome)) == outcome


BROKER = BrokerAccess("mqtts://localhost", "duck", "password", addresses=(("127.0.0.1", 8883),))
CARD = card_text(replace(PAIRED, broker=BROKER), Network("Café", "password"), is_only=False).encode()


@examples(200)
@given(mangled(st.just(CARD)))
def test_a_pairing_file_is_used_or_refused_whatever_is_in_it(tmp_path_factory, saved):
    (path := tmp_path_factory.mktemp("boot") / "pairing.toml").write_bytes(saved)
    with suppress(DuckWalkError):
        if keys := read_card_file(path).keys:
            use_broker(keys, path.parent)
