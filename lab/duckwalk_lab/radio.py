"""The duck's Wi-Fi, as a TCP relay on loopback. Out of range, its connections die and new ones are refused."""

import selectors
import socket
import threading
from contextlib import suppress

_HOST = "127.0.0.1"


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
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self.in_range = False
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=[self._listener.accept()[0]], daemon=True).start()

    def _relay(self, duck: socket.socket) -> None:
        with duck, suppress(OSError), selectors.DefaultSelector() as selector:
            if not self.in_range:
                return
            with socket.create_connection((_HOST, self._broker_port)) as broker:
                selector.register(duck, selectors.EVENT_READ, (duck, broker))
                selector.register(broker, selectors.EVENT_READ, (broker, duck))
                while self.in_range:
                    for key, _ in selector.select(0.05):
                        source, target = key.data
                        if not (data := source.recv(65536)) or not self.in_range:
                            return
                        self.carried += data
                        target.sendall(data)
