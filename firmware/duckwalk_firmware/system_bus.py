"""Blocking calls to the system's services over D-Bus, for a process that has nothing else to do."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from jeepney import DBusAddress, DBusErrorResponse, MatchRule, Properties, message_bus, new_method_call
from jeepney.auth import AuthenticationError
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

_CALL_S = 10
_GLANCE_S = 0.1

Found = TypeVar("Found")


class BusError(Exception):
    """The argument is the last part of D-Bus's name for it, such as ServiceUnknown, or else NoBus or NoReply."""


class Service:
    def __init__(self, name: str) -> None:
        self._name = name
        try:
            self._connection = open_dbus_connection("SYSTEM")
        except (OSError, AuthenticationError):
            raise BusError("NoBus") from None

    def call(self, path: str, method: str, signature: str = "", *body: object, timeout_s: float = _CALL_S) -> Any:
        """`method` is with its interface. Gives a tuple of the answers."""
        interface, _, name = method.rpartition(".")
        address = DBusAddress(path, self._name, interface)
        return self._send(new_method_call(address, name, signature or None, body), timeout_s)

    def properties(self, path: str, interface: str) -> dict[str, Any]:
        return plain(self._send(Properties(DBusAddress(path, self._name, interface)).get_all())[0])

    def set(self, path: str, interface: str, name: str, is_on: bool) -> None:
        self._send(Properties(DBusAddress(path, self._name, interface)).set(name, "b", is_on))

    @contextmanager
    def signals(self, path: str, interface: str, name: str) -> Iterator[Callable[[float], Any]]:
        """Gives a function that waits so long for the next one's arguments, and raises TimeoutError."""
        rule = MatchRule(type="signal", path=path, interface=interface, member=name)
        self._send(message_bus.AddMatch(rule))
        with self._connection.filter(rule, bufsize=64) as queue:
            yield lambda timeout_s: self._connection.recv_until_filtered(queue, timeout=max(0, timeout_s)).body

    def close(self) -> None:
        self._connection.close()

    def _send(self, message: Any, timeout_s: float = _CALL_S) -> Any:
        try:
            return unwrap_msg(self._connection.send_and_get_reply(message, timeout=timeout_s))
        except DBusErrorResponse as error:
            raise BusError(error.name.rpartition(".")[2]) from None
        except OSError:
            raise BusError("NoReply") from None


def plain(variants: dict[str, tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for name, (_, value) in variants.items()}


def await_answer(ask: Callable[[], Found], timeout_s: float) -> Found:
    """The first answer that is true, or else the last."""
    deadline = time.monotonic() + timeout_s
    while not (answer := ask()) and time.monotonic() < deadline:
        time.sleep(_GLANCE_S)
    return answer
