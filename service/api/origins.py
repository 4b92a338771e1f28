"""The guard of a service that has no keys. Any web page open on this machine could otherwise call it."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from service.api.problems import problem_response

REFUSAL = "A service with no keys answers only its own address on this machine. Behind a proxy, set WHITEOUT_API_KEYS."


class OwnOriginOnly:
    """Middleware that refuses, on every route, a request whose `Host` or `Origin` is another site's."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_refused = scope["type"] == "http" and not _is_own(Headers(scope=scope))
        await (problem_response(403, "other_site", REFUSAL) if is_refused else self._app)(scope, receive, send)


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return ip_address(host or "").is_loopback
    return host == "localhost"


def _is_own(headers: Headers) -> bool:
    host = headers.get("host", "localhost")
    with suppress(ValueError):
        return (
            is_loopback(urlsplit(f"//{host}").hostname) and urlsplit(headers.get("origin", f"//{host}")).netloc == host
        )
    return False
