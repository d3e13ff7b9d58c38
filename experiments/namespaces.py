"""Two hosts on one link, in network namespaces that are made for the purpose."""

import ctypes
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

LIBC = ctypes.CDLL(None, use_errno=True)
LINK = "link0"


@dataclass(frozen=True)
class Host:
    namespace: str
    address: str

    @contextmanager
    def inside(self) -> Iterator[None]:
        """The sockets and processes that this thread makes meanwhile belong to the host."""
        with (
            Path("/proc/thread-self/ns/net").open() as outside,
            Path(f"/run/netns/{self.namespace}").open() as own,
        ):
            enter(own.fileno())
            try:
                yield
            finally:
                enter(outside.fileno())

    def ip(self, *arguments: str) -> None:
        subprocess.run(["ip", "-n", self.namespace, *arguments], check=True)


def enter(descriptor: int) -> None:
    if LIBC.setns(descriptor, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot enter the namespace")


@contextmanager
def two_hosts() -> Iterator[tuple[Host, Host]]:
    """Needs root."""
    first, second = (Host(f"neuropulse-{os.getpid()}-{n}", f"192.0.2.{n}") for n in (1, 2))
    try:
        for host in (first, second):
            subprocess.run(["ip", "netns", "add", host.namespace], check=True)
        first.ip("link", "add", LINK, "type", "veth", "peer", LINK, "netns", second.namespace)
        for host in (first, second):
            host.ip("link", "set", LINK, "addrgenmode", "none")  # Keeps IPv6 quiet.
            host.ip("address", "add", f"{host.address}/24", "dev", LINK)
            host.ip("link", "set", LINK, "up")
            host.ip("link", "set", "lo", "up")
        yield first, second
    finally:
        for host in (first, second):
            subprocess.run(["ip", "netns", "delete", host.namespace], check=False)
