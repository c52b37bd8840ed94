"""Keeps track of your comings and goings, and turns them into signals."""

import os
import sqlite3
import sys
from collections.abc import Callable
from typing import Protocol

from duckwalk_agent.bluetooth.outings import Outings
from duckwalk_agent.presence import activitywatch, linux, macos
from duckwalk_agent.signals.kinds import Activity, Break
from duckwalk_agent.signals.store import newest_number, record

AWAY_IS_A_BREAK_S = 5 * 60
_SLEEP_S = 90
"""The agent ticks several times a second, so a gap like this was the laptop's sleep."""
_LOOK_S = 20
_PRESENT_S = 60
_RECORD_S = 4 * 60


class System(Protocol):
    def idle_s(self) -> float | None: ...
    def is_locked(self) -> bool: ...
    def is_not_to_be_disturbed(self) -> bool: ...
    def is_mic_in_use(self) -> bool: ...
    def is_screen_shared(self) -> bool: ...


class NoDesktop:
    def idle_s(self) -> None:
        return None

    def is_locked(self) -> bool:
        return False

    is_not_to_be_disturbed = is_mic_in_use = is_screen_shared = is_locked


def has_desktop() -> bool:
    return os.environ.get("DUCKWALK_DESKTOP", "").lower() != "none"


def this_system() -> System:
    if not has_desktop():
        return NoDesktop()
    return macos if sys.platform == "darwin" else linux


class Attendance:
    def __init__(
        self,
        store: sqlite3.Connection,
        system: System,
        activitywatch_port: int,
        duck_is_near: Callable[[], bool | None] = lambda: None,
    ) -> None:
        self._store, self._system, self._port = store, system, activitywatch_port
        self._ticked_at = self._looked_at = self._recorded_at = 0.0
        self._input_at: float | None = None
        self._left_at: float | None = None
        self._is_locked = False
        self._duck_is_near, self._outings = duck_is_near, Outings()
        self._newest_signal = 0

    @property
    def idle_s(self) -> float | None:
        """As of the last look. None if nothing on this computer can tell."""
        return None if self._input_at is None else self._looked_at - self._input_at

    @property
    def is_present(self) -> bool:
        """Coming back with the duck counts before you have touched anything."""
        if self._outings.is_just_back(self._looked_at):
            return not self._is_locked
        return self._is_at_keyboard and not self._outings.is_out(self._looked_at)

    @property
    def _is_at_keyboard(self) -> bool:
        return not self._is_locked and (self.idle_s or 0) < _PRESENT_S

    def tick(self, now: float) -> None:
        if self._ticked_at and now - self._ticked_at > _SLEEP_S:
            record(self._store, None, Break(now))
        self._ticked_at = now
        if not 0 <= now - self._looked_at < _LOOK_S or self._duck_is_near() != self._outings.duck_is_near:
            self.look(now)

    def look(self, now: float) -> None:
        idle_s = self._system.idle_s()
        if idle_s is None and self._port:
            idle_s = activitywatch.idle_s(self._port)
        self._follow_duck(now, idle_s)
        self._looked_at, self._is_locked = now, self._system.is_locked()
        self._input_at = None if idle_s is None else now - idle_s
        if not self._is_at_keyboard:
            self._left_at = self._left_at or self._input_at or now
            return
        if self._left_at and now - self._left_at >= AWAY_IS_A_BREAK_S:
            record(self._store, None, Break(now))
        elif self._input_at and abs(now - self._recorded_at) >= _RECORD_S:
            self._recorded_at = now
            record(self._store, None, Activity(self._input_at))  # reading is sitting too
        self._left_at = None

    def _follow_duck(self, now: float, idle_s: float | None) -> None:
        """With an idle time, that alone tells of a break. With none, any signal shows that someone is here."""
        last_signal, self._newest_signal = self._newest_signal, newest_number(self._store)
        has_worked = self._newest_signal != last_signal if idle_s is None else idle_s < now - self._looked_at
        if self._outings.follow(now, self._duck_is_near(), has_worked) >= AWAY_IS_A_BREAK_S and idle_s is None:
            record(self._store, None, Break(now))

    def busy(self) -> str:
        """Why you are not to be disturbed, if you are not. It starts a few programs, so it is asked only at need."""
        self.look(self._ticked_at)
        reasons: tuple[tuple[Callable[[], bool], str], ...] = (
            (lambda: self._is_locked, "the screen is locked"),
            (self._system.is_not_to_be_disturbed, "Do Not Disturb is on"),
            (self._system.is_mic_in_use, "the microphone is in use"),
            (self._system.is_screen_shared, "the screen or the camera is shared"),
        )
        return next((reason for holds, reason in reasons if holds()), "")
