"""Who may come in, and what each may publish and read. Whatever is not here is denied."""

import hmac
from dataclasses import dataclass

from duckwalk.link.keys import Keys
from duckwalk.link.network.ways import device_login
from duckwalk.link.topics import End, Topics

_ENDS: tuple[End, ...] = ("duck", "laptop")


@dataclass(frozen=True)
class Rights:
    device: End
    writes: tuple[str, ...]
    reads: tuple[str, ...]

    def may_publish(self, topic: str) -> bool:
        return any(covers(allowed, topic) for allowed in self.writes)

    def may_subscribe(self, topics: str) -> bool:
        return any(covers(allowed, topics) for allowed in self.reads)


def rights_of(keys: Keys, username: str, password: bytes) -> Rights | None:
    for end in _ENDS:
        login, topics = device_login(keys, end), Topics(keys.duck, end)
        if username == login.username and hmac.compare_digest(password, login.password.encode()):
            if end == "laptop":
                return Rights(end, (topics.under("#"),), (topics.under("#"),))
            its_own = topics.under("duck/#")
            return Rights(end, (topics.outgoing, its_own), (topics.incoming, topics.under("laptop/#"), its_own))
    return None


def covers(wide: str, narrow: str) -> bool:
    """Whether the filter `wide` matches the topic `narrow`, or every topic that the filter `narrow` does."""
    wides, narrows = wide.split("/"), narrow.split("/")
    if wides[-1] == "#":
        wides.pop()
        narrows = narrows[: len(wides)]
    return len(wides) == len(narrows) and all(
        ours == theirs or (ours == "+" and theirs != "#") for ours, theirs in zip(wides, narrows, strict=True)
    )
