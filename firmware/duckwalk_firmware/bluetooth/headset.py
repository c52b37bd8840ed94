"""Has BlueZ find a headset that is waiting to pair, and pair with it, trust it and connect to it."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from duckwalk.errors import DuckWalkError
from duckwalk_firmware.bluetooth.bluez import ADAPTER, DEVICE, NAME, OBJECTS, Objects, usable_adapter
from duckwalk_firmware.system_bus import BusError, Service, await_answer, plain

_CALL_PROFILES = ("00001108", "00001131", "0000111e")
"""Headset and hands-free. The music profiles have no mic."""
_KIND_BITS, _HEADSET_KINDS = 0x1FFC, (0x404, 0x408, 0x418)
"""The class of a headset, a hands-free set and headphones, for those that name no profile until they are paired."""
_LOOKING_S, _FOR_OTHERS_S = 30, 3
_ANSWER_S = 40


class Why(StrEnum):
    NO_BLUETOOTH = auto()
    NOT_FOUND = auto()
    SEVERAL = auto()
    REFUSED = auto()
    NO_SOUND = auto()


class NotPaired(Exception):
    def __init__(self, why: Why, names: Sequence[str] = ()) -> None:
        super().__init__(why)
        self.why, self.names = why, names


@dataclass(frozen=True)
class _Headset:
    path: str
    name: str
    is_paired: bool


def pair_headset(name: str, looking_s: float = _LOOKING_S) -> str:
    """`name` is any part of its name, or empty for the only one. Gives its whole name, or raises NotPaired."""
    try:
        with closing(Service(NAME)) as bluez:
            adapter = usable_adapter(_objects(bluez))
            headset = _find(bluez, adapter, name.strip().casefold(), looking_s)
            _bond(bluez, adapter, headset)
            return headset.name
    except (BusError, DuckWalkError):
        raise NotPaired(Why.NO_BLUETOOTH) from None


def _find(bluez: Service, adapter: str, name: str, looking_s: float) -> _Headset:
    def heard() -> list[_Headset]:
        devices = [(path, plain(faces[DEVICE])) for path, faces in sorted(_objects(bluez).items()) if DEVICE in faces]
        found = [_Headset(path, device["Alias"], device["Paired"]) for path, device in devices if _is_headset(device)]
        named = [headset for headset in found if name in headset.name.casefold()]
        return [headset for headset in named if headset.name.casefold() == name] or named

    bluez.call(adapter, f"{ADAPTER}.SetDiscoveryFilter", "a{sv}", {"Transport": ("s", "bredr")})
    bluez.call(adapter, f"{ADAPTER}.StartDiscovery")
    if await_answer(heard, looking_s) and not name:
        time.sleep(min(looking_s, _FOR_OTHERS_S))  # the first to answer may be a neighbour's
    headsets = heard()
    bluez.call(adapter, f"{ADAPTER}.StopDiscovery")
    if len(headsets) != 1:
        raise NotPaired(Why.SEVERAL if headsets else Why.NOT_FOUND, [headset.name for headset in headsets])
    return headsets[0]


def _is_headset(device: dict[str, Any]) -> bool:
    """BlueZ also lists those that it only remembers, which have no signal strength."""
    takes_calls = any(uuid.startswith(_CALL_PROFILES) for uuid in device.get("UUIDs", ()))
    return "RSSI" in device and (takes_calls or device.get("Class", 0) & _KIND_BITS in _HEADSET_KINDS)


def _bond(bluez: Service, adapter: str, headset: _Headset) -> None:
    was_pairable, why = bluez.properties(adapter, ADAPTER).get("Pairable", False), Why.REFUSED
    bluez.set(adapter, ADAPTER, "Pairable", True)  # or the bond would last only as long as the connection
    try:
        if not headset.is_paired:
            bluez.call(headset.path, f"{DEVICE}.Pair", timeout_s=_ANSWER_S)
            why = Why.NO_SOUND
        bluez.set(headset.path, DEVICE, "Trusted", True)
        bluez.call(headset.path, f"{DEVICE}.Connect", timeout_s=_ANSWER_S)
    except BusError as error:
        if str(error) != "AlreadyConnected":
            with suppress(BusError):  # so that the next try starts afresh, also if the headset has forgotten us
                bluez.call(adapter, f"{ADAPTER}.RemoveDevice", "o", headset.path)
            raise NotPaired(why, [headset.name]) from None
    finally:
        bluez.set(adapter, ADAPTER, "Pairable", was_pairable)


def _objects(bluez: Service) -> Objects:
    objects: Objects = bluez.call("/", f"{OBJECTS}.GetManagedObjects")[0]
    return objects
