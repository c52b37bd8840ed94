"""The name `org.bluez` on a D-Bus of its own, and the tree of objects under it."""

import asyncio
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dbus_fast import DBusError, Message, MessageType, Variant, unpack_variants
from dbus_fast.aio import MessageBus

PROPERTIES = "org.freedesktop.DBus.Properties"
OBJECTS = "org.freedesktop.DBus.ObjectManager"
_BUS = ("org.freedesktop.DBus", "/org/freedesktop/DBus")
_CONFIG = """<busconfig><listen>unix:path={}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
_SIGNATURES = {"Adapter": "o", "Device": "o", "Service": "o", "RSSI": "n", "MTU": "q", "ManufacturerData": "a{qv}"}
_SIGNATURES_BY_TYPE = {str: "s", bool: "b", int: "u", bytes: "ay", list: "as"}


def refusal(name: str, text: str) -> DBusError:
    return DBusError(f"org.bluez.Error.{name}", text)


class Daemon:
    """A call to `StartDiscovery` goes to its object's `on_start_discovery`, with the caller and the arguments."""

    def __init__(self, socket: Path) -> None:
        socket.with_suffix(".conf").write_text(_CONFIG.format(socket))
        command = ["dbus-daemon", f"--config-file={socket.with_suffix('.conf')}", "--print-address"]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        assert self._process.stdout
        with self._process.stdout as printed:
            self.address = printed.readline().strip()
        self.denies = False
        """As a bus policy would that keeps this user out."""
        self.listeners: list[Callable[[Message], None]] = []
        self.objects: dict[str, dict[str, dict[str, Any]]] = {}
        self._owners: dict[str, object] = {}
        self._answering: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        self._bus = await MessageBus(self.address).connect()
        self._bus.add_message_handler(self._hear)
        for rule in ("member='NameOwnerChanged'", "member='PropertiesChanged',arg0='org.bluez.GattCharacteristic1'"):
            await self.call(*_BUS, "org.freedesktop.DBus.AddMatch", "s", f"type='signal',{rule}")
        await self._bus.request_name("org.bluez")
        self.add("/org/bluez", self, {"org.bluez.AgentManager1": {}})

    async def stop(self) -> None:
        self._bus.disconnect()
        await self._bus.wait_for_disconnect()  # type: ignore[no-untyped-call]
        self._process.kill()
        self._process.wait()

    def add(self, path: str, owner: object, interfaces: dict[str, dict[str, Any]]) -> None:
        self.objects[path], self._owners[path] = interfaces, owner
        self._signal("/", OBJECTS, "InterfacesAdded", "oa{sa{sv}}", path, self._described(path))

    def remove(self, path: str) -> None:
        """With all that is under it."""
        for place in sorted((one for one in self.objects if f"{one}/".startswith(f"{path}/")), reverse=True):
            del self._owners[place]
            self._signal("/", OBJECTS, "InterfacesRemoved", "oas", place, list(self.objects.pop(place)))

    def change(self, path: str, **properties: Any) -> None:
        """Of the object's first interface. None takes a property away."""
        if path in self.objects:
            interface, held = next(iter(self.objects[path].items()))
            held.update(properties)
            gone = [name for name, value in properties.items() if value is None]
            self._signal(path, PROPERTIES, "PropertiesChanged", "sa{sv}as", interface, _variants(properties), gone)

    async def call(self, name: str, path: str, method: str, signature: str = "", *body: object) -> Any:
        interface, _, member = method.rpartition(".")
        reply = await self._bus.call(Message(name, path, interface, member, signature=signature, body=list(body)))
        if reply.error_name:
            raise DBusError(reply.error_name, "Operation failed")
        return unpack_variants(reply.body[0]) if reply.body else None

    async def on_register_agent(self, *_: object) -> None:
        """Headsets pair with no code, so no agent is ever asked."""

    on_unregister_agent = on_request_default_agent = on_register_agent

    def _described(self, path: str) -> dict[str, dict[str, Variant]]:
        return {interface: _variants(properties) for interface, properties in self.objects[path].items()}

    def _signal(self, path: str, interface: str, member: str, signature: str, *body: object) -> None:
        self._send(Message.new_signal(path, interface, member, signature, list(body)))

    def _send(self, message: Message) -> None:
        if self._bus.connected:
            self._bus.send(message)

    def _hear(self, message: Message) -> bool:
        if is_call := message.message_type == MessageType.METHOD_CALL:
            self._answering.add(task := asyncio.create_task(self._answer(message)))
            task.add_done_callback(self._answering.discard)
        elif message.message_type == MessageType.SIGNAL:
            for listener in self.listeners:
                listener(message)
        return is_call

    async def _answer(self, call: Message) -> None:
        try:
            signature, *body = await self._result(call, call.path or "", call.member or "")
            self._send(Message.new_method_return(call, signature, body))
        except DBusError as error:
            self._send(Message.new_error(call, error.type, error.text))

    async def _result(self, call: Message, path: str, member: str) -> list[Any]:
        if self.denies:
            raise DBusError("org.freedesktop.DBus.Error.AccessDenied", "Rejected send message")
        if (path, member) == ("/", "GetManagedObjects"):
            return ["a{oa{sa{sv}}}", {place: self._described(place) for place in self.objects}]
        if path not in self.objects:
            raise DBusError("org.freedesktop.DBus.Error.UnknownObject", f"No object at {path}")
        match call.interface == PROPERTIES and member, unpack_variants(call.body):
            case "GetAll", [interface] if interface in self.objects[path]:
                return ["a{sv}", self._described(path)[interface]]
            case "Get", [interface, name] if name in self._described(path).get(interface, ()):
                return ["v", self._described(path)[interface][name]]
            case "Set", [interface, name, value] if name in self.objects[path].get(interface, ()):
                self.change(path, **{name: value})
                return [""]
        method = getattr(self._owners[path], "on" + re.sub("[A-Z]", r"_\g<0>", member).lower(), None)
        if not method or call.interface not in self.objects[path]:
            raise DBusError("org.freedesktop.DBus.Error.UnknownMethod", f"No {call.interface}.{member} at {path}")
        await method(call.sender, *unpack_variants(call.body))
        return [""]


def _variants(properties: dict[str, Any]) -> dict[str, Variant]:
    return {name: _variant(name, value) for name, value in properties.items() if value is not None}


def _variant(name: str, value: Any) -> Variant:
    if isinstance(value, dict):
        value = {key: Variant("ay", data) for key, data in value.items()}
    return Variant(_SIGNATURES.get(name) or _SIGNATURES_BY_TYPE[type(value)], value)
