"""The broker's connections. One port takes TLS from anywhere, and plain MQTT from this machine alone."""

import asyncio
import socket
import ssl
from collections import Counter
from functools import partial

from duckwalk.link.network.framing import MAX_PACKET_BYTES, Malformed, body_length, tune
from duckwalk.reports import Report, Reporter
from duckwalk.settings.link_config import is_loopback
from duckwalk_agent.broker.exchange import Client, Exchange

MAX_STRANGERS = 32
"""Connections that have not logged in. One more ends the oldest from the address that has most, so never the duck's."""
CONNECT_S, MAX_CONNECT_BYTES = 5.0, 2048
_MAX_UNSENT_BYTES = 2 * MAX_PACKET_BYTES
"""A client that does not read loses messages, as QoS 0 allows."""
_TLS_HANDSHAKE = b"\x16"
_GRACE = 1.5
"""Times its keep-alive that a client may be silent, by the standard."""
_AFTER_TROUBLE_S = 0.1


class _Oversized(Malformed):
    pass


class Listener:
    def __init__(self, exchange: Exchange, tls: ssl.SSLContext | None, report: Reporter) -> None:
        self._exchange, self._tls, self._report = exchange, tls, report
        self._connections: set[asyncio.Task[None]] = set()
        self._strangers: dict[asyncio.Task[None], str] = {}
        self._turned_away: Counter[str] = Counter()

    async def accept(self, door: socket.socket) -> None:
        door.setblocking(False)
        while True:
            await _readable(door)
            try:
                connection, (host, _) = door.accept()
            except OSError:  # it has gone again, or we are out of descriptors
                await asyncio.sleep(_AFTER_TROUBLE_S)
                continue
            if len(self._strangers) >= MAX_STRANGERS:
                crowd = Counter(self._strangers.values())
                oldest = max(self._strangers, key=lambda task: crowd[self._strangers[task]])
                self._count(self._strangers.pop(oldest), "a connection too many")
                oldest.cancel()
            task = asyncio.create_task(self._serve(connection, host))
            self._connections.add(task)
            self._strangers[task] = host
            task.add_done_callback(partial(self._forget, connection))

    def _forget(self, connection: socket.socket, task: asyncio.Task[None]) -> None:
        self._connections.remove(task)
        self._strangers.pop(task, None)
        connection.close()

    async def _serve(self, connection: socket.socket, host: str) -> None:
        task, reader = asyncio.current_task(), asyncio.StreamReader()
        assert task
        transport = client = None
        try:
            async with asyncio.timeout(CONNECT_S):
                if not (transport := await self._open(connection, host, reader)):
                    return
                client = Client(partial(_send, transport), task.cancel, partial(self._count, host))
                if not self._exchange.admit(client, *await _packet(reader, MAX_CONNECT_BYTES)):
                    return
            self._strangers.pop(task, None)
            while True:
                async with asyncio.timeout(client.keepalive_s * _GRACE or None):
                    if not self._exchange.take(client, *await _packet(reader, MAX_PACKET_BYTES)):
                        return
                await asyncio.sleep(0)  # a client with much to say takes turns with the others
        except Malformed as fault:
            self._count(host, "an oversized packet" if isinstance(fault, _Oversized) else "a malformed packet")
        except (OSError, EOFError):
            pass  # it has gone, or fallen silent
        finally:
            if client:
                self._exchange.part(client)
            if transport:
                transport.abort()

    async def _open(
        self, connection: socket.socket, host: str, reader: asyncio.StreamReader
    ) -> asyncio.Transport | None:
        connection.setblocking(False)
        tune(connection)
        await _readable(connection)
        if not (first := connection.recv(1, socket.MSG_PEEK)):
            return None
        if not (tls := self._tls if first == _TLS_HANDSHAKE else None) and not is_loopback(host):
            self._count(host, "a connection without TLS")
            return None
        # The transport gets a descriptor of its own, since it closes it at a time of its own.
        protocol = partial(asyncio.StreamReaderProtocol, reader)
        transport, _ = await asyncio.get_running_loop().connect_accepted_socket(protocol, connection.dup(), ssl=tls)
        return transport

    def _count(self, host: str, what: str) -> None:
        """The 1st, 10th, 100th … of a kind is reported, so a flood cannot fill the log."""
        self._turned_away[what] += 1
        if str(count := self._turned_away[what]).rstrip("0") == "1":
            self._report(Report("turned_away", f"The broker turned away {what} from {host} ({count} so far)."))


async def _readable(waited_on: socket.socket) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(descriptor := waited_on.fileno(), ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(descriptor)


async def _packet(reader: asyncio.StreamReader, max_bytes: int) -> tuple[int, bytes]:
    start = await reader.readexactly(2)
    while (length := body_length(start)) is None:
        start += await reader.readexactly(1)
    if length > max_bytes:
        raise _Oversized
    return start[0], await reader.readexactly(length)


def _send(transport: asyncio.Transport, data: bytes) -> None:
    if not transport.is_closing() and transport.get_write_buffer_size() < _MAX_UNSENT_BYTES:
        transport.write(data)
