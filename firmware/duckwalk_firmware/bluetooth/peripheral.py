"""The duck as a Bluetooth LE peripheral: it advertises, and has a stream of bytes with one laptop at a time."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from jeepney import HeaderFields, MessageType, new_error, new_method_return

from duckwalk.bluetooth.gatt import ATT_HEADER_BYTES, packets
from duckwalk.errors import DuckWalkError
from duckwalk_firmware.bluetooth import bluez
from duckwalk_firmware.bluetooth.application import (
    ADVERTISEMENT_PATH,
    APPLICATION_PATH,
    CHARACTERISTIC,
    TO_DUCK_PATH,
    TO_LAPTOP_PATH,
    advertisement,
    application,
)
from duckwalk_firmware.bluetooth.bluez import ADAPTER, ADVERTISING, DEVICE, OBJECTS, PROPERTIES, BlueZ
from duckwalk_firmware.bluetooth.door import Door

_CLAIM = "org.duckwalk.Radio"
_CLAIM_S = 3.0
"""A claim is made again at each `wait`, so one whose process was killed soon lapses."""
_TICK_S = 1.0


@dataclass(eq=False)
class Line:
    device: str
    mtu: int
    heard: bytearray = field(default_factory=bytearray)

    def read(self) -> bytes:
        stream, self.heard = bytes(self.heard), bytearray()
        return stream


class Peripheral:
    """For one thread, except `wake`. Once it has raised DuckWalkError it is of no more use.

    Many adapters take one connection, and stop advertising while they have it. So the peripheral that `claims` the
    radio has it alone: any other, in any process, hangs up and falls silent for as long.
    """

    def __init__(self, service: str, claims: bool = False) -> None:
        self.line: Line | None = None
        """Whoever wrote first, until they leave."""
        self._claims, self._claimed_until = claims, 0.0
        self._application = application(service)
        self._advertisement: bluez.Objects = {}
        self._door = Door()
        self._adapter = self._failure = ""
        self._bluez = BlueZ(self._hear)
        self.wake, self.close = self._bluez.wake, self._bluez.close
        try:
            self._register()
        except DuckWalkError:
            self.close()
            raise

    def advertise(self, data: bytes) -> None:
        """Cheap while `data` stays the same."""
        wanted = {} if self._gives_way else advertisement(data)
        if wanted != self._advertisement:
            if self._advertisement:
                self._bluez.call(self._adapter, f"{ADVERTISING}.UnregisterAdvertisement", "o", ADVERTISEMENT_PATH)
            self._advertisement = wanted
            if wanted:
                self._bluez.call(
                    self._adapter, f"{ADVERTISING}.RegisterAdvertisement", "oa{sv}", ADVERTISEMENT_PATH, {}
                )

    def wait(self) -> None:
        """Until something has happened, or for a second."""
        if self._claims and not self._is_claimed_for(_CLAIM_S - _TICK_S):
            self._claimed_until = time.monotonic() + _CLAIM_S
            self._bluez.signal("/org/duckwalk", f"{_CLAIM}.Claimed")
        self._bluez.wait(_TICK_S)
        if self._failure:
            raise DuckWalkError(self._failure)
        if self._gives_way:
            self.hang_up()
            return
        for device in self._door.overdue(now := time.monotonic()):
            if self._has_called(device):
                self._door.shun(device, now)
                self._disconnect(device)

    def send(self, stream: bytes) -> None:
        for packet in packets(stream, self.line.mtu - ATT_HEADER_BYTES) if self.line else ():
            change: tuple[object, ...] = (CHARACTERISTIC, {"Value": ("ay", packet)}, [])
            self._bluez.signal(TO_LAPTOP_PATH, f"{PROPERTIES}.PropertiesChanged", "sa{sv}as", *change)

    def welcome(self) -> None:
        """Whoever is on the line may stay."""
        if self.line:
            self._door.welcome(self.line.device)

    def hang_up(self) -> None:
        if self.line:
            self._disconnect(self.line.device)

    @property
    def _gives_way(self) -> bool:
        return not self._claims and self._is_claimed_for(0)

    def _is_claimed_for(self, seconds: float) -> bool:
        return self._claimed_until - time.monotonic() > seconds

    def _register(self) -> None:
        self._bluez.subscribe(f"member='NameOwnerChanged',arg0='{bluez.NAME}'")
        self._bluez.subscribe(f"sender='{bluez.NAME}',interface='{OBJECTS}'")
        for interface in (ADAPTER, DEVICE):
            self._bluez.subscribe(f"sender='{bluez.NAME}',member='PropertiesChanged',arg0='{interface}'")
        if not self._claims:
            self._bluez.subscribe(f"interface='{_CLAIM}'")
        self._adapter = bluez.usable_adapter(objects := self._bluez.objects())
        for path, interfaces in objects.items():
            self._notice(path, interfaces.get(DEVICE, {}))
        self._bluez.call(self._adapter, "org.bluez.GattManager1.RegisterApplication", "oa{sv}", APPLICATION_PATH, {})

    def _has_called(self, device: str) -> bool:
        """As against the headset, or anything else that this computer found and connected to by itself."""
        if self.line and self.line.device == device:
            return True
        with suppress(DuckWalkError):
            known = self._bluez.call(device, f"{PROPERTIES}.GetAll", "s", DEVICE)[0]
            return not (known["Paired"][1] or known.keys() & {"Class", "RSSI"})
        return False

    def _disconnect(self, device: str) -> None:
        self._door.show_out(device)
        self._bluez.ask(device, f"{DEVICE}.Disconnect")
        self._end_line(device)

    def _end_line(self, device: str) -> None:
        if self.line and self.line.device == device:
            self.line = None

    def _hear(self, message: Any) -> None:
        path, member = (message.header.fields.get(name) for name in (HeaderFields.path, HeaderFields.member))
        if message.header.message_type == MessageType.method_call:
            self._bluez.send(self._answer(message, path, member))
            return
        match member, message.body:
            case "Claimed", _:
                self._claimed_until = time.monotonic() + _CLAIM_S
            case "NameOwnerChanged", _:
                self._failure = bluez.NOT_RUNNING
            case "InterfacesRemoved", (self._adapter, interfaces) if ADAPTER in interfaces:
                self._failure = bluez.NO_ADAPTER
            case "InterfacesRemoved", (device, interfaces) if DEVICE in interfaces:
                self._notice(device, {"Connected": ("b", False)})
            case "InterfacesAdded", (device, interfaces):
                self._notice(device, interfaces.get(DEVICE, {}))
            case "PropertiesChanged", (_, {"Powered": (_, False)}, _) if path == self._adapter:
                self._failure = bluez.SWITCHED_OFF
            case "PropertiesChanged", (_, changed, _):
                self._notice(path, changed)

    def _notice(self, device: str, properties: dict[str, tuple[str, Any]]) -> None:
        if device.startswith(f"{self._adapter}/") and "Connected" in properties:
            if properties["Connected"][1]:
                self._door.arrive(device, time.monotonic())
            else:
                self._door.leave(device)
                self._end_line(device)

    def _answer(self, call: Any, path: str, member: str) -> Any:
        objects = self._application | self._advertisement
        match member, call.body:
            case "GetManagedObjects", ():
                below = {place: interfaces for place, interfaces in objects.items() if place.startswith(path)}
                return new_method_return(call, "a{oa{sa{sv}}}", (below,))
            case "GetAll", (interface,) if interface in objects.get(path, ()):
                return new_method_return(call, "a{sv}", (objects[path][interface],))
            case "WriteValue", (packet, {"device": (_, device), "mtu": (_, mtu)}) if path == TO_DUCK_PATH:
                if not self._take(device, mtu, packet):
                    return new_error(call, "org.bluez.Error.NotPermitted")
                return new_method_return(call)
            case "StartNotify" | "StopNotify" | "Release", ():
                return new_method_return(call)
        return new_error(call, "org.freedesktop.DBus.Error.UnknownMethod")

    def _take(self, device: str, mtu: int, packet: bytes) -> bool:
        if not self.line and not self._gives_way and self._door.admits(device, time.monotonic()):
            self.line = Line(device, mtu)
        if not self.line or self.line.device != device:
            return False
        self.line.mtu = mtu
        self.line.heard += packet
        return True
