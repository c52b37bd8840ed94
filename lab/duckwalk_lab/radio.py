"""The duck's Wi-Fi, as a TCP relay on loopback.

Out of range, its connections die and new ones are refused. Fallen silent, it drops every packet and tells nobody.
"""

import ctypes
import selectors
import socket
import struct
import sys
import threading
import time
from contextlib import suppress

_HOST = "127.0.0.1"
_GLANCE_S = 0.05
_ATTACH_FILTER, _DETACH_FILTER = 26, 27
_DROP_ALL = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0))
"""A socket filter of one instruction: return 0."""


def free_port() -> int:
    with socket.create_server((_HOST, 0)) as probe:
        return int(probe.getsockname()[1])


class Radio:
    def __init__(self, broker_port: int) -> None:
        self.in_range = True
        self.carried = bytearray()
        """Every byte that crossed, as an eavesdropper would have it."""
        self._broker_port = broker_port
        self._listener = socket.create_server((_HOST, 0))
        self.port = int(self._listener.getsockname()[1])
        self._is_silent = False
        self._facing_the_duck, self._lock = {self._listener}, threading.Lock()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, silently: bool = False) -> None:
        if silently:
            self._silence(True)
        else:
            self.in_range = False

    def restore(self) -> None:
        """A connection that lived through the silence goes on, once TCP tries again."""
        self.in_range = True
        self._silence(False)

    def close(self) -> None:
        self.in_range = False
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _silence(self, is_silent: bool) -> None:
        with self._lock:
            self._is_silent = is_silent
            for one in self._facing_the_duck:
                _deafen(one, is_silent)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, duck: socket.socket) -> None:
        with duck:
            with self._lock:
                self._facing_the_duck.add(duck)
                _deafen(duck, self._is_silent)
            with suppress(OSError):
                if self.in_range:
                    self._relay(duck)
            with self._lock:
                self._facing_the_duck.remove(duck)

    def _relay(self, duck: socket.socket) -> None:
        with socket.create_connection((_HOST, self._broker_port)) as broker, selectors.DefaultSelector() as selector:
            selector.register(duck, selectors.EVENT_READ, (duck, broker))
            selector.register(broker, selectors.EVENT_READ, (broker, duck))
            for one in (duck, broker):
                one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # a radio does not wait to fill a packet
            while self.in_range:
                for key, _ in selector.select(_GLANCE_S):
                    source, target = key.data
                    if self._is_silent:
                        time.sleep(_GLANCE_S)
                    elif (data := source.recv(65536)) and self.in_range:
                        self.carried += data
                        target.sendall(data)
                    else:
                        return


def _deafen(one: socket.socket, is_deaf: bool) -> None:
    """On Linux, packets are dropped before TCP can acknowledge them. Elsewhere they are only left unanswered."""
    if sys.platform == "linux" and is_deaf:
        one.setsockopt(socket.SOL_SOCKET, _ATTACH_FILTER, struct.pack("HP", 1, ctypes.addressof(_DROP_ALL)))
    elif sys.platform == "linux":
        with suppress(FileNotFoundError):  # it had none
            one.setsockopt(socket.SOL_SOCKET, _DETACH_FILTER, 0)
