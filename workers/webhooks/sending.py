"""One try at a webhook, signed as Standard Webhooks specifies."""

import base64
import hmac
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import httpx

from layout.errors import BadOption
from layout.result import Problem
from workers.config.service_settings import secret_bytes
from workers.network import outbound
from workers.network.hangup import hang_up
from workers.network.retry_after import retry_after
from workers.problems import problem_of
from workers.webhooks import targets

GONE = 410
MAX_RETRY_AFTER = 3600  # seconds


@dataclass(frozen=True)
class DeliveryOutcome:
    status_code: int | None = None
    error: Problem | None = None
    is_final: bool = False  # no later try can do better
    retry_after: float = 0


def signed_headers(secrets: Sequence[str], message_id: str, body: bytes) -> dict[str, str]:
    """Returns a webhook's headers, with a signature for each secret. A receiver needs only one of them to match."""
    timestamp = str(int(time.time()))
    content = f"{message_id}.{timestamp}.".encode() + body
    signatures = [base64.b64encode(hmac.digest(secret_bytes(secret), content, "sha256")) for secret in secrets]
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{signature.decode()}" for signature in signatures),
        "content-type": "application/json",
        "user-agent": outbound.USER_AGENT,
    }


def send(
    url: str, headers: dict[str, str], body: bytes, allow: Iterable[str], seconds: float, stop: threading.Event
) -> DeliveryOutcome:
    """Posts a webhook once. `seconds` covers the whole exchange, however slowly the receiver drips its answer."""
    deadline = time.monotonic() + seconds
    try:
        target = targets.parse(url)
        addresses = targets.addresses(target, allow)
        with hang_up(deadline, stop) as watch:
            request = httpx.Request("POST", target, headers=headers, content=body, extensions=watch)
            with outbound.pinned(request, addresses, seconds) as response:
                return _outcome(response)
    except BadOption as error:
        return DeliveryOutcome(error=problem_of(error), is_final=True)
    except (httpx.HTTPError, OSError) as error:
        if time.monotonic() >= deadline:
            return DeliveryOutcome(
                error=Problem(code="timeout", detail=f"The receiver did not answer within {seconds:g} s.")
            )
        cause = str(error) or type(error).__name__
        return DeliveryOutcome(error=Problem(code="unreachable", detail=f"Cannot reach the receiver ({cause})."))


def _outcome(response: httpx.Response) -> DeliveryOutcome:
    """Returns what a response's status and headers mean. Its body is never read."""
    if response.is_success:
        return DeliveryOutcome(response.status_code)
    note = " Redirects are not followed: give the final URL." if response.is_redirect else ""
    error = Problem(code="rejected", detail=f"The receiver answered {response.status_code}.{note}")
    return DeliveryOutcome(
        response.status_code, error, response.status_code == GONE, retry_after(response, MAX_RETRY_AFTER)
    )
