"""The duck's end of the Bluetooth road."""

from collections.abc import Sequence

from duckwalk.link.keys import Keys
from duckwalk.link.transport import Transport
from duckwalk.reports import Reporter
from duckwalk.settings.link_config import LinkConfig


def bluetooth_roads(laptops: Sequence[Keys], config: LinkConfig, report: Reporter) -> dict[str, Transport]:
    """One for each laptop that can have one, by the name in its keys."""
    return {}
