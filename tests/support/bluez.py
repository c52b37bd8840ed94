"""Simulated Bluetooth, as the system bus of the test and of all that it starts."""

import sys

import pytest

from tests.support.world import program


@pytest.fixture
def bluez(monkeypatch):
    """A `Room`, with the adapters `laptop` and `duck`."""
    if sys.platform != "linux":
        pytest.skip("only on Linux does bleak go through BlueZ")
    program("dbus-daemon")
    from duckwalk_lab.bluez.room import Room

    with Room() as room:
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", room.address)
        monkeypatch.setattr("duckwalk_agent.bluetooth.pairing.COMPARE_S", 0.15)  # these adapters advertise faster
        yield room
