"""Both ends of the exchange, with something in between that may drop, change or repeat what passes."""

import queue
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import json
from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.link.access import BrokerAccess
from duckwalk.link.keys import new_keys
from duckwalk.pairing import session
from duckwalk.pairing.channel import Gone
from duckwalk.pairing.code import new_code, read_code, spoken
from duckwalk.pairing.errands import Outcome
from duckwalk.pairing.exchange import NotAccepted, Proposal, pair_with_duck, pair_with_laptop
from duckwalk.pairing.network import Network
from duckwalk.pairing.roster import MAX_LAPTOPS, admitted
from duckwalk.pairing.session import Garbled, OtherVersion, Session, WrongCode

BROKER = BrokerAccess("mqtt://broker", "duck", "broker password")
NETWORK = Network("Café", "wifi password")
MESSAGES = 11
ADMISSION = 8


class End:
    """One end of a channel. Like a radio's, it hears at once when the other end leaves."""

    def __init__(self, send=lambda _message: None, waiting=()):
        self.inbox, self.send = queue.SimpleQueue(), send
        for message in waiting:
            self.inbox.put(message)

    def receive(self, _timeout_s):
        if (message := self.inbox.get(timeout=30)) is None:
            raise Gone
        return message


class Duck:
    def __init__(self, accepts=True):
        self.keys, self.codes, self.accepts = (new_keys(),), queue.SimpleQueue(), accepts
        self.network, self.was_asked = None, False

    def say_code(self, code):
        self.codes.put(code)

    def is_accepted(self, _timeout_s):
        self.was_asked = True
        return self.accepts

    def admit(self, keys, is_only):
        self.keys = admitted(self.keys, keys, is_only)

    def settle(self, network):
        self.network = network
        return Outcome("", True, "joined")


class Laptop:
    def __init__(self):
        self.keys = new_keys()

    def save(self, keys):
        self.keys = keys

    def pair(self, duck, typed=lambda code: code, meddle=lambda _number, message: message, is_only=False):
        """What came of it at each end, and all that was sent. `meddle` gives None to cut the connection."""
        sent, ends = [], {}

        def send(to, message):
            passed = meddle(len(sent), message)
            sent.append(message)
            for end in ends.values() if passed is None else [ends[to]]:
                end.inbox.put(passed)

        def run(other, work, *arguments):
            try:
                return work(*arguments)
            except (DuckWalkError, Gone) as error:
                return error
            finally:
                ends[other].inbox.put(None)

        ends |= {"laptop": End(lambda said: send("duck", said)), "duck": End(lambda said: send("laptop", said))}
        proposal, ask = Proposal(self.keys, BROKER, NETWORK, is_only), lambda: typed(duck.codes.get(timeout=30))
        with ThreadPoolExecutor() as pool:
            ducks = pool.submit(run, "laptop", pair_with_laptop, ends["duck"], duck.keys, duck)
            ours = run("duck", pair_with_duck, ends["laptop"], proposal, ask, lambda: None, self.save)
        return ours, ducks.result(), sent

    def shares_keys_with(self, duck):
        return self.keys.secret in [keys.secret for keys in duck.keys if keys.duck == self.keys.duck]


def test_both_ends_get_one_new_secret_and_a_listener_learns_nothing():
    laptop, duck, codes = Laptop(), Duck(), []
    before = laptop.keys
    outcome, _, sent = laptop.pair(duck, lambda code: codes.append(code) or code)
    assert (outcome.line, len(sent), duck.network) == ("joined", MESSAGES, NETWORK)
    assert [(keys.duck, keys.secret, keys.broker) for keys in duck.keys] == [(before.duck, laptop.keys.secret, BROKER)]
    assert laptop.keys.is_paired
    assert laptop.keys.secret != before.secret
    for secret in (codes[0].encode(), b"password", before.duck.encode(), laptop.keys.secret):
        assert secret not in b"".join(sent)


def test_a_wrong_code_ends_the_one_try_before_a_press_is_asked_for():
    laptop, duck = Laptop(), Duck()
    ours, theirs, _ = laptop.pair(duck, lambda code: f"{(int(code) + 1) % 10**6:06}")
    assert (type(ours), type(theirs), duck.was_asked) == (WrongCode, WrongCode, False)
    assert not any(keys.is_paired for keys in (laptop.keys, *duck.keys))


def test_the_right_code_is_not_enough_without_the_press():
    laptop, duck = Laptop(), Duck(accepts=False)
    assert [type(result) for result in laptop.pair(duck)[:2]] == [NotAccepted] * 2
    assert not any(keys.is_paired for keys in (laptop.keys, *duck.keys))


def test_a_relay_in_the_middle_that_makes_its_own_exchanges_is_noticed_at_both_ends():
    def relay(number, message):
        """It answers with shares of its own, from a guess, and passes all else on."""
        if number not in (2, 3):
            return message
        side = session.SPAKE2_A if number == 2 else session.SPAKE2_B
        return json.encode(session._Share(side(b"guess", idA=b"laptop", idB=b"duck").start()))

    assert [type(result) for result in Laptop().pair(Duck(), meddle=relay)[:2]] == [WrongCode] * 2


def test_a_recording_of_a_good_pairing_gets_nowhere_even_with_the_same_code(monkeypatch):
    monkeypatch.setattr("duckwalk.pairing.exchange.new_code", lambda: "123456")
    *_, sent = Laptop().pair(Duck())
    with pytest.raises(WrongCode):
        pair_with_laptop(End(waiting=sent[0:6:2]), (), Duck())


@pytest.mark.parametrize("harm", ["cut", "changed", "reflected"])
@pytest.mark.parametrize("at", range(MESSAGES))
def test_whatever_happens_to_one_message_an_old_pairing_holds_and_the_laptop_is_never_paired_alone(at, harm):
    earlier = [b"{}"]

    def meddle(number, message):
        earlier.append(message)
        changed = message.replace(b":", b": ", 1) if message.startswith(b'{"type') else message[:-1] + b"xx"
        return message if number != at else {"cut": None, "changed": changed, "reflected": earlier[-2]}[harm]

    laptop, duck = Laptop(), Duck()
    was_paired = harm == "cut"
    if was_paired:
        duck.admit(keys := replace(laptop.keys, is_paired=True), False)
        laptop.save(keys)
    outcome, *_ = laptop.pair(duck, meddle=meddle)
    assert laptop.keys.is_paired == laptop.shares_keys_with(duck)
    assert isinstance(outcome, Exception) == (at <= ADMISSION) or (at, harm) == (1, "reflected")
    assert laptop.keys.is_paired or not was_paired


def test_a_fifth_laptop_is_refused_unless_it_is_to_be_the_only_one():
    duck, fifth = Duck(), Laptop()
    for _ in range(MAX_LAPTOPS):
        duck.admit(replace(new_keys(), is_paired=True), False)
    assert "already has 4 laptops" in str(fifth.pair(duck)[0])
    assert (fifth.keys.is_paired, len(duck.keys)) == (False, MAX_LAPTOPS)
    fifth.pair(duck, is_only=True)
    assert (fifth.shares_keys_with(duck), len(duck.keys)) == (True, 1)


@pytest.mark.parametrize("length", [1, 24, 39, 40])
def test_a_sealed_message_that_is_cut_short_is_garbled(length):
    outcome, *_ = Laptop().pair(Duck(), meddle=lambda number, message: message[:length] if number == 6 else message)
    assert type(outcome) is Garbled


def test_another_version_is_named_as_such():
    with pytest.raises(OtherVersion):
        Session(End(waiting=[b'{"type": "hello", "version": 2, "more": 1}']), "duck").greet()


@given(st.binary(max_size=80) | st.sampled_from([b"[" * 30_000, b" " * 40_000, b'{"type": "hello"}', b'"\xff"']))
def test_garbage_is_refused(garbage):
    with pytest.raises(Garbled):
        Session(End(waiting=[garbage]), "duck").greet()


@pytest.mark.parametrize(
    "element", [b"A\1" + bytes(31), b"A" + bytes(32), b"A" + b"\xff" * 32, b"A\2" + bytes(31), b"B" * 33]
)
def test_a_share_that_is_not_in_the_group_is_refused(element):
    with pytest.raises(Garbled):
        Session(End(waiting=[json.encode(session._Share(element))]), "duck").agree("123456")


@pytest.mark.parametrize(
    "typed", ["402917", " 402 917\r\n", "4-0-2, 9.1.7", "Four oh two, nine ONE seven", "４０２９１７", "4O2917"]
)
def test_a_code_is_read_however_it_is_typed(typed):
    assert read_code(typed) == "402917"


@pytest.mark.parametrize("typed", ["", "40291", "4029177", "40291x", "٤٠٢٩١٧"])
def test_what_is_no_code_is_refused_before_it_costs_the_try(typed):
    with pytest.raises(DuckWalkError, match="6 digits"):
        read_code(typed)


def test_the_spoken_code_reads_back():
    assert read_code(" and then ".join(spoken(code := new_code()).values())) == code
