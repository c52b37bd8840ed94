import pytest

from duckwalk_firmware.bluetooth.headset import NotPaired, Why, pair_headset
from duckwalk_lab.bluez.daemon import refusal
from duckwalk_lab.bluez.headset import Headset, HeadsetDevice
from tests.support.bluez import bluez  # noqa: F401

LOOKING_S = 0.3
SPEAKER = {"device_class": 0x240414, "uuids": ["0000110b-0000-1000-8000-00805f9b34fb"]}


@pytest.fixture
def air(bluez):  # noqa: F811
    bluez.air.headsets.append(Headset("Kitchen speaker", "02:00:00:00:01:09", **SPEAKER))
    return bluez.air


def state(headset):
    return [headset.shown.get(name) for name in ("Paired", "Trusted", "Connected")]


def test_the_only_headset_is_paired_trusted_and_connected(air):
    air.headsets.append(buds := Headset("Buds"))
    assert (pair_headset("", LOOKING_S), state(buds)) == ("Buds", [True] * 3)


def test_among_several_it_takes_none_but_the_one_that_is_named(air):
    air.headsets += [buds := Headset("Buds"), pro := Headset("Buds Pro", "02:00:00:00:01:02")]
    with pytest.raises(NotPaired, match=Why.SEVERAL) as failure:
        pair_headset("", LOOKING_S)
    assert failure.value.names == ["Buds", "Buds Pro"]
    assert (pair_headset("buds", LOOKING_S), state(buds), state(pro)) == ("Buds", [True] * 3, [False] * 3)


def test_one_that_is_not_in_pairing_mode_is_not_found(air):
    air.headsets.append(Headset("Buds", is_pairing=False))
    with pytest.raises(NotPaired, match=Why.NOT_FOUND):
        pair_headset("", LOOKING_S)


def test_without_bluealsa_it_says_so_and_keeps_no_half_of_a_pairing(air, monkeypatch):
    async def unavailable(*_):
        raise refusal("Failed", "br-connection-profile-unavailable")

    monkeypatch.setattr(HeadsetDevice, "on_connect", unavailable)
    air.headsets.append(buds := Headset("Buds"))
    with pytest.raises(NotPaired, match=Why.NO_SOUND):
        pair_headset("Buds", LOOKING_S)
    assert not any(buds.address.replace(":", "_") in path for path in air.adapters[0].daemon.objects)
