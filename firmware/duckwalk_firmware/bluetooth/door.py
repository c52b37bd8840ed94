"""Who may stay connected to the duck. Anyone can connect, and would keep its laptops out by just staying."""

STAY_S = 15.0
"""A laptop needs several seconds to discover the services and prove itself."""
SHUN_S = 60.0
_MAX_SHUNNED = 64


class Door:
    def __init__(self) -> None:
        self._deadlines: dict[str, float] = {}
        self._shunned_until: dict[str, float] = {}
        self._leaving: set[str] = set()
        """BlueZ takes two seconds to disconnect someone, who can write meanwhile."""

    def arrive(self, device: str, now: float) -> None:
        self._deadlines.setdefault(device, now if self._is_shunned(device, now) else now + STAY_S)

    def admits(self, device: str, now: float) -> bool:
        """To the line, on its first write."""
        if device in self._leaving or self._is_shunned(device, now):
            return False
        self.arrive(device, now)
        return True

    def welcome(self, device: str) -> None:
        self._deadlines.pop(device, None)

    def overdue(self, now: float) -> list[str]:
        """Each is named once."""
        devices = [device for device, deadline in self._deadlines.items() if deadline <= now]
        for device in devices:
            del self._deadlines[device]
        return devices

    def shun(self, device: str, now: float) -> None:
        """Trying again meanwhile does not prolong it, so a laptop that once was slow gets back in."""
        if not self._is_shunned(device, now):
            self._shunned_until.pop(device, None)
            self._shunned_until = dict([*self._shunned_until.items(), (device, now + SHUN_S)][-_MAX_SHUNNED:])

    def show_out(self, device: str) -> None:
        self._deadlines.pop(device, None)
        self._leaving.add(device)

    def leave(self, device: str) -> None:
        self._deadlines.pop(device, None)
        self._leaving.discard(device)

    def _is_shunned(self, device: str, now: float) -> bool:
        return now < self._shunned_until.get(device, now)
