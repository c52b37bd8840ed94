"""What the duck offers over the air. Each service is a stream of bytes, with a characteristic for each direction."""

PAIRING_SERVICE = "d0c40001-f044-4384-897e-15b867f86a78"
ROAD_SERVICE = "d0c40002-f044-4384-897e-15b867f86a78"
TO_DUCK = "d0c40003-f044-4384-897e-15b867f86a78"
"""Written with a response, since macOS may drop a write that has none."""
TO_LAPTOP = "d0c40004-f044-4384-897e-15b867f86a78"
"""Notified. BlueZ sends it to everyone who has subscribed."""

COMPANY = 0xFFFF
"""The advertisement is manufacturer data, under the number that belongs to no company. A service's UUID would not do:
BlueZ remembers those after they are withdrawn."""
READY_TO_PAIR = b"duckwalk pairs 1"
ANY_READY_TO_PAIR = b"duckwalk pairs "
"""A duck of another release is called too, so that each end can say which to upgrade."""

ATT_HEADER_BYTES = 3
_MAX_VALUE_BYTES = 512


def packets(stream: bytes, room: int) -> list[bytes]:
    """`room` is what one packet holds."""
    size = min(room, _MAX_VALUE_BYTES)
    return [stream[start : start + size] for start in range(0, len(stream), size)]
