"""A pairing, from both ends. It does no I/O of its own: the channel, the person and the disk are passed in.

    laptop                                duck
    hello            <->  hello           speaks the code
    share, proof     <->  share, proof    waits for a press
                     <-   consent
    invitation        ->                  saves its keys
    saves its keys   <-   admission
    settings          ->                  joins the Wi-Fi
                     <-   outcome

Any message may be the last to arrive. So the laptop saves only once the duck has, and two ends that already share a
secret go on using it: at worst the duck has a new entry that nobody uses, which the next try replaces.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from msgspec import Struct

from duckwalk.errors import DuckWalkError
from duckwalk.link.access import BrokerAccess
from duckwalk.link.keys import Keys, Name
from duckwalk.pairing.channel import Channel, Gone
from duckwalk.pairing.code import new_code
from duckwalk.pairing.errands import PATIENCE_S, Outcome
from duckwalk.pairing.network import Network
from duckwalk.pairing.session import STEP_S, Garbled, Session

TYPING_S = 120
PRESSING_S = 60


class NotAccepted(DuckWalkError):
    def __init__(self) -> None:
        super().__init__("Nobody pressed the duck's button to accept. Press it five times, and try again.")


class _Consent(Struct, tag="consent"):
    is_given: bool


class _Invitation(Struct, tag="invitation"):
    duck: Name
    key_id: Name
    """Of the keys that the laptop has now."""
    broker: BrokerAccess
    is_only: bool


class _Admission(Struct, tag="admission"):
    refusal: str = ""
    keeps_secret: bool = False


class _Settings(Struct, tag="settings"):
    network: Network | None


@dataclass(frozen=True)
class Proposal:
    """What the laptop brings."""

    keys: Keys
    broker: BrokerAccess
    network: Network | None = None
    is_only: bool = False
    """The duck is to part from every other laptop."""


class DuckEnd(Protocol):
    def say_code(self, code: str) -> None: ...

    def is_accepted(self, timeout_s: float) -> bool: ...

    def admit(self, keys: Keys, is_only: bool) -> None:
        """Saves them, or raises DuckWalkError."""

    def settle(self, network: Network | None) -> Outcome: ...


def pair_with_duck(
    channel: Channel,
    proposal: Proposal,
    ask_code: Callable[[], str],
    ask_press: Callable[[], None],
    save: Callable[[Keys], None],
) -> Outcome | None:
    """If it returns, both ends are paired. None if the duck was lost before it told how the Wi-Fi went."""
    session, old = Session(channel, "laptop"), proposal.keys
    session.greet()
    session.agree(ask_code())
    ask_press()
    if not session.receive(_Consent, PRESSING_S + STEP_S).is_given:
        raise NotAccepted
    session.send(_Invitation(old.duck, old.key_id, proposal.broker, proposal.is_only))
    if (admission := session.receive(_Admission)).refusal:
        raise DuckWalkError(admission.refusal)
    save(_paired(session, old.duck, old if admission.keeps_secret else None))
    with suppress(Gone, Garbled):
        session.send(_Settings(proposal.network))
        return session.receive(Outcome, PATIENCE_S)
    return None


def pair_with_laptop(channel: Channel, known: Sequence[Keys], duck: DuckEnd) -> Outcome:
    """The code is made here, and dies with this call, whatever comes of it."""
    session, code = Session(channel, "duck"), new_code()
    session.greet()
    duck.say_code(code)
    session.agree(code, TYPING_S)
    session.send(consent := _Consent(duck.is_accepted(PRESSING_S)))
    if not consent.is_given:
        raise NotAccepted
    invitation = session.receive(_Invitation)
    old = next((keys for keys in known if (keys.duck, keys.key_id) == (invitation.duck, invitation.key_id)), None)
    try:
        duck.admit(_paired(session, invitation.duck, old, invitation.broker), invitation.is_only)
    except DuckWalkError as refusal:
        session.send(_Admission(str(refusal)))
        raise
    session.send(_Admission(keeps_secret=old is not None))
    outcome = duck.settle(session.receive(_Settings).network)
    with suppress(Gone):  # joining may have disturbed the radio, and the duck says the outcome aloud anyway
        session.send(outcome)
    return outcome


def _paired(session: Session, duck: str, old: Keys | None, broker: BrokerAccess | None = None) -> Keys:
    key_id, secret = (old.key_id, old.secret) if old else (session.key("key id")[:4].hex(), session.key("secret"))
    return Keys(duck, key_id, secret, is_paired=True, broker=broker)
