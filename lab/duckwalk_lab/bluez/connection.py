"""One adapter as another sees it, and an LE connection between the two."""

from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

from dbus_fast import Variant

from duckwalk_lab.bluez.daemon import refusal

if TYPE_CHECKING:
    from duckwalk_lab.bluez.adapter import Adapter

DEVICE = "org.bluez.Device1"
_SERVICE = "org.bluez.GattService1"
_CHARACTERISTIC = "org.bluez.GattCharacteristic1"
_ATT_HEADER_BYTES = 3
_MAX_VALUE_BYTES = 512


@dataclass(frozen=True)
class Application:
    owner: str
    objects: dict[str, dict[str, dict[str, Any]]]

    def having(self, interface: str) -> dict[str, dict[str, Any]]:
        return {path: interfaces[interface] for path, interfaces in self.objects.items() if interface in interfaces}


def device_properties(adapter: "Adapter", address: str) -> dict[str, Any]:
    unset = dict.fromkeys(("Connected", "ServicesResolved", "Paired", "Bonded", "Trusted", "Blocked"), False)
    return {"Address": address, "Alias": address.replace(":", "-"), "Adapter": adapter.path, "UUIDs": [], **unset}


class Remote:
    def __init__(self, here: "Adapter", there: "Adapter") -> None:
        self.path = here.device_path(there.address)
        self._here, self._there = here, there
        here.daemon.add(self.path, self, {DEVICE: device_properties(here, there.address)})

    async def on_connect(self, _caller: str) -> None:
        if not self._connections:
            if not (self._here.is_on_air and self._there.is_advertising):
                raise refusal("Failed", "Connection timed out")
            Connection(self._here, self._there)

    async def on_disconnect(self, _caller: str) -> None:
        for connection in self._connections:
            connection.end()

    @property
    def _connections(self) -> list["Connection"]:
        ends = {self._here, self._there}
        return [one for one in self._here.air.connections if {one.central, one.peripheral} == ends]


class Connection:
    def __init__(self, central: "Adapter", peripheral: "Adapter") -> None:
        self.central, self.peripheral = central, peripheral
        self._air = air = central.air
        self.mtu = air.mtu
        self.caller_path, self._path = peripheral.remote(central).path, central.remote(peripheral).path
        self._services: list[str] = []
        self._characteristics: dict[tuple[str, str], Characteristic] = {}
        self._handles = count(1)
        air.connections.append(self)
        air.connections_made += 1
        peripheral.daemon.change(self.caller_path, Connected=True)
        central.daemon.change(self._path, Connected=True)
        for application in peripheral.applications.values():
            for path, service in application.having(_SERVICE).items():
                self._discover(application, path, service["UUID"])
        central.daemon.change(self._path, ServicesResolved=True)

    def carry(self, packet: bytes) -> bool:
        """False if it is lost, with the connection."""
        air = self._air
        if air.cut_after_bytes is not None and len(air.carried) + len(packet) > air.cut_after_bytes:
            air.cut_after_bytes, self.peripheral.in_range = None, False
        self.tick()
        if is_up := self in air.connections:
            air.carried += packet
        return is_up

    def notify(self, owner: str, path: str, value: bytes) -> None:
        """What does not fit in a packet is cut off."""
        characteristic, packet = self._characteristics.get((owner, path)), value[: self.mtu - _ATT_HEADER_BYTES]
        if characteristic and characteristic.is_notifying and self.carry(packet):
            self.central.daemon.change(characteristic.path, Value=packet)

    def tick(self) -> None:
        if not (self.central.is_on_air and self.peripheral.is_on_air):
            self.end()

    def end(self) -> None:
        if self in self._air.connections:
            self._air.connections.remove(self)
            for path in self._services:
                self.central.daemon.remove(path)
            self.central.daemon.change(self._path, ServicesResolved=False, Connected=False)
            self.peripheral.daemon.change(self.caller_path, Connected=False)

    def _discover(self, application: Application, service: str, uuid: str) -> None:
        daemon, path = self.central.daemon, f"{self._path}/service{next(self._handles):04x}"
        self._services.append(path)
        daemon.add(path, self, {_SERVICE: {"UUID": uuid, "Primary": True, "Device": self._path}})
        for theirs, found in application.having(_CHARACTERISTIC).items():
            if found["Service"] == service:
                ours = f"{path}/char{next(self._handles):04x}"
                characteristic = Characteristic(self, ours, application.owner, theirs, found["Flags"])
                self._characteristics[application.owner, theirs] = characteristic
                shown = {"UUID": found["UUID"], "Service": path, "Flags": found["Flags"], "MTU": self.mtu, "Value": b""}
                daemon.add(ours, characteristic, {_CHARACTERISTIC: shown})


@dataclass
class Characteristic:
    """At the central. It stands for the object at `their_path`, in the process of `owner`."""

    connection: Connection
    path: str
    owner: str
    their_path: str
    flags: list[str]
    is_notifying: bool = False

    async def on_write_value(self, _caller: str, value: bytes, options: dict[str, Any]) -> None:
        self._require("write-without-response" if options.get("type") == "command" else "write")
        if len(value) > _MAX_VALUE_BYTES:
            raise refusal("InvalidArguments", "Invalid Length")
        if not self.connection.carry(value):
            raise refusal("Failed", "Not connected")
        told = {"device": Variant("o", self.connection.caller_path), "mtu": Variant("q", self.connection.mtu)}
        await self._call("WriteValue", "aya{sv}", value, told | {"link": Variant("s", "LE")})

    async def on_start_notify(self, _caller: str) -> None:
        self._require("notify")
        self.is_notifying = True
        await self._call("StartNotify")

    def _require(self, flag: str) -> None:
        if flag not in self.flags:
            raise refusal("NotSupported", "Operation is not supported")

    async def _call(self, method: str, signature: str = "", *body: object) -> None:
        daemon = self.connection.peripheral.daemon
        await daemon.call(self.owner, self.their_path, f"{_CHARACTERISTIC}.{method}", signature, *body)
