"""The embedded MQTT broker, for when none is configured. It listens on loopback only."""

import asyncio
import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from amqtt.broker import Broker
from amqtt.errors import BrokerError

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import Keys
from duckwalk.reports import Reporter
from duckwalk.settings.folders import Folders
from duckwalk.settings.link_config import LinkConfig

HOST = "127.0.0.1"


@contextmanager
def embedded_broker(config: LinkConfig, keys: Keys, folders: Folders, report: Reporter) -> Iterator[None]:
    if config.broker:
        yield
        return
    _check_free(port := config.port)
    for chatty in ("amqtt", "transitions", "asyncio"):
        logging.getLogger(chatty).setLevel(logging.CRITICAL + 1)  # they log a traceback for each dropped client
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        broker = asyncio.run_coroutine_threadsafe(_start(port), loop).result()
    except BrokerError:
        _check_free(port)
        raise
    try:
        yield
    finally:
        asyncio.run_coroutine_threadsafe(asyncio.wait_for(broker.shutdown(), 2), loop).exception()


async def _start(port: int) -> Broker:
    broker = Broker(
        {
            "listeners": {"default": {"type": "tcp", "bind": f"{HOST}:{port}"}},
            "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
        }
    )
    await broker.start()
    return broker


def _check_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise DuckWalkError(
            f"The broker cannot listen on port {port}: {os.strerror(error.errno or 0).lower()}. "
            "Stop the program that has it, or set another `port` under [link]."
        ) from None
