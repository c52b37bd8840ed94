"""Runs the embedded broker on a thread of its own: on loopback until a duck is paired, and then on the LAN too."""

import asyncio
import errno
import os
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import Keys
from duckwalk.reports import Report, Reporter
from duckwalk.settings.folders import Folders
from duckwalk.settings.link_config import LOOPBACK, LinkConfig
from duckwalk_agent.broker.certificate import server_tls
from duckwalk_agent.broker.exchange import Exchange
from duckwalk_agent.broker.listener import Listener

_EVERYWHERE = "0.0.0.0"
_REBIND_S = 1


@contextmanager
def embedded_broker(config: LinkConfig, keys: Keys, folders: Folders, report: Reporter) -> Iterator[None]:
    """Leaving it ends every session, so none outlives the keys that let it in."""
    if config.broker:
        yield
        return
    tls = None
    try:
        tls = server_tls(folders.config)[0] if keys.is_paired else None
    except DuckWalkError as error:  # the agent is of use without its duck
        report(Report("trouble", f"The broker stays off the LAN. {error}"))
    if tls:
        from duckwalk_agent.broker.announcing import announce  # an agent with no duck is spared zeroconf's memory
    listener, pinned = Listener(Exchange(keys), tls, report), config.pinned_address
    stopper: Future[None] = Future()

    async def serve() -> None:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(listener.accept(door))]
            if tls:
                tasks.append(group.create_task(announce(keys, config.port, pinned, report)))
            if tls and pinned not in ("", LOOPBACK):
                tasks.append(group.create_task(_accept_at(pinned, config.port, listener, report)))
            await asyncio.wrap_future(stopper)
            for task in tasks:
                task.cancel()

    with _door(_EVERYWHERE if tls and not pinned else LOOPBACK, config.port) as door:
        (thread := threading.Thread(target=asyncio.run, args=[serve()], daemon=True)).start()
        try:
            yield
        finally:
            stopper.set_result(None)
            thread.join()


async def _accept_at(host: str, port: int, listener: Listener, report: Reporter) -> None:
    """The laptop has a pinned address only while it is on that network."""
    is_reported = False
    while True:
        try:
            with _door(host, port) as door:
                await listener.accept(door)
        except DuckWalkError as error:
            if not is_reported:
                report(Report("trouble", str(error)))
            is_reported = True
            await asyncio.sleep(_REBIND_S)


def _door(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise DuckWalkError(
                f"The broker waits for the address {host}. Join that network, or change `listen` under [link]."
            ) from None
        raise DuckWalkError(
            f"The broker cannot listen on port {port}: {os.strerror(error.errno or 0).lower()}. "
            "Stop the program that has it, or set another `port` under [link]."
        ) from None
