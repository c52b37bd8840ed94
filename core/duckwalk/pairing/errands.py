"""What a paired laptop can ask its duck to do about its own set-up. They travel sealed, like any message."""

from msgspec import Struct

from duckwalk.link.access import BrokerAccess
from duckwalk.pairing.network import Network

PATIENCE_S = 150
"""For an outcome. The slowest errand waits for NetworkManager, a scan, and then for the network to answer."""


class JoinWifi(Struct, frozen=True, tag="join_wifi"):
    id: str
    network: Network


class PairHeadset(Struct, frozen=True, tag="pair_headset"):
    id: str
    name: str = ""
    """Any part of its name, for when several are waiting to pair."""


class UseBroker(Struct, frozen=True, tag="use_broker"):
    id: str
    broker: BrokerAccess


class Unpair(Struct, frozen=True, tag="unpair"):
    id: str
    discard_walks: bool = False
    """Without it, a duck that still has walks for this laptop refuses."""


class Outcome(Struct, frozen=True, tag="outcome"):
    """The duck's answer to the errand with this id."""

    id: str
    ok: bool
    line: str


Request = JoinWifi | PairHeadset | UseBroker | Unpair
Errand = Request | Outcome
