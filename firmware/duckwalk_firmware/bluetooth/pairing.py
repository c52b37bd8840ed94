"""Offers the duck for pairing: it advertises that it is ready, and takes one laptop at a time."""

import queue
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

from duckwalk.bluetooth.channel import StreamChannel
from duckwalk.bluetooth.gatt import PAIRING_SERVICE, READY_TO_PAIR
from duckwalk.errors import DuckWalkError
from duckwalk.pairing.channel import Channel, Gone
from duckwalk_firmware.bluetooth.peripheral import Line, Peripheral

_LINGER_S = 2.0
"""Nothing says when a notification has arrived, and hanging up drops it. So the laptop gets to hang up first."""


class Offer:
    def __init__(self, peripheral: Peripheral) -> None:
        self._peripheral = peripheral
        self._line: Line | None = None
        self._channel: StreamChannel | None = None
        self._accepted: StreamChannel | None = None
        self._unsent: queue.SimpleQueue[tuple[Line, bytes]] = queue.SimpleQueue()
        self._change = threading.Condition()
        self._failure, self._is_withdrawn = "", False
        self._thread = threading.Thread(target=self._serve, name="pairing", daemon=True)
        self._thread.start()

    def accept(self, timeout_s: float) -> Channel:
        """The next laptop, after hanging up on the last. Raises `Gone` if none comes, and may then be called again."""
        deadline = time.monotonic() + timeout_s
        self._part()
        with self._change:
            self._change.wait_for(lambda: self._failure or self._caller, deadline - time.monotonic())
            if self._failure:
                raise DuckWalkError(self._failure)
            if not (channel := self._caller):
                raise Gone
            self._accepted = channel
        self._peripheral.wake()
        return channel

    def close(self) -> None:
        self._part()
        self._is_withdrawn = True
        self._peripheral.wake()
        self._thread.join()

    @property
    def _caller(self) -> StreamChannel | None:
        return self._channel if self._channel and self._channel.is_open else None

    def _part(self) -> None:
        if channel := self._accepted:
            with self._change:
                self._change.wait_for(lambda: not channel.is_open, _LINGER_S)
            channel.close()
            self._peripheral.wake()

    def _serve(self) -> None:
        try:
            while not self._is_withdrawn:
                self._peripheral.wait()
                with self._change:
                    self._carry()
                    self._change.notify_all()
            self._peripheral.hang_up()
        except DuckWalkError as error:
            with self._change:
                self._failure = str(error)
                if self._channel:
                    self._channel.close()
                self._change.notify_all()

    def _carry(self) -> None:
        if (line := self._peripheral.line) is not self._line:
            if self._channel:
                self._channel.close()
            self._line, self._channel = line, StreamChannel(partial(self._write, line)) if line else None
        with suppress(queue.Empty):
            while True:
                recipient, stream = self._unsent.get_nowait()
                if recipient is line:
                    self._peripheral.send(stream)
        if line and self._channel:
            self._channel.feed(line.read())
            if not self._channel.is_open:
                self._peripheral.hang_up()
            elif self._channel is self._accepted:
                self._peripheral.welcome()

    def _write(self, line: Line, stream: bytes) -> None:
        self._unsent.put((line, stream))
        self._peripheral.wake()


@contextmanager
def offer_pairing() -> Iterator[Offer]:
    """The Bluetooth road gives way meanwhile. DuckWalkError if Bluetooth cannot be used, also from `accept`."""
    with closing(Peripheral(PAIRING_SERVICE, claims=True)) as peripheral:
        peripheral.advertise(READY_TO_PAIR)
        with closing(Offer(peripheral)) as offer:
            yield offer
