"""The laptop's name in mDNS, and the duck's one question about it.

The duck is a one-shot querier (RFC 6762, section 5.1): one datagram out, and answers straight back. zeroconf would not
fit in a Zero 2's memory, and is too slow to start afresh every few seconds. An answer is only a hint: TLS decides.
"""

import secrets
import socket
import struct
import time
from collections.abc import Iterator
from contextlib import suppress

from duckwalk.link.access import MAX_ADDRESSES, Address
from duckwalk.link.keys import Keys
from duckwalk.link.network.lan import lan_addresses

SERVICE = "_duckwalk._tcp.local."
_GROUP = "224.0.0.251", 5353
_LISTEN_S = 0.6
"""Wi-Fi holds a multicast back for up to three beacons, about 0.3 s."""
_MAX_DATAGRAM_BYTES = 1500
_A, _SRV, _INTERNET = 1, 33, 1
_POINTER = 0xC0
_HEADER, _QUESTION, _RECORD = struct.Struct("!2s5H"), struct.Struct("!HH"), struct.Struct("!HHIH")


def laptop_label(keys: Keys) -> str:
    """It means nothing to anyone without the keys, and changes with them."""
    return keys.derived("mdns name")[:8].hex()


def ask_for_laptop(keys: Keys, pinned: str) -> list[Address]:
    """Every answer is heard out, so a false one cannot hide the true one by coming first."""
    number = secrets.token_bytes(2)
    name = b"".join(bytes([len(label)]) + label.encode() for label in f"{laptop_label(keys)}.{SERVICE}".split("."))
    question = _HEADER.pack(number, 0, 1, 0, 0, 0) + name + _QUESTION.pack(_SRV, _INTERNET)
    found: dict[str, list[Address]] = {}
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as asker:
        if not (ours := _ask_from(pinned)):
            return []
        asker.bind((pinned, 0))
        asker.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_TTL, 255)
        for address in ours:
            with suppress(OSError):  # that interface is down
                asker.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton(address))
                asker.sendto(question, _GROUP)
        deadline = time.monotonic() + _LISTEN_S
        while len(found) < MAX_ADDRESSES and (left_s := deadline - time.monotonic()) > 0:
            asker.settimeout(left_s)
            answer, (sender, _) = asker.recvfrom(_MAX_DATAGRAM_BYTES)
            if answer.startswith(number):
                found[sender] = addresses_in(answer)
    return [address for addresses in found.values() for address in addresses]


def _ask_from(pinned: str) -> list[str]:
    try:
        return list(lan_addresses(pinned))
    except OSError:  # the duck's service may not list interfaces, so the default route chooses
        return [pinned or "0.0.0.0"]


def addresses_in(answer: bytes) -> list[Address]:
    """Its IPv4 addresses, each with its service's port."""
    hosts, port = [], 0
    with suppress(struct.error, IndexError):
        for kind, data in _records(answer):
            if kind == _A and len(data) == 4:
                hosts.append(socket.inet_ntoa(data))
            elif kind == _SRV:
                port = int.from_bytes(data[4:6])
    return [(host, port) for host in hosts[:MAX_ADDRESSES] if port]


def _records(answer: bytes) -> Iterator[tuple[int, bytes]]:
    _, _, questions, *counts = _HEADER.unpack_from(answer)
    at = _HEADER.size
    for _ in range(questions):
        at = _after_name(answer, at) + _QUESTION.size
    for _ in range(sum(counts)):
        kind, _, _, length = _RECORD.unpack_from(answer, at := _after_name(answer, at))
        at += _RECORD.size + length
        yield kind, answer[at - length : at]


def _after_name(answer: bytes, at: int) -> int:
    """Names are skipped and never read, so no pointer is followed."""
    while 0 < answer[at] < _POINTER:
        at += 1 + answer[at]
    return at + (2 if answer[at] else 1)
