"""A connection to BlueZ on the system's D-Bus, for one thread.

It is jeepney, with no asyncio, because that is small enough to live in the duck's own process.
"""

import select
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from jeepney import DBusAddress, HeaderFields, MessageFlag, MessageType, new_method_call, new_signal
from jeepney.auth import AuthenticationError
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

from duckwalk.errors import DuckWalkError

NAME = "org.bluez"
ADAPTER = "org.bluez.Adapter1"
DEVICE = "org.bluez.Device1"
ADVERTISING = "org.bluez.LEAdvertisingManager1"
PROPERTIES = "org.freedesktop.DBus.Properties"
OBJECTS = "org.freedesktop.DBus.ObjectManager"
NOT_RUNNING = "BlueZ is not running. Install bluez, and run: sudo systemctl enable --now bluetooth"
SWITCHED_OFF = "Bluetooth is switched off. Run: sudo rfkill unblock bluetooth && bluetoothctl power on"
NO_ADAPTER = "There is no Bluetooth LE adapter. Take `dtoverlay=disable-bt` out of config.txt, or plug one in."
_DENIED = "BlueZ turns this user away. Add it to the group `bluetooth`, and start the duck again."
_REMEDIES = {
    "org.freedesktop.DBus.Error.ServiceUnknown": NOT_RUNNING,
    "org.freedesktop.DBus.Error.NameHasNoOwner": NOT_RUNNING,
    "org.freedesktop.DBus.Error.AccessDenied": _DENIED,
}
_RESTART = "Run: sudo systemctl restart bluetooth"
_ANSWER_S = 10

Objects = dict[str, dict[str, dict[str, tuple[str, Any]]]]
"""By path, interface and property: a signature and a value."""


class BlueZ(ExitStack):
    """Every failure is a DuckWalkError. When it closes, BlueZ withdraws all that it registered."""

    def __init__(self, hear: Callable[[Any], None] = lambda _message: None) -> None:
        """`hear` gets each signal and each call to us, during `wait` and `call`. It must use neither."""
        super().__init__()
        try:
            self._connection = self.enter_context(open_dbus_connection("SYSTEM"))
        except (OSError, ValueError, RuntimeError, StopIteration, AuthenticationError):
            raise DuckWalkError(NOT_RUNNING) from None
        self._hear = hear
        self._bell, self._bell_pull = (self.enter_context(end) for end in socket.socketpair())
        self._bell_pull.setblocking(False)

    def objects(self) -> Objects:
        objects: Objects = self.call("/", f"{OBJECTS}.GetManagedObjects")[0]
        return objects

    def call(self, path: str, method: str, signature: str | None = None, *body: object) -> Any:
        """`method` is with its interface. BlueZ calls back before it answers, so this cannot simply block."""
        serial, deadline = self.ask(path, method, signature, *body), time.monotonic() + _ANSWER_S
        while message := self._receive(deadline - time.monotonic()):
            if message.header.fields.get(HeaderFields.reply_serial) != serial:
                self._pass_on(message)
            elif error := message.header.fields.get(HeaderFields.error_name):
                cause = f"{method.rpartition('.')[2]}: {next(iter(message.body), error)}"
                raise DuckWalkError(_REMEDIES.get(error, f"BlueZ refused {cause}. {_RESTART}"))
            else:
                return message.body
        raise DuckWalkError(f"BlueZ does not answer. {_RESTART}")

    def ask(self, path: str, method: str, signature: str | None = None, *body: object) -> int:
        """A call that nobody waits for."""
        interface, _, name = method.rpartition(".")
        message = new_method_call(DBusAddress(path, NAME, interface), name, signature, body)
        message.header.flags |= MessageFlag.no_auto_start
        return self.send(message)

    def signal(self, path: str, name: str, signature: str | None = None, *body: object) -> None:
        interface, _, name = name.rpartition(".")
        self.send(new_signal(DBusAddress(path, interface=interface), name, signature, body))

    def subscribe(self, rule: str) -> None:
        self.send(message_bus.AddMatch(f"type='signal',{rule}"))

    def send(self, message: Any) -> int:
        try:
            self._connection.send(message, serial := next(self._connection.outgoing_serial))
        except OSError:
            raise DuckWalkError(NOT_RUNNING) from None
        return int(serial)

    def wait(self, timeout_s: float) -> None:
        """Until a message has been heard, or `wake` is called."""
        if not (message := self._receive(0)):
            if self._bell in select.select([self._connection.sock, self._bell], [], [], timeout_s)[0]:
                self._bell.recv(4096)
            message = self._receive(0)
        if message:
            self._pass_on(message)

    def wake(self) -> None:
        """From any thread."""
        with suppress(OSError):
            self._bell_pull.send(b"!")

    def _receive(self, timeout_s: float) -> Any:
        try:
            return self._connection.receive(timeout=max(timeout_s, 0))
        except TimeoutError:
            return None
        except OSError:
            raise DuckWalkError(NOT_RUNNING) from None

    def _pass_on(self, message: Any) -> None:
        if message.header.message_type in (MessageType.method_call, MessageType.signal):
            self._hear(message)


def usable_adapter(objects: Objects) -> str:
    """The path of one that is switched on and can advertise."""
    if not (adapters := sorted(path for path, interfaces in objects.items() if ADVERTISING in interfaces)):
        raise DuckWalkError(NO_ADAPTER)
    if not (powered := [path for path in adapters if objects[path][ADAPTER]["Powered"][1]]):
        raise DuckWalkError(SWITCHED_OFF)
    return powered[0]


def bluetooth_trouble() -> str:
    """Why the duck cannot use Bluetooth, with the remedy. Empty if it can."""
    try:
        with BlueZ() as bluez:
            usable_adapter(bluez.objects())
    except DuckWalkError as error:
        return str(error)
    return ""
