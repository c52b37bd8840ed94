"""The laptop's end of the Bluetooth road."""

from collections.abc import Callable

from duckwalk.link.keys import Keys
from duckwalk.link.transport import Transport
from duckwalk.reports import Reporter
from duckwalk.settings.link_config import LinkConfig


class Radio:
    def __init__(
        self, keys: Keys, config: LinkConfig, report: Reporter, broker_reaches_duck: Callable[[], bool] = lambda: False
    ) -> None:
        self.roads: list[Transport] = []
        self._lookout = None
        if keys.is_paired and config.bluetooth:
            from duckwalk_agent.bluetooth.lookout import Lookout  # or an agent with no duck would hold bleak

            self._lookout = Lookout(keys, report, broker_reaches_duck)
            self.roads.append(self._lookout.road)

    def duck_is_near(self) -> bool | None:
        """None if it cannot tell."""
        return self._lookout.nearness.is_near if self._lookout else None
