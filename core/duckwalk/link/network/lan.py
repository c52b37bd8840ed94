"""This machine's addresses on the local networks where a duck and a laptop may meet."""

from duckwalk.settings.link_config import is_loopback

_ELSEWHERE = ("br-", "cni", "docker", "lxc", "lxd", "podman", "tailscale", "tap", "tun", "utun", "vbox", "virbr")
_ELSEWHERE += ("vmnet", "wg", "zt")
"""Containers, virtual machines and VPNs. No duck is there, and their addresses are no business of the neighbours."""


def lan_addresses(pinned: str = "") -> dict[str, int]:
    """Each IPv4 address, with the index of its interface. With `pinned`, only that one, while the machine has it."""
    import ifaddr

    if pinned and is_loopback(pinned):
        return {pinned: 0}
    return {
        ip.ip: adapter.index or 0
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str)
        and (ip.ip == pinned if pinned else not is_loopback(ip.ip) and not adapter.name.startswith(_ELSEWHERE))
    }
