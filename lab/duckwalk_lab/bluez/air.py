"""What lies between the adapters."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckwalk_lab.bluez.adapter import Adapter
    from duckwalk_lab.bluez.connection import Connection
    from duckwalk_lab.bluez.headset import Headset


@dataclass
class Air:
    mtu: int = 185
    """Of connections made from now on. This is a Mac's."""
    cut_after_bytes: int | None = None
    """Once it has carried this much in all, the connection breaks, and the peripheral is out of range."""
    carried: bytearray = field(default_factory=bytearray)
    """Every byte written or notified, as an eavesdropper would have it."""
    connections_made: int = 0
    adapters: list["Adapter"] = field(default_factory=list)
    connections: list["Connection"] = field(default_factory=list)
    headsets: list["Headset"] = field(default_factory=list)
