"""All that a duck needs to reach this laptop's broker, be it the embedded one or the user's."""

from duckwalk.errors import DuckWalkError
from duckwalk.link.access import MAX_ADDRESSES, MAX_CA_CHARACTERS, Address, BrokerAccess
from duckwalk.link.network.lan import lan_addresses
from duckwalk.link.network.trust import read_ca
from duckwalk.settings.folders import Folders
from duckwalk.settings.link_config import LinkConfig, broker_url, is_loopback
from duckwalk_agent.broker.certificate import server_tls


def access_for_duck(config: LinkConfig, folders: Folders) -> BrokerAccess:
    """It holds nothing of the keys, so it may be made before they are."""
    if not config.broker:
        return BrokerAccess(fingerprint=server_tls(folders.config)[1], addresses=_here(config, config.port))
    written = config.duck_broker or config.broker
    url = broker_url(written)
    addresses = _here(config, url.port) if is_loopback(url.host) else ()
    if is_loopback(url.host) and not addresses:
        raise DuckWalkError(
            f"A duck cannot reach your broker as {url.host}, and this laptop is on no network. "
            "Join one, or set `duck_broker` under [link] to the broker's name there."
        )
    if len(ca := read_ca(config.ca_file) if url.has_tls else "") > MAX_CA_CHARACTERS:
        raise DuckWalkError(
            f"{config.ca_file} holds too many certificates to send to a duck. "
            "Set `ca_file` under [link] to the broker's CA alone, or remove it to trust the system's."
        )
    login = (config.duck_username, config.duck_password) if config.duck_username else (config.username, config.password)
    return BrokerAccess(written, *login, ca=ca, addresses=addresses)


def _here(config: LinkConfig, port: int) -> tuple[Address, ...]:
    hosts = [config.pinned_address] if config.pinned_address else list(lan_addresses())
    return tuple((host, port) for host in hosts[:MAX_ADDRESSES])
