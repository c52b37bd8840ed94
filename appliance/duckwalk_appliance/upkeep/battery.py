"""Keeps an eye on the battery, and says when it is low and when it is flat."""

from collections import deque
from statistics import median

from duckwalk_firmware.chips.gauges import Charge, Gauge

LOW_PERCENT, FLAT_PERCENT = 15, 5
_READ_S = 10
_HURRIED_READ_S = 1
_READINGS = 5
"""A gauge dips while a model runs, and one dip must not end a walk."""


class BatteryWatch:
    def __init__(self, gauge: Gauge | None) -> None:
        self._gauge = gauge
        self._readings: deque[Charge] = deque(maxlen=_READINGS)
        self._due_s = 0.0
        self._has_warned = False

    @property
    def charge(self) -> Charge | None:
        """None with no gauge, or one that has stopped answering."""
        return self._readings[-1] if self._readings else None

    @property
    def is_flat(self) -> bool:
        return self._is_at(FLAT_PERCENT)

    def tick(self, now_s: float) -> None:
        if self._gauge is None or now_s < self._due_s:
            return
        try:
            self._readings.append(self._gauge.read())
        except OSError:
            self._readings.clear()
        is_low = self.charge is not None and self.charge.percent <= LOW_PERCENT
        self._due_s = now_s + (_HURRIED_READ_S if is_low else _READ_S)
        if self.charge and self.charge.charging:
            self._has_warned = False

    @property
    def needs_warning(self) -> bool:
        return self._is_at(LOW_PERCENT) and not self._has_warned

    def warned(self) -> None:
        self._has_warned = True

    def _is_at(self, percent: int) -> bool:
        is_settled = len(self._readings) == _READINGS and not any(one.charging for one in self._readings)
        return is_settled and median(one.percent for one in self._readings) <= percent
