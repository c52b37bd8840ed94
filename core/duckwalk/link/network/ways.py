"""One end's way to its broker, from its config and its keys: where, with what TLS, and as whom."""

import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from duckwalk.link.access import BrokerAccess
from duckwalk.link.keys import Keys
from duckwalk.link.network.dialling import Named, Places, Roaming
from duckwalk.link.network.mdns import ask_for_laptop
from duckwalk.link.network.trust import CheckedTls, PinnedTls, read_ca
from duckwalk.link.topics import End
from duckwalk.settings.link_config import LOOPBACK, LinkConfig, broker_url, is_loopback


class Login(NamedTuple):
    username: str
    password: str


def device_login(keys: Keys, end: End) -> Login:
    """For the embedded broker."""
    return Login(end, keys.derived(f"broker password of the {end}").hex())


@dataclass(frozen=True)
class Way:
    name: str
    """For a sentence: "the broker at …"."""
    places: Places
    logins: tuple[Login, ...] = field(repr=False)
    """Each is tried if the one before is refused."""
    login_remedy: str
    tls: Callable[[socket.socket], socket.socket] | None = None
    is_users_own: bool = False


def way_to_broker(config: LinkConfig, keys: Keys, end: End) -> Way:
    """It reads the files that the config names, and raises DuckWalkError for a bad one."""
    ours = device_login(keys, end)
    if (access := keys.broker) and access.url:
        remedy = "Correct `duck_username` and `duck_password` under [link] on the laptop, and run there: duckwalk pair"
        return _to_users_own(access, config, remedy)
    if access:
        is_here = bool(access.addresses) and all(is_loopback(host) for host, _ in access.addresses)
        ask = partial(ask_for_laptop, keys, config.pinned_address) if access.fingerprint and not is_here else list
        places = Roaming(access.addresses, ask)
        remedy = "The laptop has parted from this duck. Run there: duckwalk pair"
        return Way("the laptop's broker", places, (ours,), remedy, PinnedTls(access.fingerprint))
    if not config.broker:
        remedy = "It is another agent's, or has other keys. Stop it, or set another `port` under [link]."
        return Way(f"the agent's broker on port {config.port}", Roaming([(LOOPBACK, config.port)]), (ours,), remedy)
    url = broker_url(config.broker)
    access = BrokerAccess(config.broker, config.username, config.password, read_ca(config.ca_file * url.has_tls))
    # What a duck knows as a broker on loopback may be the agent's own.
    may_be_ours = end == "duck" and is_loopback(url.host) and not config.username
    return _to_users_own(access, config, "Check `username` and `password` under [link].", *[ours] * may_be_ours)


def _to_users_own(access: BrokerAccess, config: LinkConfig, remedy: str, *other_logins: Login) -> Way:
    host, port, has_tls = broker_url(access.url)
    return Way(
        f"the broker at {access.addresses[0][0] if access.addresses else host}, port {port}",
        Roaming(access.addresses) if access.addresses else Named(host, port),
        (Login(access.username, access.password), *other_logins),
        remedy,
        CheckedTls(host, access.ca, config.cert_file, config.key_file) if has_tls else None,
        is_users_own=True,
    )
