"""What crosses the air, with no radio: the beacon, the proof, and chunks over connections that break anywhere."""

import random
import tracemalloc
from contextlib import suppress
from itertools import pairwise

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duckwalk.bluetooth import chunks
from duckwalk.bluetooth.beacon import is_ours, new_beacon
from duckwalk.bluetooth.channel import MAX_UNREAD, StreamChannel
from duckwalk.bluetooth.chunks import CHUNK_BYTES, WINDOW, Chunk, Receipt
from duckwalk.bluetooth.records import Garbled, Records, framed
from duckwalk.bluetooth.road import PING_S, SILENCE_S, SPARING_BYTES, BluetoothRoad, Visit
from duckwalk.bluetooth.tunnel import VERSION, NewerDuck, Tunnel
from duckwalk.link.envelope import MAX_BYTES
from duckwalk.link.keys import new_keys
from duckwalk.link.topics import OFFLINE, ONLINE, Topics
from duckwalk.pairing.channel import Gone
from duckwalk.pairing.roster import MAX_LAPTOPS
from duckwalk_firmware.bluetooth.door import SHUN_S, STAY_S, Door

KEYS, OTHER = new_keys(), new_keys()


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


class End:
    """Its own carrier, with a clock that is set by hand."""

    start = wake = stop = lambda _self: None

    def __init__(self, name, keys=KEYS):
        self.name, self.now, self.topics = name, 0.0, Topics(keys.duck, name)
        self.received, self.presence = [], []
        self.road = BluetoothRoad(keys, name, self, lambda: self.now)
        self.road.open(
            lambda topic, got: (self.received if topic == self.topics.incoming else self.presence).append(got)
        )

    def publish(self, payload):
        self.road.publish(self.topics.outgoing, payload)


class Wire:
    def __init__(self, laptop, duck):
        self.ends = laptop, duck
        self.visits = [Visit(end.name, [end.road], end.now) for end in self.ends]
        self.unread, self.carried = [b"", b""], b""

    def run(self, limit=10**9, meanwhile=lambda: None):
        """Until there is no more to say, or so many bytes have crossed."""
        while True:
            before = len(self.carried)
            meanwhile()
            for side, (end, visit) in enumerate(zip(self.ends, self.visits, strict=True)):
                said = visit.exchange(self.unread[side], end.now)[: limit - len(self.carried)]
                self.unread[side], self.unread[1 - side] = b"", self.unread[1 - side] + said
                self.carried += said
            if len(self.carried) == before:
                return self


@pytest.fixture
def ends():
    return End("laptop"), End("duck")


def test_a_beacon_is_known_to_each_of_its_laptops_and_shows_others_nothing_lasting():
    laptops = [new_keys() for _ in range(MAX_LAPTOPS)]
    for count in (1, MAX_LAPTOPS):
        beacons = [new_beacon(laptops[:count]) for _ in range(50)]
        assert all(is_ours(beacon, keys) for beacon in beacons for keys in laptops[:count])
        assert not any(is_ours(beacon, keys) for beacon in beacons for keys in (*laptops[count:], KEYS))
        assert {len(beacon) for beacon in beacons} == {24}
        assert all(len(set(place)) > 20 for place in zip(*beacons, strict=True))


@given(st.binary(max_size=40))
def test_no_other_advertisement_passes_for_our_beacon(data):
    assert not is_ours(data, KEYS)


@given(st.lists(st.binary(max_size=50), max_size=8), st.lists(st.integers(0, 400)))
def test_records_come_out_whole_however_the_stream_is_cut(records, cuts):
    stream, reader = b"".join(map(framed, records)), Records(50)
    pieces = [stream[start:end] for start, end in pairwise([0, *sorted(cuts), None])]
    assert [record for piece in pieces for record in reader.feed(piece)] == records


@pytest.mark.parametrize("stream", [b"\xff\xff", framed(b"x") * (MAX_UNREAD + 1)])
def test_a_pairing_channel_closes_on_an_oversized_message_or_a_flood(stream):
    channel = StreamChannel(lambda _: None)
    channel.feed(stream)
    with pytest.raises(Gone):
        channel.send(b"x")


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 1), st.integers(1, 12 * CHUNK_BYTES)), min_size=1, max_size=5),
    st.lists(st.tuples(st.integers(0, 15_000), st.sampled_from([None, None, 0, 1])), max_size=6),
)
def test_payloads_arrive_whole_whatever_is_cut_and_whoever_restarts(sizes, cuts):
    ends, arrived = [End("laptop"), End("duck")], set()
    payloads = {(side, noise(size, number)) for number, (side, size) in enumerate(sizes)}
    for limit, restarts in [*cuts, (10**6, None)]:
        for side, payload in sorted(payloads - arrived):
            ends[side].publish(payload)
        assert len(Wire(*ends).run(limit).carried) < 10**6
        arrived |= {(1 - side, payload) for side, end in enumerate(ends) for payload in end.received}
        if restarts is not None:
            ends[restarts] = End(ends[restarts].name)
    assert arrived == payloads


@pytest.mark.parametrize("gap_s", [1, 3600])
def test_a_cut_costs_only_the_chunks_in_the_air_and_repeats_cost_nothing(ends, gap_s):
    (laptop, duck), walk = ends, noise(100_000)
    duck.publish(walk)
    carried = len(Wire(*ends).run(60_000).carried)
    laptop.now = duck.now = gap_s
    duck.road.tick(gap_s)
    wire = Wire(*ends).run(meanwhile=lambda: duck.publish(walk))
    assert laptop.received == [walk]
    assert carried + len(wire.carried) < 1.08 * len(walk) + 2 * WINDOW * CHUNK_BYTES


def test_what_the_link_could_not_keep_comes_again(ends):
    (laptop, duck), wire, walk = ends, Wire(*ends), noise(5000)
    for duck.now in (0, chunks.ACK_S):
        duck.publish(walk)
        wire.run()
    assert laptop.received == [walk, walk]


def test_a_short_message_overtakes_a_long_one_and_a_stale_one_never_goes(ends):
    laptop, duck = ends
    laptop.publish(b"an old nudge")
    laptop.now = chunks.STALE_S
    laptop.publish(long := noise(50_000))
    laptop.publish(b"a nudge")
    laptop.road.publish(laptop.topics.score, b"0.5")
    Wire(*ends).run()
    assert duck.received == [b"a nudge", long]


def test_a_talking_duck_lets_go_of_a_long_message_and_still_takes_a_breadcrumb(ends):
    (laptop, duck), long, breadcrumb = ends, noise(SPARING_BYTES + 1), noise(SPARING_BYTES)
    laptop.publish(long)
    Wire(*ends).run(30_000)
    duck.road.spare(True)
    laptop.publish(breadcrumb)
    wire = Wire(*ends).run()
    assert duck.received == [breadcrumb]
    duck.road.spare(False)
    laptop.now = chunks.ACK_S
    laptop.publish(long)
    wire.run()
    assert duck.received == [breadcrumb, long]


def test_presence_lasts_while_they_speak_and_lapses_in_silence(ends):
    (laptop, duck), wire = ends, Wire(*ends)
    for seconds in range(0, 100, round(PING_S)):
        laptop.now = duck.now = seconds
        duck.road.tick(seconds)
        wire.run()
    assert (laptop.presence, duck.presence) == ([ONLINE], [ONLINE])
    duck.road.tick(duck.now + SILENCE_S)
    assert (duck.presence, wire.visits[1].is_silent(duck.now + SILENCE_S)) == ([ONLINE, OFFLINE], True)


def test_other_keys_a_replay_and_an_echo_prove_nothing():
    laptop, duck = Tunnel("laptop", [KEYS]), Tunnel("duck", [OTHER, KEYS])
    said, answered = b"", b""
    for _ in range(2):
        duck.feed(words := laptop.output())
        laptop.feed(answer := duck.output())
        said, answered = said + words, answered + answer
    assert (laptop.proven, duck.proven) == (KEYS, KEYS)
    for tunnel, recording in ((Tunnel("duck", [KEYS]), said), (Tunnel("laptop", [KEYS]), answered)):
        with pytest.raises(Garbled):
            tunnel.feed(recording)
    (mirrored := Tunnel("laptop", [KEYS])).feed(mirrored.output())
    with pytest.raises(Garbled):
        mirrored.feed(mirrored.output())
    stranger, duck = End("laptop", OTHER), End("duck")
    with pytest.raises(Garbled):
        Wire(stranger, duck).run()
    assert stranger.presence == duck.presence == []


def test_a_duck_tells_a_later_laptop_its_version_and_a_laptop_knows_a_later_duck():
    later = framed(bytes([VERSION + 1]) + noise(16))
    (duck := Tunnel("duck", [KEYS])).feed(later)
    assert Records(17).feed(duck.output())[0][0] == VERSION
    with pytest.raises(NewerDuck):
        Tunnel("laptop", [KEYS]).feed(later)


def test_whoever_outstayed_their_time_gets_none_for_a_while_and_trying_does_not_prolong_it():
    door = Door()
    for device in ("stranger", "laptop"):
        door.arrive(device, 0)
    door.welcome("laptop")
    assert door.overdue(STAY_S - 1) == []
    for now in (STAY_S, STAY_S + SHUN_S - 1):
        door.arrive("stranger", now)
        assert door.overdue(now) == ["stranger"]
        door.shun("stranger", now)
        door.leave("stranger")
        assert not door.admits("stranger", now)
    assert door.admits("stranger", STAY_S + SHUN_S)


@given(st.integers(0, 1000), st.booleans())
def test_a_byte_changed_or_lost_delivers_nothing(place, is_lost):
    laptop, duck = End("laptop"), End("duck")
    wire = Wire(laptop, duck).run()
    duck.publish(noise(1000))
    stream = wire.visits[1].exchange(b"", 0)
    with suppress(Garbled):
        wire.visits[0].exchange(stream[:place] + bytes([stream[place] ^ 1]) * (not is_lost) + stream[place + 1 :], 0)
    assert laptop.received == []


@given(
    st.sampled_from(["laptop", "duck"]),
    st.lists(st.binary() | st.binary(max_size=40).map(framed) | st.just(framed(b"\x01" * 17)), max_size=5),
)
def test_nothing_that_a_stranger_sends_gets_further_than_garbled(name, pieces):
    end = End(name)
    visit = Visit(name, [end.road], 0)
    with suppress(Garbled):
        for piece in pieces:
            visit.exchange(piece, 0)
    assert (end.presence, visit.is_silent(SILENCE_S)) == ([], True)


counts = st.integers(-1, 3000) | st.sampled_from([MAX_BYTES, MAX_BYTES + 1, 2**63])
frames = st.builds(Chunk, st.just(bytes(16)) | st.binary(), counts, counts | st.just(0), st.binary())
frames |= st.builds(Receipt, st.none() | counts)


@settings(max_examples=200)
@given(st.lists(frames.map(msgspec.msgpack.encode) | st.binary() | st.just(b"\x93\x01\x00" + b"\x91" * 2000)))
def test_no_frame_from_a_faulty_peer_gets_further_than_garbled(records):
    duck = End("duck")
    duck.publish(noise(3000))
    for record in records:
        duck.road.records(0)
        with suppress(Garbled):
            duck.road.hear(record, 0)
    assert duck.received == []


def test_memory_is_bounded_against_a_peer_that_finishes_nothing_and_reads_nothing():
    duck = End("duck")
    tracemalloc.start()
    for number in range(2000):
        duck.publish(noise(CHUNK_BYTES, number))
        duck.road.hear(record := msgspec.msgpack.encode(Chunk(number.to_bytes(16), MAX_BYTES, 0, bytes(1024))), 0)
        duck.road.records(0)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 200_000
    for _ in range(WINDOW):
        duck.road.hear(record, 0)
    with pytest.raises(Garbled):
        duck.road.hear(record, 0)
