"""What a paired laptop can ask its duck to do about its own set-up. They travel sealed, like any message."""

from typing import Annotated

from msgspec import Meta, Struct

from duckwalk.link.access import BrokerAccess
from duckwalk.pairing.network import Network

PATIENCE_S = 150
"""For an outcome. The slowest errand waits for NetworkManager, a scan, and then for the network to answer."""
MAX_NAME_CHARACTERS = 248
"""Of a Bluetooth device."""
_Id = Annotated[str, Meta(max_length=64)]
"""It comes back in the outcome, which must fit in an envelope or it would hold up every later one."""


class JoinWifi(Struct, frozen=True, tag="join_wifi"):
    id: _Id
    network: Network


class PairHeadset(Struct, frozen=True, tag="pair_headset"):
    id: _Id
    name: Annotated[str, Meta(max_length=MAX_NAME_CHARACTERS)] = ""
    """Any part of its name, for when several are waiting to pair."""


class UseBroker(Struct, frozen=True, tag="use_broker"):
    id: _Id
    broker: BrokerAccess


class Unpair(Struct, frozen=True, tag="unpair"):
    id: _Id
    discard_walks: bool = False
    """Without it, a duck that still has walks for this laptop refuses."""


class Outcome(Struct, frozen=True, tag="outcome"):
    """The duck's answer to the errand with this id."""

    id: str
    ok: bool
    line: str


Request = JoinWifi | PairHeadset | UseBroker | Unpair
Errand = Request | Outcome
