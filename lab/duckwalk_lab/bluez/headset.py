"""A classic Bluetooth headset, which pairs with no code."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from duckwalk_lab.bluez.connection import DEVICE, device_properties
from duckwalk_lab.bluez.daemon import refusal

if TYPE_CHECKING:
    from duckwalk_lab.bluez.adapter import Adapter

_AUDIO_SINK = "0000110b-0000-1000-8000-00805f9b34fb"
_HANDS_FREE = "0000111e-0000-1000-8000-00805f9b34fb"
_WEARABLE_HEADSET = 0x240404


@dataclass
class Headset:
    name: str
    address: str = "02:00:00:00:01:01"
    rssi_dbm: int = -50
    is_on: bool = True
    is_pairing: bool = True
    """Only then can it be discovered and paired."""
    device_class: int = _WEARABLE_HEADSET
    icon: str = "audio-headset"
    uuids: list[str] = field(default_factory=lambda: [_AUDIO_SINK, _HANDS_FREE])
    shown: dict[str, Any] = field(default_factory=dict)
    """Its properties at the adapter that found it last: `Paired`, `Trusted`, `Connected` and so on."""


class HeadsetDevice:
    def __init__(self, adapter: "Adapter", headset: Headset) -> None:
        self._daemon, self._headset, self._path = adapter.daemon, headset, adapter.device_path(headset.address)
        told = {"Name": headset.name, "Alias": headset.name, "Class": headset.device_class, "Icon": headset.icon}
        self._shown = headset.shown = device_properties(adapter, headset.address) | told | {"UUIDs": headset.uuids}
        self._daemon.add(self._path, self, {DEVICE: self._shown})

    async def on_pair(self, _caller: str) -> None:
        if self._shown["Paired"]:
            raise refusal("AlreadyExists", "Already Exists")
        if not self._headset.is_on:
            raise refusal("ConnectionAttemptFailed", "Page Timeout")
        if not self._headset.is_pairing:
            raise refusal("AuthenticationRejected", "Authentication Rejected")
        self._headset.is_pairing = False
        self._daemon.change(self._path, Paired=True, Bonded=True)

    async def on_connect(self, _caller: str) -> None:
        if not self._headset.is_on:
            raise refusal("Failed", "br-connection-page-timeout")
        if not self._shown["Paired"]:
            raise refusal("Failed", "br-connection-refused")
        self._daemon.change(self._path, Connected=True, ServicesResolved=True)

    async def on_disconnect(self, _caller: str) -> None:
        self._daemon.change(self._path, Connected=False, ServicesResolved=False)
