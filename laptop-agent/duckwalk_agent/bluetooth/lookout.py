"""Carries the laptop's Bluetooth road: it listens for its duck, and calls it if the broker does not reach it."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from duckwalk.bluetooth.beacon import is_ours
from duckwalk.bluetooth.gatt import ROAD_SERVICE
from duckwalk.bluetooth.records import Garbled
from duckwalk.bluetooth.road import BluetoothRoad, Visit
from duckwalk.bluetooth.tunnel import NewerDuck
from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import Keys
from duckwalk.pairing.channel import Gone
from duckwalk.reports import Report, Reporter
from duckwalk_agent.bluetooth.central import Sighting, Write, connected, ignore_loose_ends, scanning
from duckwalk_agent.bluetooth.nearness import Nearness

SCAN_S = 4.0
"""Three of the duck's advertisements. A scan ends as soon as it has heard one."""
SHORT_REST_S, LONG_REST_S = 5.0, 20.0
"""Between scans: while a walk may be waiting for this road, and otherwise."""
TURN_S = 60.0
"""A connected duck may not advertise. So an idle connection ends, for other laptops and to measure the signal."""
_WALK_S = 2 * 3600
"""A duck unheard for longer is probably switched off."""
_MAX_UNREAD_BYTES = 65_536
_TICK_S = 1.0
_STOP_S = 3
_NEWER = "The duck has a newer DuckWalk, and keeps its walks meanwhile. Upgrade this laptop's."


class Lookout:
    def __init__(self, keys: Keys, report: Reporter, broker_reaches_duck: Callable[[], bool]) -> None:
        self.road = BluetoothRoad(keys, "laptop", self, _now)
        self.nearness = Nearness()
        self._report, self._broker_reaches_duck = report, broker_reaches_duck
        self._trouble = self._suspect = ""
        self._has_told_of_newer = False
        self._seen_at = _now()
        self._loop = asyncio.new_event_loop()
        self._news, self._stopping = asyncio.Event(), asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="bluetooth", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        with suppress(RuntimeError):  # it has stopped
            self._loop.call_soon_threadsafe(self._news.set)

    def stop(self) -> None:
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join(_STOP_S)

    def _run(self) -> None:
        self._loop.set_exception_handler(ignore_loose_ends)
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._until_stopped())

    async def _until_stopped(self) -> None:
        watch = asyncio.create_task(self._keep_watch())
        while not await _within(_TICK_S, self._stopping):
            self.road.tick(_now())
        watch.cancel()  # first and alone, so that it still has bleak's tasks to hang up with
        await asyncio.wait([watch])

    async def _keep_watch(self) -> None:
        while not self._stopping.is_set():  # a failure in bleak's own clearing up can swallow a cancellation
            try:
                await self._look_and_call()
            except DuckWalkError as error:
                await self._do_without(str(error))
            except Exception as error:  # noqa: BLE001 - bleak's backends trip on a device that vanishes at a bad moment
                await self._do_without(f"It failed with {type(error).__name__}, and will be tried again.")

    async def _do_without(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._report(Report("bluetooth", f"Doing without Bluetooth. {trouble}"))
        self._trouble, self.nearness = trouble, Nearness()
        await _within(LONG_REST_S, self._stopping)

    async def _look_and_call(self) -> None:
        duck = await self._look()
        self._trouble = ""
        self.nearness.hear(duck.rssi_dbm if duck else None)
        if self.nearness.is_in_doubt:
            return  # to scan again, which a connection would put off for a whole turn
        if duck:
            self._seen_at = _now()
            if not self._broker_reaches_duck():
                await self._call(duck)
        await _within(SHORT_REST_S, self._stopping)
        if self._broker_reaches_duck() or _now() - self._seen_at > _WALK_S:
            await _within(LONG_REST_S - SHORT_REST_S, self._stopping)

    async def _look(self) -> Sighting | None:
        """Anyone can repeat a beacon. So an address that gave no proof is taken only if no other is heard."""
        duck: Sighting | None = None
        is_found = asyncio.Event()

        def see(sighting: Sighting) -> None:
            nonlocal duck
            if not is_found.is_set() and is_ours(sighting.data, self.road.keys):
                duck = sighting
                if sighting.device.address != self._suspect:
                    is_found.set()

        async with scanning(see):
            await _within(SCAN_S, is_found)
        return duck

    async def _call(self, duck: Sighting) -> None:
        unread, is_lost = bytearray(), asyncio.Event()

        def hear(packet: bytes) -> None:
            unread.extend(packet[: _MAX_UNREAD_BYTES - len(unread)])  # a duck sends far less, and a gap is noticed
            self._news.set()

        def lose() -> None:
            is_lost.set()
            self._news.set()

        self._suspect = duck.device.address
        with suppress(Gone, Garbled):
            async with connected(duck.device, ROAD_SERVICE, hear, lose) as write:
                try:
                    await self._visit(write, unread, is_lost)
                except NewerDuck:
                    if not self._has_told_of_newer:
                        self._report(Report("newer", _NEWER))
                    self._has_told_of_newer = True

    async def _visit(self, write: Write, unread: bytearray, is_lost: asyncio.Event) -> None:
        visit = Visit("laptop", [self.road], began_at := _now())
        while not is_lost.is_set() and not visit.is_silent(now := _now()) and not self._broker_reaches_duck():
            if now - began_at >= TURN_S and self.road.is_idle(now):
                return
            self._news.clear()
            stream = visit.exchange(bytes(unread), now)
            unread.clear()
            if visit.road:
                self._suspect = ""
            await write(stream)
            await _within(_TICK_S, self._news)


def _now() -> float:
    """It counts sleep, as `time.monotonic` does not. Or a nudge from before the lid was shut would still be fresh."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


async def _within(timeout_s: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            await event.wait()
    return event.is_set()
