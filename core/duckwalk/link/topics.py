"""The MQTT topics of one duck, as one end sees them."""

from dataclasses import dataclass
from typing import Literal

End = Literal["duck", "laptop"]
ONLINE = b"online"
OFFLINE = b"offline"


@dataclass(frozen=True)
class Topics:
    duck: str
    end: End

    @property
    def outgoing(self) -> str:
        return self.under(f"to-{self._peer}")

    @property
    def incoming(self) -> str:
        return self.under(f"to-{self.end}")

    @property
    def presence(self) -> str:
        return self.under(f"{self.end}/presence")

    @property
    def peer_presence(self) -> str:
        return self.under(f"{self._peer}/presence")

    @property
    def score(self) -> str:
        return self.under("score")

    @property
    def _peer(self) -> End:
        return "laptop" if self.end == "duck" else "duck"

    def under(self, name: str) -> str:
        return f"duckwalk/v1/{self.duck}/{name}"
