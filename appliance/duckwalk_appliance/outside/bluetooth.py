"""The duck's end of the Bluetooth road."""

from collections.abc import Sequence

from duckwalk.link.keys import Keys
from duckwalk.link.transport import Transport
from duckwalk.reports import Reporter
from duckwalk.settings.link_config import LinkConfig


def bluetooth_roads(laptops: Sequence[Keys], config: LinkConfig, report: Reporter) -> dict[str, Transport]:
    """One for each laptop that can have one, by the name in its keys."""
    if not (config.bluetooth and (paired := [keys for keys in laptops if keys.is_paired])):
        return {}
    from duckwalk_firmware.bluetooth.station import Station  # a duck with no use for it keeps the memory

    return {road.keys.duck: road for road in Station(paired, report).roads}
