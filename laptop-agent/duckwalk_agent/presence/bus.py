"""A few calls on D-Bus, where a service may be absent, slow or of another desktop's make."""

from contextlib import ExitStack, suppress
from typing import Any, Literal

from jeepney import DBusAddress, MessageFlag, Properties, new_method_call
from jeepney.bus import get_bus
from jeepney.io.blocking import DBusConnection, prep_socket
from jeepney.wrappers import unwrap_msg

from duckwalk_agent.deadline import hung_up_after

NOTIFICATIONS = ("org.freedesktop.Notifications", "/org/freedesktop/Notifications")
_TIMEOUT_S = 1
_NO_ANSWER = Exception
"""jeepney has no one error for bytes that it cannot read: they fail an assertion, a look-up or a recursion."""

Place = tuple[str, str]
"""A service's name and an object's path."""


class Bus(ExitStack):
    """Connects anew each time, since the agent may outlive a login. With no bus, every answer is None."""

    def __init__(self, which: Literal["SESSION", "SYSTEM"]) -> None:
        super().__init__()
        self._which = which
        self._connection: Any = None

    def __enter__(self) -> "Bus":
        with suppress(_NO_ANSWER):
            connected = self.enter_context(prep_socket(get_bus(self._which), timeout=_TIMEOUT_S))
            with hung_up_after(_TIMEOUT_S, connected):  # jeepney would wait for ever for the bus's welcome
                self._connection = self.enter_context(DBusConnection(connected))
        return self

    def call(
        self,
        place: Place,
        method: str,
        signature: str | None = None,
        *body: object,
        start: bool = False,
        gives: type = object,
    ) -> Any:
        """`method` is with its interface. Only with `start` is a service started for the purpose.

        An answer of another type than `gives` is as none.
        """
        interface, _, name = method.rpartition(".")
        answer = self._send(new_method_call(DBusAddress(place[1], place[0], interface), name, signature, body), start)
        return answer if isinstance(answer, gives) else None

    def get(self, place: Place, name: str) -> Any:
        interface, _, name = name.rpartition(".")
        match self._send(Properties(DBusAddress(place[1], place[0], interface)).get(name), start=False):
            case (str(), value):
                return value
        return None

    def _send(self, message: Any, start: bool) -> Any:
        if not start:
            message.header.flags |= MessageFlag.no_auto_start
        with suppress(_NO_ANSWER):
            if self._connection:
                return next(iter(unwrap_msg(self._connection.send_and_get_reply(message, timeout=_TIMEOUT_S))), None)
        return None
