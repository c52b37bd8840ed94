"""Finds the nearest duck that is ready to pair, and opens a channel to it."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from statistics import mean
from typing import Any, TypeVar

from duckwalk.bluetooth.channel import KNOCK, StreamChannel
from duckwalk.bluetooth.gatt import ANY_READY_TO_PAIR, PAIRING_SERVICE
from duckwalk.errors import DuckWalkError
from duckwalk.pairing.channel import Channel, Gone
from duckwalk_agent.bluetooth.central import Sighting, connected, ignore_loose_ends, scanning

COMPARE_S = 1.5
"""After the first duck is heard, any other gets its turn: Linux advertises every 1.28 s."""
_TRIES = 3
"""A first connection often fails for no lasting reason."""

Result = TypeVar("Result")


@contextmanager
def find_pairing_duck(timeout_s: float) -> Iterator[Channel]:
    """DuckWalkError if Bluetooth cannot be used, or no duck is found in time."""
    loop, connection = asyncio.new_event_loop(), AsyncExitStack()
    loop.set_exception_handler(ignore_loose_ends)
    thread = threading.Thread(target=loop.run_forever, name="pairing", daemon=True)

    def run(work: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(work, loop).result()

    async def connect() -> StreamChannel:
        duck = await _nearest(timeout_s)
        for _ in range(_TRIES):
            with suppress(Gone):
                return await open_channel(duck)
            await connection.aclose()
        raise DuckWalkError("A duck is ready to pair, but the connection to it fails. Bring it nearer, and try again.")

    async def open_channel(duck: Sighting) -> StreamChannel:
        channel = StreamChannel(lambda stream: run(write(stream)))
        write = await connection.enter_async_context(
            connected(duck.device, PAIRING_SERVICE, channel.feed, channel.close)
        )
        await write(KNOCK)
        return channel

    thread.start()
    try:
        yield run(connect())
    finally:
        run(_wind_up(connection))
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _nearest(timeout_s: float) -> Sighting:
    ducks: defaultdict[str, list[Sighting]] = defaultdict(list)
    has_one = asyncio.Event()

    def see(sighting: Sighting) -> None:
        if sighting.data.startswith(ANY_READY_TO_PAIR):
            ducks[sighting.device.address].append(sighting)
            has_one.set()

    async with scanning(see):
        try:
            await asyncio.wait_for(has_one.wait(), timeout_s)
        except TimeoutError:
            raise DuckWalkError("No duck nearby is ready to pair. Put yours in pairing mode, and try again.") from None
        await asyncio.sleep(COMPARE_S)
    return max(ducks.values(), key=lambda sightings: mean(one.rssi_dbm for one in sightings))[-1]


async def _wind_up(connection: AsyncExitStack) -> None:
    """Also after Ctrl-C, which leaves a scan or a write under way."""
    await connection.aclose()
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
