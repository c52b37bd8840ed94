"""The process that pairs with a laptop, joins a network or pairs a headset, and then ends."""

import time
from multiprocessing.connection import Connection

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import Keys
from duckwalk.pairing.channel import Gone
from duckwalk.pairing.code import spoken
from duckwalk.pairing.errands import JoinWifi, Outcome, PairHeadset
from duckwalk.pairing.exchange import NotAccepted, pair_with_laptop
from duckwalk.pairing.network import Network
from duckwalk.pairing.session import Garbled, OtherVersion, WrongCode
from duckwalk.settings.wording import Wording
from duckwalk_appliance.child import pipe_to_parent
from duckwalk_appliance.pairing.notes import Admit, CodeMatched, Job, Pair, Prompt
from duckwalk_appliance.speaking.pronunciation import load_lines
from duckwalk_firmware.bluetooth.headset import NotPaired, pair_headset
from duckwalk_firmware.bluetooth.pairing import offer_pairing
from duckwalk_firmware.wifi.joining import join
from duckwalk_firmware.wifi.profile import NotJoined

_OFFER_S = 180
_FAILURES: dict[type[Exception], str] = {
    Gone: "lost",
    Garbled: "garbled",
    OtherVersion: "other_version",
    WrongCode: "wrong_code",
    NotAccepted: "not_accepted",
}


class _Pairing:
    """The duck's end of the exchange."""

    def __init__(self, pipe: Connection, lines: Wording) -> None:
        self._pipe, self._lines = pipe, lines
        self._has_given_code = False

    def run(self, known: tuple[Keys, ...]) -> Outcome:
        deadline = time.monotonic() + _OFFER_S
        try:
            with offer_pairing() as offer:
                while (left_s := deadline - time.monotonic()) > 0:
                    try:
                        return pair_with_laptop(offer.accept(left_s), known, self)
                    except tuple(_FAILURES) as failure:
                        # Until there is a code to guess, it was only something that came by.
                        if self._has_given_code or isinstance(failure, OtherVersion):
                            return Outcome("", False, self._lines.line(f"pairing.{_FAILURES[type(failure)]}"))
        except DuckWalkError as error:
            return Outcome("", False, str(error))
        return Outcome("", False, self._lines.line("pairing.nobody_came"))

    def say_code(self, code: str) -> None:
        self._has_given_code = True
        self._pipe.send(Prompt(self._lines.line("pairing.code", **spoken(code))))

    def is_accepted(self, timeout_s: float) -> bool:
        self._pipe.send(CodeMatched())
        return self._pipe.poll(timeout_s) and bool(self._pipe.recv())

    def admit(self, keys: Keys, is_only: bool) -> None:
        self._pipe.send(Admit(keys, is_only))
        if refusal := self._pipe.recv():
            raise DuckWalkError(refusal)

    def settle(self, network: Network | None) -> Outcome:
        paired = self._lines.line("pairing.paired")
        if network is None:
            return Outcome("", True, paired)
        self._pipe.send(Prompt(self._lines.line("wifi.trying")))
        joined = _join(JoinWifi("", network), self._lines)
        return Outcome("", joined.ok, f"{paired} {joined.line}")


def _join(errand: JoinWifi, lines: Wording) -> Outcome:
    network = errand.network
    try:
        join(network)
    except NotJoined as failure:
        return Outcome(errand.id, False, lines.line(f"wifi.{failure.why}", name=network.name))
    return Outcome(errand.id, True, lines.line("wifi.saved" if network.later else "wifi.joined", name=network.name))


def _pair_headset(errand: PairHeadset, lines: Wording) -> Outcome:
    try:
        return Outcome(errand.id, True, lines.line("headset.paired", name=pair_headset(errand.name)))
    except NotPaired as failure:
        return Outcome(errand.id, False, lines.line(f"headset.{failure.why}", name=", ".join(failure.names)))


def _do(job: Job, pipe: Connection, lines: Wording) -> Outcome:
    match job:
        case Pair(known):
            return _Pairing(pipe, lines).run(known)
        case JoinWifi():
            return _join(job, lines)
        case PairHeadset():
            return _pair_headset(job, lines)


if __name__ == "__main__":
    with pipe_to_parent() as duck:
        given, config_folder = duck.recv()
        duck.send(_do(given, duck, load_lines(config_folder)))
