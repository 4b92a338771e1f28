"""One try at a webhook, signed as Standard Webhooks specifies."""

import base64
import hmac
import ssl
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import httpx

from layout.result import Problem
from workers.errors import BadOption, problem_of
from workers.hangup import FRESH_CONNECTIONS, hang_up
from workers.service_settings import secret_bytes
from workers.webhooks import targets

GONE = 410
LONGEST_WAIT = 3600  # seconds of a Retry-After that are honoured


@dataclass(frozen=True)
class Outcome:
    status_code: int | None = None
    error: Problem | None = None
    is_final: bool = False  # no later try can do better
    retry_after: float = 0


def signed(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    signature = hmac.digest(secret_bytes(secret), f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        "content-type": "application/json",
        "user-agent": f"Whiteout/{version('whiteout')}",
    }


def send(
    url: str, headers: dict[str, str], body: bytes, allow: Iterable[str], seconds: float, stop: threading.Event
) -> Outcome:
    """`seconds` covers the whole exchange, however slowly the receiver drips its answer."""
    deadline = time.monotonic() + seconds
    try:
        target = targets.parse(url)
        *others, last = targets.addresses(target, allow)
        with hang_up(deadline, stop) as watch:
            timeout = httpx.Timeout(seconds, connect=seconds / (len(others) + 1))
            for address in others:
                with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                    return _post(target, address, headers, body, timeout, watch)
            return _post(target, last, headers, body, timeout, watch)
    except BadOption as error:
        return Outcome(error=problem_of(error), is_final=True)
    except (httpx.HTTPError, OSError) as error:
        if time.monotonic() >= deadline:
            return Outcome(error=Problem(code="timeout", detail=f"The receiver did not answer within {seconds:g} s."))
        cause = str(error) or type(error).__name__
        return Outcome(error=Problem(code="unreachable", detail=f"Cannot reach the receiver ({cause})."))


def _post(
    url: httpx.URL, address: str, headers: dict[str, str], body: bytes, timeout: httpx.Timeout, watch: dict[str, Any]
) -> Outcome:
    """To the address that was checked, under the URL's own name. A bare transport follows no redirect or proxy."""
    headers = headers | {"host": url.netloc.decode()}
    if url.userinfo:
        headers["authorization"] = "Basic " + base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    extensions = watch | {"sni_hostname": url.raw_host.decode(), "timeout": timeout.as_dict()}
    request = httpx.Request("POST", url.copy_with(host=address), headers=headers, content=body, extensions=extensions)
    with httpx.HTTPTransport(verify=_authorities(), limits=FRESH_CONNECTIONS) as transport:
        response = transport.handle_request(request)  # its body is never read
    if response.is_success:
        return Outcome(response.status_code)
    note = " Redirects are not followed: give the final URL." if response.is_redirect else ""
    error = Problem(code="rejected", detail=f"The receiver answered {response.status_code}.{note}")
    wait = response.headers.get("retry-after", "")
    retry_after = min(float(wait), LONGEST_WAIT) if wait.isdecimal() else 0
    return Outcome(response.status_code, error, response.status_code == GONE, retry_after)


@cache
def _authorities() -> ssl.SSLContext:
    return httpx.create_ssl_context()
