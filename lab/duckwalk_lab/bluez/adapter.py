"""A Bluetooth adapter as BlueZ shows it: it scans, advertises, and holds GATT applications."""

from collections.abc import Sequence
from typing import Any

from dbus_fast import Message

from duckwalk_lab.bluez.air import Air
from duckwalk_lab.bluez.connection import Application, Remote
from duckwalk_lab.bluez.daemon import OBJECTS, PROPERTIES, Daemon, refusal
from duckwalk_lab.bluez.headset import HeadsetDevice

_ADAPTER = "org.bluez.Adapter1"
_MAX_ADVERTISEMENT_BYTES = 31


class Adapter:
    """Like the simplest real ones, it stops advertising while a central is connected, unless it `takes_several`."""

    def __init__(self, air: Air, daemon: Daemon, roles: Sequence[str]) -> None:
        self.air, self.daemon = air, daemon
        self.address = f"02:00:00:00:00:{len(air.adapters) + 1:02X}"
        self.path = f"/org/bluez/hci{sum(one.daemon is daemon for one in air.adapters)}"
        self.rssi_dbm = -55
        """How loudly others hear it."""
        self.in_range = self.is_powered = self.is_plugged_in = True
        self.takes_several = False
        self.applications: dict[tuple[str, str], Application] = {}
        self.advertisements: dict[tuple[str, str], dict[int, bytes]] = {}
        """Manufacturer data, by the owner and the path that were registered."""
        self._roles = list(roles)
        self._filters: dict[str, dict[str, Any]] = {}
        self._scanners: set[str] = set()
        self._devices: dict[str, Remote | HeadsetDevice] = {}
        air.adapters.append(self)
        daemon.listeners.append(self._hear)
        self.tick()

    @property
    def is_on_air(self) -> bool:
        return self.in_range and self.is_powered and self.is_plugged_in

    @property
    def is_advertising(self) -> bool:
        is_taken = not self.takes_several and any(one.peripheral is self for one in self.air.connections)
        return self.is_on_air and bool(self.advertisements) and not is_taken

    def device_path(self, address: str) -> str:
        return f"{self.path}/dev_{address.replace(':', '_')}"

    def remote(self, other: "Adapter") -> Remote:
        if not isinstance(device := self._devices.get(self.device_path(other.address)), Remote):
            device = self._devices[self.device_path(other.address)] = Remote(self, other)
        return device

    def tick(self) -> None:
        """Shows what has been done to it, and hears one advertisement from each of the others."""
        shown = self.daemon.objects.get(self.path)
        if self.is_plugged_in and not shown:
            self._appear()
        elif shown and not self.is_plugged_in:
            self.daemon.remove(self.path)
            for held in (self.applications, self.advertisements, self._scanners, self._devices):
                held.clear()
        elif shown and shown[_ADAPTER]["Powered"] != self.is_powered:
            self._scanners.clear()
            self.daemon.change(self.path, Powered=self.is_powered, Discovering=False)
        if self.is_on_air and self._scanners:
            self._discover({self._filters.get(name, {}).get("Transport", "auto") for name in self._scanners})

    async def on_set_discovery_filter(self, caller: str, discovery_filter: dict[str, Any]) -> None:
        self._filters[caller] = discovery_filter

    async def on_start_discovery(self, caller: str) -> None:
        if not self.is_powered:
            raise refusal("NotReady", "Resource Not Ready")
        if caller in self._scanners:
            raise refusal("InProgress", "Operation already in progress")
        self._scanners.add(caller)
        self.daemon.change(self.path, Discovering=True)

    async def on_stop_discovery(self, caller: str) -> None:
        if caller not in self._scanners:
            raise refusal("Failed", "No discovery started")
        self._scanners.remove(caller)
        if not self._scanners:
            self.daemon.change(self.path, Discovering=False)
            for path in self._devices:
                self.daemon.change(path, RSSI=None)

    async def on_remove_device(self, caller: str, path: str) -> None:
        if path not in self._devices:
            raise refusal("DoesNotExist", "Does Not Exist")
        await self._devices.pop(path).on_disconnect(caller)
        self.daemon.remove(path)

    async def on_register_application(self, caller: str, path: str, _options: object) -> None:
        objects = await self.daemon.call(caller, path, f"{OBJECTS}.GetManagedObjects")
        self.applications[caller, path] = Application(caller, objects)

    async def on_register_advertisement(self, caller: str, path: str, _options: object) -> None:
        if (caller, path) in self.advertisements:
            raise refusal("AlreadyExists", "Already Exists")
        shown = await self.daemon.call(caller, path, f"{PROPERTIES}.GetAll", "s", "org.bluez.LEAdvertisement1")
        data = shown.get("ManufacturerData", {})
        flags_bytes, header_bytes = 3, 4
        if flags_bytes + sum(header_bytes + len(value) for value in data.values()) > _MAX_ADVERTISEMENT_BYTES:
            raise refusal("Failed", "Failed to parse advertisement.")
        self.advertisements[caller, path] = data

    async def on_unregister_advertisement(self, caller: str, path: str) -> None:
        if self.advertisements.pop((caller, path), None) is None:
            raise refusal("DoesNotExist", "Does Not Exist")

    def _appear(self) -> None:
        properties = {"Address": self.address, "Alias": "simulated", "Roles": self._roles, "Powered": self.is_powered}
        interfaces = {_ADAPTER: properties | dict.fromkeys(("Discovering", "Discoverable", "Pairable"), False)}
        if "peripheral" in self._roles:
            interfaces |= {"org.bluez.GattManager1": {}, "org.bluez.LEAdvertisingManager1": {}}
        self.daemon.add(self.path, self, interfaces)

    def _discover(self, transports: set[str]) -> None:
        for other in self.air.adapters if transports & {"auto", "le"} else ():
            for data in other.advertisements.values() if other is not self and other.is_advertising else ():
                self.daemon.change(self.remote(other).path, RSSI=other.rssi_dbm, ManufacturerData=data)
        for headset in self.air.headsets if transports & {"auto", "bredr"} else ():
            if headset.is_on and headset.is_pairing:
                if (path := self.device_path(headset.address)) not in self._devices:
                    self._devices[path] = HeadsetDevice(self, headset)
                self.daemon.change(path, RSSI=headset.rssi_dbm)

    def _hear(self, signal: Message) -> None:
        """What a process registered goes with it. Its connections stay, as they do under BlueZ."""
        if signal.member == "NameOwnerChanged" and not signal.body[2]:
            name = signal.body[0]
            self.applications = {key: held for key, held in self.applications.items() if key[0] != name}
            self.advertisements = {key: held for key, held in self.advertisements.items() if key[0] != name}
            self._scanners.discard(name)
            self._filters.pop(name, None)
        elif signal.member == "PropertiesChanged" and "Value" in signal.body[1]:
            for connection in [one for one in self.air.connections if one.peripheral is self]:
                connection.notify(signal.sender or "", signal.path or "", signal.body[1]["Value"].value)
