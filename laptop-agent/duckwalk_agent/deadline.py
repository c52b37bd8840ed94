"""A limit on a whole exchange over a socket. A time-out only limits each read, and a dribble would never meet it."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def hung_up_after(seconds: float, connection: socket.socket) -> Iterator[None]:
    def hang_up() -> None:
        with suppress(OSError):
            twin.shutdown(socket.SHUT_RDWR)

    with connection.dup() as twin:  # http.client closes its own while it is still reading
        timer = threading.Timer(seconds, hang_up)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
