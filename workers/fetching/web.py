"""Fetching a file over HTTP."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from email.headerregistry import HeaderRegistry

import httpx

from workers.fetching import guard
from workers.fetching.address import WebAddress, base_name
from workers.fetching.transfer import SILENT_SECONDS, FetchFailed, Transfer, refusal, unreachable
from workers.network import outbound
from workers.network.hangup import hang_up
from workers.network.retry_after import retry_after

MAX_REDIRECTS = 10
MAX_RETRY_AFTER = 120  # seconds
MAX_DISPOSITION_LENGTH = 4000
HEADERS = {"user-agent": outbound.USER_AGENT, "accept": "*/*", "accept-encoding": "identity"}

Send = Callable[[httpx.Request, float], AbstractContextManager[httpx.Response]]


def guarded(allow: Iterable[str]) -> Send:
    return lambda request, seconds: outbound.pinned(request, guard.addresses(request.url, allow), seconds)


@contextmanager
def unguarded(request: httpx.Request, seconds: float) -> Iterator[httpx.Response]:
    """Sends a request as the user's own programs would, through any proxy that the environment names."""
    request.extensions = {**request.extensions, "timeout": httpx.Timeout(seconds).as_dict()}
    with httpx.Client() as client, closing(client.send(request, stream=True)) as response:
        yield response


def fetch(address: WebAddress, transfer: Transfer, send: Send) -> str:
    """Saves the file and returns its name."""
    try:
        return _follow(address.url, transfer, send) or address.name
    except (httpx.HTTPError, OSError) as error:
        transfer.check_time()
        raise unreachable(_cause(error)) from None


def _follow(url: httpx.URL, transfer: Transfer, send: Send) -> str:
    with hang_up(transfer.deadline, transfer.stop) as watch:
        for _ in range(MAX_REDIRECTS + 1):
            transfer.check_time()
            request = httpx.Request("GET", url, headers=HEADERS, extensions=watch)
            with send(request, min(SILENT_SECONDS, transfer.seconds)) as response:
                if not response.has_redirect_location:
                    _save(response, transfer)
                    return stated_name(response.headers.get("content-disposition", ""))
                url = _next(url, response.headers["location"])
    raise FetchFailed("fetch_rejected", f"The file's server redirected more than {MAX_REDIRECTS} times.")


def _next(url: httpx.URL, location: str) -> httpx.URL:
    """Returns a redirect's target. A login goes along only where the location names no host."""
    with suppress(httpx.InvalidURL, ValueError):
        if target := outbound.http_url(str(url.join(location))):
            return target
    raise FetchFailed("fetch_rejected", "The file's server redirected to what is no http or https URL.")


def _save(response: httpx.Response, transfer: Transfer) -> None:
    if response.status_code not in (200, 203):  # a 206 is only a part of it
        raise refusal(response.status_code, retry_after(response, MAX_RETRY_AFTER))
    if (length := response.headers.get("content-length", "")).isdecimal():
        transfer.check_size(int(length))
    transfer.save(response.iter_raw(), response.headers.get("content-encoding", ""))


def stated_name(disposition: str) -> str:
    """Returns the file name in a Content-Disposition. `filename*` is the true name, and `filename` an ASCII one."""
    parts = disposition[:MAX_DISPOSITION_LENGTH].split(";")
    starred = [part for part in parts if part.strip().lower().startswith("filename*")]
    with suppress(ValueError, LookupError):
        header = HeaderRegistry()("content-disposition", ";".join(["attachment", *(starred or parts)]))
        return base_name(getattr(header, "params", {}).get("filename", ""))
    return ""


def _cause(error: Exception) -> str:
    """Returns why a fetch failed. A complaint about the protocol is not passed on, since it may quote the request."""
    if isinstance(error, httpx.TimeoutException):
        return "its server fell silent"
    if isinstance(error, httpx.NetworkError | OSError):
        return str(error) or "the connection broke"
    return "the answer was cut off, or is not HTTP"
