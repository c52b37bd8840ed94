"""Where a broker may be, and TCP connections to all those places at once."""

import errno
import os
import selectors
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Protocol

from duckwalk.link.access import MAX_ADDRESSES, Address

_DIAL_S = 2.5
"""TCP's own tries come after 1, 3, 7 and 15 s, so starting again soon notices a network that is back sooner."""
_RESOLVE_S = 1.0


class Places(Protocol):
    def addresses(self) -> Sequence[Address]:
        """Those worth a try now."""

    def reached(self, address: Address) -> None: ...


class Roaming:
    """A laptop: where it was last, and where it was at pairing. After the first try, also what `ask` finds."""

    def __init__(self, paired_at: Sequence[Address], ask: Callable[[], list[Address]] = list) -> None:
        self._known, self._ask, self._has_tried = list(paired_at), ask, False

    def addresses(self) -> Sequence[Address]:
        found = self._ask() if self._has_tried else []
        self._has_tried = True
        return list(dict.fromkeys([*self._known, *found]))

    def reached(self, address: Address) -> None:
        self._known = list(dict.fromkeys([address, *self._known]))[:MAX_ADDRESSES]


class Named:
    """A host. The resolver runs apart, since it hangs when the network is gone. Its last answer serves meanwhile."""

    def __init__(self, host: str, port: int) -> None:
        self._host, self._port = host, port
        self._known: list[Address] = []
        self._resolver: threading.Thread | None = None

    def addresses(self) -> Sequence[Address]:
        if not (self._resolver and self._resolver.is_alive()):
            self._resolver = threading.Thread(target=self._resolve, daemon=True)
            self._resolver.start()
        self._resolver.join(_RESOLVE_S if self._known else _DIAL_S * 2)
        return self._known

    def reached(self, address: Address) -> None:
        """The name stays the authority."""

    def _resolve(self) -> None:
        with suppress(OSError):
            found = socket.getaddrinfo(self._host, self._port, type=socket.SOCK_STREAM)
            self._known = [(_host_of(info[4]), self._port) for info in found[:MAX_ADDRESSES]]


def _host_of(address: tuple[object, ...]) -> str:
    """A link-local IPv6 address keeps its interface."""
    return f"{address[0]}%{address[3]}" if len(address) == 4 and address[3] else str(address[0])


def dial(addresses: Sequence[Address]) -> Iterator[tuple[Address, socket.socket]]:
    """Each connection as it is made, for the caller to close. When there are no more, OSError says why."""
    cause, deadline = errno.ETIMEDOUT, time.monotonic() + _DIAL_S
    if not addresses:
        raise OSError(errno.EHOSTUNREACH, "its address was not found")
    with ExitStack() as opened, selectors.DefaultSelector() as selector:
        for address in addresses:
            try:
                family, *_, target = socket.getaddrinfo(*address, flags=socket.AI_NUMERICHOST)[0]
                attempt = opened.enter_context(socket.socket(family))
                attempt.setblocking(False)
                with suppress(BlockingIOError):
                    attempt.connect(target)
                selector.register(attempt, selectors.EVENT_WRITE, (address, attempt))
            except OSError as error:
                cause = error.errno or cause
        while selector.get_map() and (ready := selector.select(max(0, deadline - time.monotonic()))):
            for key, _ in ready:
                address, attempt = selector.unregister(key.fileobj).data
                if failure := attempt.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                    cause = failure
                else:
                    yield address, socket.socket(fileno=attempt.detach())
    raise OSError(cause, os.strerror(cause).lower())
