"""What a laptop tells its duck about the way to its broker."""

from msgspec import Struct


class BrokerAccess(Struct, frozen=True):
    url: str = ""
    """Empty for the laptop's own broker."""
    username: str = ""
    password: str = ""

    def __repr__(self) -> str:
        return f"BrokerAccess(url={self.url!r})"
