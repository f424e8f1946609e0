"""The address guard: a URL from a search result may lead only to the public internet."""

import ipaddress
import socket

from aiohttp.abc import AbstractResolver, ResolveResult

from ..errors import SourceError
from ..support.concurrency import in_thread

# IPv6 forms that carry an IPv4 address in their last 32 bits: mapped, NAT64 and compatible.
_CARRIERS = [ipaddress.ip_network(prefix) for prefix in ("::ffff:0:0/96", "64:ff9b::/96", "::/96")]


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        if ip.is_site_local:
            return False
        carried = any(ip in prefix for prefix in _CARRIERS)
        ip = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if carried else ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast


def lookup(host: str, port: int) -> list[str]:
    return [str(row[4][0]) for row in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def _refusal(host: str) -> SourceError:
    return SourceError(f"{host} is not a public address", permanent=True)


def check_literal(host: str) -> None:
    """Refuse a private address that is written as a number, which no resolver gets to see."""
    try:
        address = host if ":" in host else socket.inet_ntoa(socket.inet_aton(host))  # also 0x7f.1 and 2130706433
        public = is_public(address)
    except (OSError, ValueError):
        return
    if not public:
        raise _refusal(host)


async def check_for_proxy(host: str, port: int) -> None:
    """A proxy makes the connection itself, so the name is checked beforehand, as far as it can be here."""
    try:
        await Resolver(public_only=True).resolve(host, port)
    except OSError:  # behind some proxies no outside name resolves
        if "." not in host or host.rstrip(".").endswith((".local", ".internal", ".localhost", ".lan")):
            raise _refusal(host) from None


class Resolver(AbstractResolver):
    """The connection goes to the very addresses checked here, so a name cannot change its answer in between."""

    def __init__(self, *, public_only: bool) -> None:
        self.public_only = public_only

    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_UNSPEC) -> list[ResolveResult]:
        addresses = await in_thread(lookup, host, port)
        if self.public_only and not all(map(is_public, addresses)):
            raise _refusal(host)
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in addresses
        ]

    async def close(self) -> None:
        pass
