"""Requests to a caller's URL, which must not become a way into the network that the service runs in."""

import base64
import socket
import ssl
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from layout.version import __version__
from workers.network.hangup import FRESH_CONNECTIONS

NAT64 = ip_network("64:ff9b::/96")
GLOBAL_UNICAST = ip_network("2000::/3")
USER_AGENT = f"Whiteout/{__version__}"


def http_url(text: str) -> httpx.URL | None:
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text)
        url.raw_host.decode().encode("idna")
        if url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 65536:
            return url
    return None


def permitted_addresses(url: httpx.URL, allow: Iterable[str]) -> list[str]:
    """Returns the host's IP addresses that are allowed. Raises `OSError` if the name does not resolve.

    Connect to these, since a second look-up could give others.
    """
    host = url.raw_host.decode()
    found = dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    return [address for address in found if host in allow or is_permitted(address, allow)]


def is_permitted(text: str, allow: Iterable[str]) -> bool:
    address = _unwrapped(ip_address(text.partition("%")[0]))
    for entry in allow:
        with suppress(ValueError):  # it is a name
            if address in ip_network(entry, strict=False):
                return True
    return address.is_global and not address.is_multicast and (address.version == 4 or address in GLOBAL_UNICAST)


@contextmanager
def pinned(request: httpx.Request, addresses: Sequence[str], seconds: float) -> Iterator[httpx.Response]:
    """Yields the unread response of the first address that connects. A bare transport logs no URL, and has no proxy."""
    timeout = httpx.Timeout(seconds, connect=seconds / len(addresses))
    with httpx.HTTPTransport(verify=_authorities(), limits=FRESH_CONNECTIONS) as transport:
        for address in addresses[:-1]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                response = transport.handle_request(_aimed(request, address, timeout))
                break
        else:
            response = transport.handle_request(_aimed(request, addresses[-1], timeout))
        with closing(response):
            yield response


def _aimed(request: httpx.Request, address: str, timeout: httpx.Timeout) -> httpx.Request:
    """Returns the request, directed to the address that was checked, under the URL's own name."""
    url, headers = request.url, request.headers.copy()
    if url.userinfo:
        headers["authorization"] = "Basic " + base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    extensions = {**request.extensions, "sni_hostname": url.raw_host.decode(), "timeout": timeout.as_dict()}
    return httpx.Request(
        request.method, url.copy_with(host=address), headers=headers, content=request.content, extensions=extensions
    )


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Returns the IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


@cache
def _authorities() -> ssl.SSLContext:
    return httpx.create_ssl_context()
