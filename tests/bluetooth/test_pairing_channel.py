"""Real bleak and the duck's real peripheral, with simulated BlueZ between them."""

import random
from contextlib import ExitStack

import pytest

from duckwalk.errors import DuckWalkError
from duckwalk.pairing.channel import MAX_MESSAGE_BYTES, Gone
from duckwalk_agent.bluetooth import central
from duckwalk_agent.bluetooth.pairing import find_pairing_duck
from duckwalk_firmware.bluetooth import bluez as duck_bluez
from duckwalk_firmware.bluetooth.pairing import offer_pairing


@pytest.mark.parametrize(("mtu", "size"), [(23, 500), (517, MAX_MESSAGE_BYTES)])
def test_messages_cross_whole_and_in_order_at_any_mtu(bluez, mtu, size):
    bluez.air.mtu = mtu
    messages = [b"a", random.Random(1).randbytes(size), b"z"]
    with offer_pairing() as offer, find_pairing_duck(5) as laptop:
        duck = offer.accept(5)
        for sender, receiver in ((duck, laptop), (laptop, duck)):
            for message in messages:
                sender.send(message)
            assert [receiver.receive(5) for _ in messages] == messages


def test_last_words_are_read_after_a_laptop_leaves_and_the_next_one_is_taken(bluez):
    with offer_pairing() as offer:
        with pytest.raises(Gone):
            offer.accept(0.01)
        for words in (b"first", b"second"):
            with find_pairing_duck(5) as laptop:
                duck = offer.accept(5)
                laptop.send(words)
            assert duck.receive(5) == words
            with pytest.raises(Gone):
                duck.receive(60)


def test_out_of_range_both_ends_know_that_the_other_is_gone(bluez):
    with offer_pairing() as offer, find_pairing_duck(5) as laptop:
        duck = offer.accept(5)
        bluez.air.cut_after_bytes = 500
        for act in (lambda: laptop.send(bytes(1000)), lambda: laptop.receive(60), lambda: duck.receive(60)):
            with pytest.raises(Gone):
                act()


def test_the_nearest_of_two_ducks_is_chosen(bluez, monkeypatch):
    nearer = bluez.add_adapter("peripheral")
    nearer.rssi_dbm = -40
    with ExitStack() as stack:
        with monkeypatch.context() as patch:
            patch.setenv("DBUS_SYSTEM_BUS_ADDRESS", nearer.daemon.address)
            stack.enter_context(offer_pairing())
        with offer_pairing(), find_pairing_duck(5):
            assert [connection.peripheral for connection in bluez.air.connections] == [nearer]


def test_a_duck_of_a_later_release_is_found_so_that_the_two_can_compare_versions(bluez, monkeypatch):
    monkeypatch.setattr("duckwalk_firmware.bluetooth.pairing.READY_TO_PAIR", b"duckwalk pairs 2")
    with offer_pairing() as offer, find_pairing_duck(5) as laptop:
        laptop.send(b"hello")
        assert offer.accept(5).receive(5) == b"hello"


def test_with_no_duck_in_pairing_mode_the_remedy_is_named(bluez):
    with pytest.raises(DuckWalkError, match="pairing mode"), find_pairing_duck(0.1):
        pass


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [("unplugged", "no Bluetooth LE adapter"), ("off", "rfkill"), ("denied", "group"), ("no bus", "systemctl enable")],
)
def test_each_end_says_why_it_cannot_use_bluetooth(bluez, monkeypatch, home, fault, remedy):
    assert (central.bluetooth_trouble(), duck_bluez.bluetooth_trouble()) == ("", "")
    for adapter in bluez.air.adapters:
        adapter.is_plugged_in, adapter.is_powered = fault != "unplugged", fault != "off"
        adapter.daemon.denies = fault == "denied"
    bluez.settle()
    if fault == "no bus":
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={home}/absent")
    assert remedy in central.bluetooth_trouble()
    assert remedy in duck_bluez.bluetooth_trouble()
    for start in (offer_pairing, lambda: find_pairing_duck(5)):
        with pytest.raises(DuckWalkError, match=remedy), start():
            pass
