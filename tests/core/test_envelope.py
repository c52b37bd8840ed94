import json
from base64 import b64encode

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.errors import DuckWalkError
from duckwalk.link.envelope import Refused, seal, unseal
from duckwalk.link.keys import load_keys, new_keys
from duckwalk.messages import Ack, Breadcrumb, Brief, Claim, Nudge, Turn, Walk, WalkStarted

KEYS = new_keys()
CRUMB = Breadcrumb("é 🦆", "shop", "main", ("a.py",), "+x", "pytest", "boom")
BRIEF = Brief("Try first: X.", "X.", (Claim("plan", "X.", "I'll x"),), "model")


def sealed(body):
    return seal(msgspec.json.encode(body), KEYS, "there", "duck-1", 7)


@pytest.mark.parametrize(
    "message",
    [
        CRUMB,
        Nudge("why", 0.7),
        WalkStarted(),
        Ack("duck-1", 3),
        Walk("w", CRUMB, (Turn("a", "b?", "trace"),), BRIEF, 1.5),
    ],
)
def test_every_message_survives_the_trip(message):
    envelope, opened = unseal(sealed(message), KEYS, "there")
    assert (envelope.version, envelope.sender, envelope.key_id, envelope.sequence) == (1, "duck-1", KEYS.key_id, 7)
    assert opened == message


def test_a_field_from_a_later_release_is_ignored():
    assert unseal(sealed({"type": "nudge", "reason": "r", "score": 1, "colour": 2}), KEYS, "there")[1] == Nudge("r", 1)


@pytest.mark.parametrize(
    ("change", "topic", "reason"),
    [
        ({"sequence": 8}, "there", "forged"),
        ({"sender": "duck-2"}, "there", "forged"),
        ({"sealed": "AAAA"}, "there", "forged"),
        ({}, "back", "forged"),
        ({"key_id": "other"}, "there", "stranger"),
        ({"version": 2}, "there", "newer"),
        ({"version": 2, "sender": None, "sealed": []}, "there", "newer"),
        ({"version": 0}, "there", "garbage"),
        ({"sequence": 2**70}, "there", "garbage"),
    ],
)
def test_a_changed_envelope_is_refused(change, topic, reason):
    with pytest.raises(Refused, match=reason):
        unseal(json.dumps(json.loads(sealed(CRUMB)) | change).encode(), KEYS, topic)


def test_a_seal_of_any_short_length_is_a_forgery():
    for length in range(50):
        short = json.loads(sealed(CRUMB)) | {"sealed": b64encode(bytes(length)).decode()}
        with pytest.raises(Refused, match="forged"):
            unseal(json.dumps(short).encode(), KEYS, "there")


def test_an_acknowledgement_that_no_store_could_look_up_is_refused():
    with pytest.raises(Refused):
        unseal(sealed(Ack("duck-1", 2**63)), KEYS, "there")


@given(st.binary(min_size=1, max_size=20), st.integers(0, 400))
def test_damage_is_refused_or_harmless(noise, at):
    payload = sealed(CRUMB)
    try:
        opened = unseal(payload[:at] + noise + payload[at + 1 :], KEYS, "there")[1]
    except Refused:
        opened = None
    assert opened in (None, CRUMB)


def test_keys_are_made_once_for_their_owner_alone(home):
    assert load_keys(home) == load_keys(home)
    assert (home / "keys.json").stat().st_mode & 0o077 == 0
    (home / "keys.json").write_text("{")
    with pytest.raises(DuckWalkError, match=r"keys\.json is damaged"):
        load_keys(home)


def test_keys_from_a_later_release_are_left_alone_whatever_their_shape(home):
    (home / "keys.json").write_text(later := '{"version": 3, "keys": {"work": "wrapped"}}')
    with pytest.raises(DuckWalkError, match="newer DuckWalk"):
        load_keys(home)
    assert (home / "keys.json").read_text() == later
