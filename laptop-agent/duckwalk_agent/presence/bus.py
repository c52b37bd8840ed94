"""A few calls on D-Bus, where a service may be absent, slow or of another desktop's make."""

from contextlib import suppress
from typing import Any, Literal

from jeepney import DBusAddress, DBusErrorResponse, MessageFlag, Properties, new_method_call
from jeepney.auth import AuthenticationError
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

NOTIFICATIONS = ("org.freedesktop.Notifications", "/org/freedesktop/Notifications")
_TIMEOUT_S = 1
_NO_BUS = (OSError, KeyError, ValueError, RuntimeError, StopIteration, AuthenticationError)

Place = tuple[str, str]
"""A service's name and an object's path."""


class Bus:
    """Connects anew each time, since the agent may outlive a login. With no bus, every answer is None."""

    def __init__(self, which: Literal["SESSION", "SYSTEM"]) -> None:
        self._which = which
        self._connection: Any = None

    def __enter__(self) -> "Bus":
        with suppress(*_NO_BUS):
            self._connection = open_dbus_connection(self._which, auth_timeout=_TIMEOUT_S)
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection:
            self._connection.close()

    def call(self, place: Place, method: str, signature: str | None = None, *body: object, start: bool = False) -> Any:
        """`method` is with its interface. Only with `start` is a service started for the purpose."""
        interface, _, name = method.rpartition(".")
        message = new_method_call(DBusAddress(place[1], place[0], interface), name, signature, body)
        return self._send(message, start)

    def get(self, place: Place, name: str) -> Any:
        interface, _, name = name.rpartition(".")
        variant = self._send(Properties(DBusAddress(place[1], place[0], interface)).get(name), start=False)
        return variant and variant[1]

    def _send(self, message: Any, start: bool) -> Any:
        if not start:
            message.header.flags |= MessageFlag.no_auto_start
        with suppress(DBusErrorResponse, OSError):
            if self._connection:
                return next(iter(unwrap_msg(self._connection.send_and_get_reply(message, timeout=_TIMEOUT_S))), None)
        return None
