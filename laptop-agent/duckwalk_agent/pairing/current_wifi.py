"""The name of the Wi-Fi network that this laptop is on, as a suggestion for the duck's."""

import re
import sys

from duckwalk.text import decode
from duckwalk_agent.presence.bus import Bus
from duckwalk_agent.programs import output_of

_NM = "org.freedesktop.NetworkManager"


def current_wifi() -> str:
    """Empty if it is on none, or will not say."""
    if sys.platform == "darwin":
        found = re.search(r"(?m)^\s*SSID : (?!<redacted>)(.+)$", output_of("ipconfig", "getsummary", "en0"))
        return found[1] if found else ""
    with Bus("SYSTEM") as bus:
        for device in bus.get((_NM, "/org/freedesktop/NetworkManager"), f"{_NM}.Devices") or ():
            point = bus.get((_NM, device), f"{_NM}.Device.Wireless.ActiveAccessPoint")
            if point and (ssid := bus.get((_NM, point), f"{_NM}.AccessPoint.Ssid")):
                return decode(ssid)
    return ""
