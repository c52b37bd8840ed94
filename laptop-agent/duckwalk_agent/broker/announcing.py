"""Keeps the broker's record in mDNS true while the laptop changes networks and sleeps."""

import asyncio
import logging
import time

from zeroconf import ServiceInfo
from zeroconf.asyncio import AsyncZeroconf

from duckwalk.link.keys import Keys
from duckwalk.link.network.lan import lan_addresses
from duckwalk.link.network.mdns import SERVICE, laptop_label
from duckwalk.reports import Report, Reporter

_LOOK_S = 1.0
_SLEPT_S = 10
"""A look that comes this late by the wall clock follows a sleep, which may have cost us our multicast groups."""
_AFTER_TROUBLE_S = 10


async def announce(keys: Keys, port: int, pinned: str, report: Reporter) -> None:
    logging.getLogger("zeroconf").setLevel(logging.CRITICAL)  # it logs a traceback for each interface that goes
    label, last_trouble = laptop_label(keys), ""
    while True:
        try:
            await _announce_until_change(label, port, pinned)
        except Exception as error:  # noqa: BLE001 (the broker must outlive whatever zeroconf raises)
            trouble = (
                f"The broker is not in mDNS, so the duck can only try its old address: {error}. Run: duckwalk doctor"
            )
            if trouble != last_trouble:
                report(Report("trouble", last_trouble := trouble))
            await asyncio.sleep(_AFTER_TROUBLE_S)


async def _announce_until_change(label: str, port: int, pinned: str) -> None:
    if not (addresses := lan_addresses(pinned)):
        await asyncio.sleep(_LOOK_S)
        return
    hosts = list(addresses)
    record = ServiceInfo(SERVICE, f"{label}.{SERVICE}", port, server=f"{label}.local.", parsed_addresses=hosts)
    async with AsyncZeroconf(interfaces=hosts) as responder:
        # With no probing for the name: whoever else claims it must not drive us off it.
        await responder.async_register_service(record, cooperating_responders=True)
        looked_at = time.time()
        while lan_addresses(pinned) == addresses and time.time() - looked_at < _SLEPT_S:
            looked_at = time.time()
            await asyncio.sleep(_LOOK_S)
