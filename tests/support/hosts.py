"""Two machines on one wire, as network namespaces. A thread or a socket stays in the one where it was made."""

import ctypes
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.world import program

_NEW_NET, _OURS = 0x40000000, "/proc/thread-self/ns/net"
_LIBC = ctypes.CDLL(None)


@contextmanager
def _returning():
    with open(_OURS) as home:  # noqa: PTH123
        try:
            yield
        finally:
            _LIBC.setns(home.fileno(), _NEW_NET)


class Host:
    def __init__(self):
        with _returning():
            if _LIBC.unshare(_NEW_NET):
                pytest.skip("network namespaces cannot be made here: it takes root")
            self.namespace = os.open(_OURS, os.O_RDONLY)

    @contextmanager
    def inside(self):
        with _returning():
            assert _LIBC.setns(self.namespace, _NEW_NET) == 0
            yield

    def ip(self, *commands):
        with self.inside():
            subprocess.run([program("ip"), "-batch", "-"], input="\n".join(commands), text=True, check=True)


@contextmanager
def two_hosts():
    """Each has the interface `lan`, up and with no address."""
    if sys.platform != "linux":
        pytest.skip("network namespaces are Linux's")
    with ExitStack() as stack:
        hosts = Host(), Host()
        for host in hosts:
            stack.callback(os.close, host.namespace)
        hosts[0].ip(f"link add lan type veth peer name lan netns /proc/{os.getpid()}/fd/{hosts[1].namespace}")
        for host in hosts:
            host.ip("link set lo up", "link set lan up")
        yield hosts
