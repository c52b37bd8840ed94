"""The road between the real carriers of both ends, over simulated BlueZ, with their waits cut short."""

import asyncio
import random
import subprocess
import sys
from contextlib import ExitStack, closing, suppress

import pytest
from msgspec.structs import replace

from duckwalk.bluetooth.beacon import new_beacon
from duckwalk.bluetooth.gatt import ROAD_SERVICE
from duckwalk.bluetooth.records import framed
from duckwalk.link.keys import new_keys
from duckwalk.link.topics import Topics
from duckwalk.pairing.channel import Gone
from duckwalk.settings.link_config import LinkConfig
from duckwalk_agent.bluetooth.central import connected, scanning
from duckwalk_agent.bluetooth.pairing import find_pairing_duck
from duckwalk_agent.bluetooth.radio import Radio
from duckwalk_appliance.outside.bluetooth import bluetooth_roads
from duckwalk_firmware.bluetooth import station
from duckwalk_firmware.bluetooth.headset import pair_headset
from duckwalk_firmware.bluetooth.pairing import offer_pairing
from duckwalk_lab.bluez.headset import Headset
from tests.support.world import until

KEYS, SECOND, OTHER = (replace(new_keys(), is_paired=True) for _ in range(3))
BRIEF_WAITS = {
    "duckwalk_agent.bluetooth.lookout": {"SCAN_S": 0.15, "SHORT_REST_S": 0.05, "LONG_REST_S": 0.1, "_TICK_S": 0.05},
    "duckwalk_firmware.bluetooth.station": {"RETRY_S": 0.05},
    "duckwalk_firmware.bluetooth.peripheral": {"_TICK_S": 0.05, "_CLAIM_S": 0.5},
}


class End:
    def __init__(self, road, keys, name):
        self.road, self.topics, self.received = road, Topics(keys.duck, name), []
        road.open(lambda topic, payload: topic == self.topics.incoming and self.received.append(payload))

    def deliver(self, payload, other):
        """As the link does: again and again, until it has arrived."""
        until(lambda: self.road.publish(self.topics.outgoing, payload) or payload in other.received)


class World(ExitStack):
    def __init__(self):
        super().__init__()
        self.reports = []

    def duck(self, *laptops):
        roads = bluetooth_roads(laptops, LinkConfig(), self.reports.append)
        return [End(self.enter_context(closing(roads[keys.duck])), keys, "duck") for keys in laptops]

    def laptop(self, keys, broker_reaches_duck=lambda: False):
        radio = Radio(keys, LinkConfig(), self.reports.append, broker_reaches_duck)
        end = End(self.enter_context(closing(radio.roads[0])), keys, "laptop")
        end.duck_is_near = radio.duck_is_near
        return end


@pytest.fixture
def world(bluez, monkeypatch):
    for module, waits in BRIEF_WAITS.items():
        for name, seconds in waits.items():
            monkeypatch.setattr(f"{module}.{name}", seconds)
    with World() as running:
        yield running


def test_a_long_message_goes_on_from_where_it_was_cut_and_a_listener_reads_none_of_it(world, bluez):
    (duck,), laptop, walk = world.duck(KEYS), world.laptop(KEYS), b'"key_id"' * 100 + random.randbytes(60_000)
    laptop.deliver(b"a breadcrumb", duck)
    bluez.air.cut_after_bytes = 40_000
    duck.road.publish(duck.topics.outgoing, walk)
    until(lambda: not bluez.duck.in_range)
    assert laptop.received == []
    bluez.duck.in_range = True
    duck.deliver(walk, laptop)
    assert len(bluez.air.carried) < 75_000
    assert not any(word in bluez.air.carried for word in (b"key_id", b"breadcrumb", KEYS.duck.encode()))


def test_two_laptops_take_turns_and_each_gets_only_its_own(world, monkeypatch):
    monkeypatch.setattr("duckwalk_agent.bluetooth.lookout.TURN_S", 0.1)
    monkeypatch.setattr("duckwalk.bluetooth.road._IDLE_S", 0)
    to_first, to_second = world.duck(KEYS, SECOND)
    first = world.laptop(KEYS)
    to_first.deliver(b"for the first", first)
    second = world.laptop(SECOND)
    to_second.deliver(b"for the second", second)
    first.deliver(b"from the first", to_first)
    assert (first.received, second.received, to_second.received) == ([b"for the first"], [b"for the second"], [])


def test_a_laptop_never_calls_somebody_else_s_duck(world, bluez):
    world.duck(OTHER)
    until(lambda: bluez.duck.is_advertising)
    laptop = world.laptop(KEYS)
    until(lambda: laptop.duck_is_near() is False)
    assert bluez.air.connections_made == 0


def test_a_duck_of_a_later_release_is_told_of_once(world, bluez, monkeypatch):
    monkeypatch.setattr(station, "_attend", lambda duck, _visit, heard, _now: heard and duck.send(framed(b"\x02" * 17)))
    world.duck(KEYS)
    laptop = world.laptop(KEYS)
    until(lambda: bluez.air.connections_made > 2)
    assert (["newer DuckWalk" in report.line for report in world.reports], laptop.road.connected) == ([True], False)


def test_while_the_broker_reaches_the_duck_the_laptop_only_listens_to_how_near_it_is(world, bluez):
    broker = ["reaches"]
    (duck,), laptop = world.duck(KEYS), world.laptop(KEYS, lambda: bool(broker))
    for bluez.duck.rssi_dbm, is_near in ((-55, True), (-92, False), (-60, True)):
        until(lambda is_near=is_near: laptop.duck_is_near() is is_near)
    assert bluez.air.connections_made == 0
    broker.clear()
    duck.deliver(b"a walk", laptop)
    broker.append("reaches")
    until(lambda: not bluez.air.connections)


@pytest.fixture
def stranger(bluez, monkeypatch):
    """Connects from another computer, writes this, and stays until the duck has had enough."""
    monkeypatch.setattr("duckwalk_firmware.bluetooth.door.STAY_S", 0.3)
    address = bluez.add_adapter("central").daemon.address

    async def visit(says):
        seen, is_out = asyncio.Queue(), asyncio.Event()
        async with scanning(seen.put_nowait):
            device = (await seen.get()).device
        with suppress(Gone):
            async with connected(device, ROAD_SERVICE, lambda _: None, is_out.set) as write:
                await write(says)
                await asyncio.wait_for(is_out.wait(), 30)

    def run(says):
        with monkeypatch.context() as patch:
            patch.setenv("DBUS_SYSTEM_BUS_ADDRESS", address)
            asyncio.run(visit(says))

    return run


@pytest.mark.parametrize("says", [b"", b"\x00", b"\xff\xff", framed(b"\x01" * 17) + framed(bytes(16))])
def test_a_stranger_is_shown_out_and_the_laptop_gets_in(world, bluez, stranger, monkeypatch, says):
    (duck,) = world.duck(KEYS)
    until(lambda: bluez.duck.is_advertising)
    stranger(says)
    assert (bluez.air.connections_made, duck.road.connected) == (1, False)
    monkeypatch.setattr("duckwalk_firmware.bluetooth.door.STAY_S", 15)
    duck.deliver(b"a walk", world.laptop(KEYS))


def test_a_stranger_disturbs_neither_the_laptop_on_the_line_nor_the_headset(world, bluez, stranger, monkeypatch):
    bluez.duck.takes_several, bluez.laptop.is_plugged_in = True, False
    bluez.air.headsets.append(headset := Headset("Buds"))
    bluez.settle()
    (duck,) = world.duck(KEYS)
    pair_headset("Buds")
    bluez.laptop.is_plugged_in = True
    with monkeypatch.context() as patch:
        patch.setattr("duckwalk_firmware.bluetooth.door.STAY_S", 15)
        duck.deliver(b"before", laptop := world.laptop(KEYS))
    for says in (b"\xff\xff", b""):
        stranger(says)
    duck.deliver(b"after", laptop)
    assert (bluez.air.connections_made, headset.shown["Connected"]) == (3, True)


def test_a_copy_of_the_beacon_does_not_keep_the_laptop_from_its_duck(world, bluez, monkeypatch):
    copier = bluez.add_adapter("peripheral")
    bluez.air.adapters.reverse()  # so it is always heard first
    with monkeypatch.context() as patch:
        patch.setenv("DBUS_SYSTEM_BUS_ADDRESS", copier.daemon.address)
        patch.setattr("duckwalk_firmware.bluetooth.station.new_beacon", lambda _: new_beacon([KEYS]))
        world.duck(OTHER)
        until(lambda: copier.is_advertising)
    laptop = world.laptop(KEYS)
    until(lambda: bluez.air.connections_made)
    assert not laptop.road.connected
    world.duck(KEYS)[0].deliver(b"a walk", laptop)


@pytest.mark.parametrize("switch", ["is_plugged_in", "is_powered"])
def test_both_ends_say_once_that_bluetooth_is_gone_and_recover_when_it_is_back(world, bluez, switch):
    def turn(is_on):
        for adapter in bluez.air.adapters:
            setattr(adapter, switch, is_on)
        bluez.settle()

    turn(False)
    (duck,), laptop = world.duck(KEYS), world.laptop(KEYS)
    for times in (1, 2):
        until(lambda times=times: len(world.reports) >= 2 * times)
        until(lambda: laptop.duck_is_near() is None)
        turn(True)
        duck.deliver(b"walk %d" % times, laptop)
        assert len(world.reports) == 2 * times
        turn(False)


def test_the_road_gives_way_to_a_pairing_and_comes_back(world):
    (duck,), laptop = world.duck(KEYS), world.laptop(KEYS)
    duck.deliver(b"before", laptop)
    with offer_pairing() as offer, find_pairing_duck(30) as channel:
        channel.send(b"hello")
        assert offer.accept(30).receive(30) == b"hello"
    duck.deliver(b"after", laptop)


def test_unpaired_or_switched_off_in_the_config_neither_end_loads_a_bluetooth_library():
    script = """
import sys
from msgspec.structs import replace
from duckwalk.link.keys import new_keys
from duckwalk.settings.link_config import LinkConfig
from duckwalk_agent.bluetooth.radio import Radio
from duckwalk_appliance.outside.bluetooth import bluetooth_roads
for is_paired in (False, True):
    keys, config = replace(new_keys(), is_paired=is_paired), LinkConfig(bluetooth=not is_paired)
    roads = Radio(keys, config, print).roads, bluetooth_roads([keys], config, print)
    print(*roads, {"bleak", "jeepney"} & {*sys.modules})
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] {} set()\n" * 2
