"""What a paired duck advertises: a random salt, and a tag of it for each laptop. To anyone else it is all random."""

import hashlib
import hmac
import secrets
from collections.abc import Sequence

from duckwalk.link.keys import Keys

RENEW_S = 15 * 60
"""As often as Linux changes a private address."""
_SALT_BYTES, _TAG_BYTES, _TAGS = 4, 5, 4
_BYTES = _SALT_BYTES + _TAGS * _TAG_BYTES
"""All that an advertisement has room for. Another duck's passes for ours once in 2**38."""


def new_beacon(laptops: Sequence[Keys]) -> bytes:
    """Spare places are filled, so it does not tell how many laptops there are."""
    salt = secrets.token_bytes(_SALT_BYTES)
    return b"".join([salt, *(_tag(keys, salt) for keys in laptops), secrets.token_bytes(_BYTES)])[:_BYTES]


def is_ours(beacon: bytes, keys: Keys) -> bool:
    tag = _tag(keys, beacon[:_SALT_BYTES])
    places = range(_SALT_BYTES, _BYTES, _TAG_BYTES)
    return len(beacon) == _BYTES and any(hmac.compare_digest(beacon[at : at + _TAG_BYTES], tag) for at in places)


def _tag(keys: Keys, salt: bytes) -> bytes:
    return hashlib.blake2b(salt, key=keys.derived("bluetooth beacon")).digest()[:_TAG_BYTES]
