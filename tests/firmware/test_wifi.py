import unicodedata

import pytest

from duckwalk.pairing.network import Network
from duckwalk_appliance.speaking.pronunciation import load_lines
from duckwalk_firmware.bluetooth import headset
from duckwalk_firmware.wifi.joining import join
from duckwalk_firmware.wifi.profile import NotJoined, Why
from tests.support.desktop import Desktop
from tests.support.network_manager import ENTERPRISE, OPEN, OWE, PSK, SAE, NetworkManager, Router
from tests.support.world import until

HOME = Router(b"Home", PSK, "home password")
ODD = "Café \"Zoë\" 'n' $(x); \\ "


@pytest.fixture
def manager(tmp_path_factory, monkeypatch):
    with Desktop(tmp_path_factory.mktemp("bus")) as bus:
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", bus.address)
        yield NetworkManager(bus.address, [HOME])


@pytest.mark.parametrize(
    ("router", "network"),
    [
        (Router(b"Cafe"), Network("Cafe")),
        (Router(b"Cafe", OWE), Network("Cafe")),
        (Router(ODD.encode(), PSK, ' "pass\\word" '), Network(ODD, ' "pass\\word" ')),
        (Router(b"Three", SAE, "short"), Network("Three", "short")),
        (Router(b"Both", PSK | SAE, "password"), Network("Both", "password")),
        (Router(b"Shy", SAE, "password", is_hidden=True), Network("Shy", "password", hidden=True)),
        (
            Router("Zoë’s Phone ".encode(), PSK, "password"),
            Network(unicodedata.normalize("NFD", "zoë's phone"), "password"),
        ),
        (Router("Büro".encode("latin-1")), Network("Büro")),
    ],
)
def test_it_joins_and_keeps_the_network_beside_the_old_one(manager, router, network):
    manager.routers.append(router)
    join(network)
    assert (manager.router, manager.saved) == (router, [(HOME.ssid, HOME.password), (router.ssid, router.password)])


@pytest.mark.parametrize(
    ("router", "network", "why"),
    [
        (Router(b"Work", PSK, "password"), Network("Work", "passw0rd"), Why.WRONG_PASSWORD),
        (Router(b"Work", PSK, "password"), Network("Work", "short"), Why.WRONG_PASSWORD),
        (Router(b"Work", PSK, "password"), Network("Home", "a mistyped one"), Why.WRONG_PASSWORD),
        (Router(b"Work", PSK, "password"), Network("Work"), Why.NEEDS_PASSWORD),
        (Router(b"Work", OPEN), Network("Work", "password"), Why.NEEDS_NO_PASSWORD),
        (Router(b"Work", ENTERPRISE), Network("Work", "password"), Why.UNSUPPORTED),
        (Router(b"Work", gives_addresses=False), Network("Work"), Why.NO_ADDRESS),
        (Router(b"Work"), Network("Work 5G"), Why.NOT_FOUND_ON_2_GHZ),
        (Router(b"Work"), Network("Shy", hidden=True), Why.NOT_FOUND_ON_2_GHZ),
    ],
)
def test_it_says_why_it_cannot_join_and_keeps_the_old_network(manager, router, network, why):
    manager.routers.append(router)
    with pytest.raises(NotJoined, match=why):
        join(network)
    until(lambda: manager.router is HOME, 5)
    assert len(manager.profiles) == 1


def test_a_network_that_is_elsewhere_is_saved_untried_and_a_new_password_replaces_the_old(manager):
    join(Network("Office", "old password", later=True))
    join(Network("Office", "new password", later=True))
    join(Network("Home"))
    assert (manager.router, manager.saved) == (HOME, [(HOME.ssid, HOME.password), (b"Office", "new password")])


def test_a_password_for_later_does_not_replace_untried_the_one_that_the_duck_is_using(manager):
    manager.routers.append(office := Router(b"Office", PSK, "password"))
    join(Network("Office", office.password))
    with pytest.raises(NotJoined, match=Why.WRONG_PASSWORD):
        join(Network("Office", "a mistyped one", later=True))
    until(lambda: manager.router is office, 5)
    assert manager.saved[1:] == [(office.ssid, office.password)]


@pytest.mark.parametrize(("switch", "why"), [("is_enabled", Why.SWITCHED_OFF), ("allows", Why.NOT_ALLOWED)])
def test_a_system_that_will_not_have_it_is_named(manager, switch, why):
    setattr(manager, switch, False)
    with pytest.raises(NotJoined, match=why):
        join(Network("Home", HOME.password))


def test_the_duck_has_words_for_every_failure():
    keys = [*(f"wifi.{why}" for why in Why), *(f"headset.{why}" for why in headset.Why)]
    assert all(load_lines(None).line(key) for key in keys)
