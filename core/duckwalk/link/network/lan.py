"""This machine's addresses on the local networks where a duck and a laptop may meet."""

import re

from duckwalk.settings.link_config import is_loopback

_ELSEWHERE = re.compile("br-|cni|docker|lx[cd]|podman|tailscale|tap|u?tun|vbox|virbr|vmnet|wg|zt")
"""Containers, virtual machines and VPNs. No duck is there, and their addresses are no business of the neighbours."""


def lan_addresses(pinned: str = "") -> dict[str, int]:
    """Each IPv4 address but loopback's, with the index of its interface. With `pinned`, that one at most."""
    import ifaddr

    return {
        ip.ip: adapter.index or 0
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str)
        and not is_loopback(ip.ip)
        and (ip.ip == pinned if pinned else not _ELSEWHERE.match(adapter.name))
    }
