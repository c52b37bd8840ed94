"""Computers with Bluetooth in one room, run by a thread of their own."""

import asyncio
import tempfile
import threading
from collections.abc import Coroutine
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from duckwalk_lab.bluez.adapter import Adapter
from duckwalk_lab.bluez.air import Air
from duckwalk_lab.bluez.daemon import Daemon

_TICK_S = 0.05

Result = TypeVar("Result")


class Room(ExitStack):
    """It starts with two adapters on one bus, at `address`, so that one DBUS_SYSTEM_BUS_ADDRESS serves both ends.

    `laptop` can only be a central and `duck` only a peripheral, which is how each end finds its own.
    Set an attribute of theirs or of `air` from any thread, and `settle`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.air = Air()
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._loop = asyncio.new_event_loop()
        thread = threading.Thread(target=self._loop.run_forever, name="room", daemon=True)
        thread.start()
        self.callback(self._loop.close)
        self.callback(thread.join)
        self.callback(self._loop.call_soon_threadsafe, self._loop.stop)
        self.laptop = self.add_adapter("central")
        self.duck = self.add_adapter("peripheral", daemon=self.laptop.daemon)
        self.address = self.laptop.daemon.address
        self._loop.call_soon_threadsafe(self._keep_ticking)

    def add_adapter(self, *roles: str, daemon: Daemon | None = None) -> Adapter:
        """With no `daemon` it is in a computer of its own, whose bus is at its `daemon.address`."""

        async def plug_in(computer: Daemon) -> Adapter:
            return Adapter(self.air, computer, roles)

        if not daemon:
            started = daemon = Daemon(self._folder / f"bus-{len(self.air.adapters)}")
            self._run(started.start())
            self.callback(lambda: self._run(started.stop()))
        return self._run(plug_in(daemon))

    def settle(self) -> None:
        """Returns once BlueZ shows what has been changed."""

        async def tick() -> None:
            self._tick()

        self._run(tick())

    def _run(self, work: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _keep_ticking(self) -> None:
        self._loop.call_later(_TICK_S, self._keep_ticking)
        self._tick()

    def _tick(self) -> None:
        for connection in list(self.air.connections):
            connection.tick()
        for adapter in self.air.adapters:
            adapter.tick()
