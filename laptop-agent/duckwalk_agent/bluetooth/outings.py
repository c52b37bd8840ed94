"""Tells going out with the duck from a duck that went quiet by itself. Work at the desk settles it."""

_LAG_S = 60
"""Your first keys and the duck's signal do not arrive together. Nor does a pause as short as this mean anything."""


class Outings:
    def __init__(self) -> None:
        self.duck_is_near: bool | None = None
        self._left_at: float | None = None
        self._worked_at: float | None = None
        self._back_at: float | None = None

    def is_out(self, now: float) -> bool:
        return self._left_at is not None and self._worked_at is None and now - self._left_at >= _LAG_S

    def is_just_back(self, now: float) -> bool:
        return self._back_at is not None and 0 <= now - self._back_at < _LAG_S

    def follow(self, now: float, duck_is_near: bool | None, has_worked: bool) -> float:
        """`has_worked` is since the last call. Gives how long you were out if you are now back, and else 0."""
        was_near, self.duck_is_near = self.duck_is_near, duck_is_near
        if self._left_at is None:
            if was_near and duck_is_near is False:
                self._left_at, self._worked_at = now, None
            return 0
        if has_worked and self._worked_at is None:
            self._worked_at = now
        is_alone = self._worked_at is not None and now - self._worked_at > _LAG_S
        if duck_is_near is None or is_alone:
            self._left_at = None
        elif duck_is_near:
            out_s, self._left_at, self._back_at = (self._worked_at or now) - self._left_at, None, now
            return out_s
        return 0
