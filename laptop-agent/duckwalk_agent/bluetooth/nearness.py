"""Whether the duck is at the desk, from how loudly each scan hears it."""

from collections import deque
from statistics import median

NEAR_DBM, FAR_DBM = -70, -85
"""Estimates: a few metres in the open, and beyond a wall or two. Between them the last verdict stands."""
_UNHEARD_DBM = -110
_SCANS = 3
"""Their median, so that one missed scan or one lucky echo changes nothing."""


class Nearness:
    def __init__(self) -> None:
        self.is_near: bool | None = None
        self._levels: deque[int] = deque(maxlen=_SCANS)

    @property
    def is_in_doubt(self) -> bool:
        """The last scan alone would change the verdict, so the next should not wait."""
        return bool(self._levels) and self._verdict(self._levels[-1]) != self.is_near

    def hear(self, rssi_dbm: int | None) -> None:
        """None for a scan that did not hear it."""
        self._levels.append(_UNHEARD_DBM if rssi_dbm is None else rssi_dbm)
        if len(self._levels) == _SCANS:
            self.is_near = self._verdict(median(self._levels))

    def _verdict(self, level_dbm: float) -> bool | None:
        return self.is_near if FAR_DBM < level_dbm < NEAR_DBM else level_dbm >= NEAR_DBM
