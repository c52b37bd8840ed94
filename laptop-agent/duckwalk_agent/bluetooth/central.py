"""The laptop as a Bluetooth LE central, through bleak: listening for advertisements, and a stream to one duck."""

import asyncio
import logging
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from bleak import BleakClient, BleakScanner
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData
from bleak.exc import BleakBluetoothNotAvailableError, BleakDBusError, BleakError
from bleak.exc import BleakBluetoothNotAvailableReason as Reason

from duckwalk.bluetooth.gatt import COMPANY, TO_DUCK, TO_LAPTOP, packets
from duckwalk.errors import DuckWalkError
from duckwalk.pairing.channel import Gone

_CONNECT_S = 20
_ANSWER_S = 10
_NO_RSSI = 127
"""With either sign. It comes with what the system only remembers of a device."""
_FAILURES = (BleakError, OSError, EOFError, ValueError)
"""bleak lets through those of its D-Bus library, and time-outs."""

_IS_MAC = sys.platform == "darwin"
_NO_ADAPTER = "This computer has no Bluetooth LE adapter. Plug one in."
_NOT_RUNNING = "BlueZ is not running. Install bluez, and run: sudo systemctl enable --now bluetooth"
_SWITCHED_OFF = "Bluetooth is switched off. Switch it on in the system's settings" + (
    "." if _IS_MAC else ", or run: rfkill unblock bluetooth && bluetoothctl power on"
)
_DENIED = "DuckWalk may not use Bluetooth. " + (
    "Allow your terminal and Python under System Settings, Privacy & Security, Bluetooth."
    if _IS_MAC
    else "Add yourself to the group `bluetooth`, and log in again."
)
_REMEDIES: dict[Reason | str, str] = {
    Reason.NO_BLUETOOTH: _NO_ADAPTER,
    Reason.NO_BLE_CENTRAL_ROLE: _NO_ADAPTER,
    Reason.POWERED_OFF: _SWITCHED_OFF,
    Reason.DENIED_BY_USER: _DENIED,
    Reason.DENIED_BY_SYSTEM: _DENIED,
    Reason.DENIED_BY_UNKNOWN: _DENIED,
    "org.bluez.Error.NotReady": _SWITCHED_OFF,
    "org.freedesktop.DBus.Error.AccessDenied": _DENIED,
    "org.freedesktop.DBus.Error.ServiceUnknown": _NOT_RUNNING,
    "org.freedesktop.DBus.Error.NameHasNoOwner": _NOT_RUNNING,
    "org.freedesktop.systemd1.NoSuchUnit": _NOT_RUNNING,
}

# They would print warnings, with addresses in them, about failures that we report ourselves.
for _library in ("bleak", "dbus_fast"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Sighting:
    device: BLEDevice
    data: bytes
    rssi_dbm: int


Write = Callable[[bytes], Coroutine[Any, Any, None]]


@asynccontextmanager
async def scanning(see: Callable[[Sighting], None]) -> AsyncIterator[None]:
    """DuckWalkError if Bluetooth cannot be used."""

    def hear(device: BLEDevice, advertisement: AdvertisementData) -> None:
        if COMPANY in advertisement.manufacturer_data and abs(advertisement.rssi) != _NO_RSSI:
            see(Sighting(device, advertisement.manufacturer_data[COMPANY], advertisement.rssi))

    if _IS_MAC and _is_killed_for_asking():
        raise DuckWalkError(_DENIED)
    with _explained():
        async with asyncio.timeout(None if _IS_MAC else _ANSWER_S):  # a Mac waits for the user's permission
            await (scanner := BleakScanner(hear)).start()
    try:
        yield
    finally:
        with suppress(*_FAILURES):
            async with asyncio.timeout(_ANSWER_S):
                await scanner.stop()


@asynccontextmanager
async def connected(
    device: BLEDevice, service: str, hear: Callable[[bytes], None], lose: Callable[[], None]
) -> AsyncIterator[Write]:
    """It and its `Write` raise `Gone`. `lose` is called when the connection ends."""
    is_up = False  # bleak also tells of a first try that failed, and tries again
    client = BleakClient(device, lambda _client: lose() if is_up else None, [service], timeout=_CONNECT_S)
    try:
        async with _or_gone(_CONNECT_S + _ANSWER_S):
            await client.connect()
            is_up = True
            offered = client.services.get_service(service)
            to_duck, to_laptop = (
                offered.get_characteristic(uuid) if offered else None for uuid in (TO_DUCK, TO_LAPTOP)
            )
            if not (to_duck and to_laptop):
                raise Gone
            await client.start_notify(to_laptop, lambda _characteristic, packet: hear(bytes(packet)))

        async def write(stream: bytes) -> None:
            for packet in packets(stream, to_duck.max_write_without_response_size):
                async with _or_gone(_ANSWER_S):
                    if not client.is_connected:
                        raise Gone
                    await client.write_gatt_char(to_duck, packet, response=True)

        yield write
    finally:
        with suppress(*_FAILURES):
            async with asyncio.timeout(_ANSWER_S):
                await client.disconnect()
        lose()


def ignore_loose_ends(_loop: object, _context: object) -> None:
    """For a loop's exception handler. After a lost connection bleak leaves futures that would print a traceback."""


def bluetooth_trouble() -> str:
    """Why this laptop cannot use Bluetooth, with the remedy. Empty if it can."""

    async def try_scanning() -> None:
        async with scanning(lambda _sighting: None):
            pass

    try:
        asyncio.run(try_scanning())
    except DuckWalkError as error:
        return str(error)
    return ""


@cache
def _is_killed_for_asking() -> bool:
    """macOS aborts a program that may not even ask for Bluetooth, so a child asks first."""
    command = [sys.executable, "-P", "-c", "import asyncio, bleak; asyncio.run(bleak.BleakScanner.discover(0.1))"]
    return subprocess.run(command, capture_output=True).returncode == -signal.SIGABRT


@asynccontextmanager
async def _or_gone(timeout_s: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(timeout_s):
            yield
    except _FAILURES:
        raise Gone from None


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        remedy = f"Bluetooth does not work ({str(error) or 'no answer'}). Switch it off and on again."
        if isinstance(error, BleakBluetoothNotAvailableError):
            remedy = _REMEDIES.get(error.reason, remedy)
        elif isinstance(error, BleakDBusError):
            remedy = _REMEDIES.get(error.dbus_error, remedy)
        elif not isinstance(error, BleakError) and not _IS_MAC:
            remedy = _NOT_RUNNING
        raise DuckWalkError(remedy) from None
