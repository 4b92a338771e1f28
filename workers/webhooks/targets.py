"""Where a webhook may go. A caller's URL must not become a way into the network that the service runs in."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from workers.errors import BadOption

LONGEST_URL = 2000
NAT64 = ip_network("64:ff9b::/96")
GLOBAL_UNICAST = ip_network("2000::/3")


def check(text: str, allow: Iterable[str]) -> None:
    """At submission. A name that does not resolve now may later, and is checked then."""
    with suppress(OSError):
        addresses(parse(text), allow)


def parse(text: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text)
        url.raw_host.decode().encode("idna")
        if url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 65536 and len(text) <= LONGEST_URL:
            return url
    raise BadOption("bad_webhook_url", f"`webhook_url` must be an http or https URL of up to {LONGEST_URL} characters.")


def addresses(url: httpx.URL, allow: Iterable[str]) -> list[str]:
    """The host's addresses, all of them permitted. Connect to these: a second look-up could give others."""
    host = url.raw_host.decode()
    found = list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))
    if permitted := [address for address in found if host in allow or is_permitted(address, allow)]:
        return permitted
    advice = "To permit it, add it to WHITEOUT_WEBHOOK_ALLOW."
    raise BadOption("webhook_not_allowed", f"`webhook_url` leads to a private address. {advice}")


def is_permitted(text: str, allow: Iterable[str]) -> bool:
    address = _unwrapped(ip_address(text.partition("%")[0]))
    for entry in allow:
        with suppress(ValueError):  # it is a host's name
            if address in ip_network(entry, strict=False):
                return True
    return address.is_global and not address.is_multicast and (address.version == 4 or address in GLOBAL_UNICAST)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
