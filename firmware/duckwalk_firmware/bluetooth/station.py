"""Carries the duck's Bluetooth roads: it advertises the beacon, and serves whichever of its laptops calls."""

import threading
import time
from collections.abc import Sequence
from contextlib import closing

from duckwalk.bluetooth.beacon import RENEW_S, new_beacon
from duckwalk.bluetooth.gatt import ROAD_SERVICE
from duckwalk.bluetooth.records import Garbled
from duckwalk.bluetooth.road import BluetoothRoad, Visit
from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import Keys
from duckwalk.reports import Report, Reporter
from duckwalk_firmware.bluetooth.peripheral import Line, Peripheral

RETRY_S = 10.0
_STOP_S = 2


class Station:
    """Its roads open together and close together."""

    def __init__(self, laptops: Sequence[Keys], report: Reporter) -> None:
        self.roads = [BluetoothRoad(keys, "duck", self) for keys in laptops]
        self._report, self._trouble = report, ""
        self._unopened = len(laptops)
        self._peripheral: Peripheral | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="bluetooth", daemon=True)

    def start(self) -> None:
        self._unopened -= 1
        if not self._unopened:
            self._thread.start()

    def wake(self) -> None:
        if peripheral := self._peripheral:
            peripheral.wake()

    def stop(self) -> None:
        if self._thread.is_alive() and not self._stopping.is_set():
            self._stopping.set()
            self.wake()
            self._thread.join(_STOP_S)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                with closing(Peripheral(ROAD_SERVICE)) as self._peripheral:
                    self._serve(self._peripheral)
            except DuckWalkError as error:
                if self._trouble != (trouble := str(error)):
                    self._trouble = trouble
                    self._report(Report("bluetooth", f"Doing without Bluetooth. {trouble}"))
                self._tick()
                self._stopping.wait(RETRY_S)

    def _serve(self, peripheral: Peripheral) -> None:
        line: Line | None = None
        beacon, renew_at = b"", 0.0
        while not self._stopping.is_set():
            if not line and time.monotonic() >= renew_at:
                beacon, renew_at = new_beacon([road.keys for road in self.roads]), time.monotonic() + RENEW_S
            peripheral.advertise(beacon)
            self._trouble = ""
            peripheral.wait()
            now = self._tick()
            if peripheral.line is not line:
                line, visit = peripheral.line, Visit("duck", self.roads, now)
            if line:
                _attend(peripheral, visit, line.read(), now)
        peripheral.hang_up()

    def _tick(self) -> float:
        now = time.monotonic()
        for road in self.roads:
            road.tick(now)
        return now


def _attend(peripheral: Peripheral, visit: Visit, heard: bytes, now: float) -> None:
    try:
        peripheral.send(visit.exchange(heard, now))
    except Garbled:
        peripheral.hang_up()
        return
    if visit.is_silent(now):
        peripheral.hang_up()
    elif visit.road:
        peripheral.welcome()
