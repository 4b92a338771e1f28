"""Calls to a running service, for `Client` and for `whiteout submit`. They wait out a restart."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import httpx

from layout.errors import BadOption, Conflict, NotFound, QueueFull, TooLarge, Unavailable, WhiteoutError

MAX_OUTAGE_SECONDS = 300  # for a service that has answered before
RETRY_SECONDS = 2
TIMEOUT = httpx.Timeout(600, connect=10)
ERRORS_BY_STATUS: dict[int, type[WhiteoutError]] = {
    404: NotFound, 409: Conflict, 412: Conflict, 413: TooLarge, 422: BadOption, 429: QueueFull,
}  # fmt: skip


class Connection:
    """An HTTP connection to a service, which raises the API's errors as `WhiteoutError`s."""

    def __init__(self, url: str, key: str | None) -> None:
        self.url = (url if "://" in url else f"http://{url}").rstrip("/").removesuffix("/v1")
        self.on_wait: Callable[[str], None] = lambda why: None
        self.key_advice = ""  # how a caller gives its key
        self._has_answered = False
        if key and not (key.isascii() and key.isprintable()):
            raise BadOption("bad_option", "The API key must be printable ASCII.")
        try:
            if httpx.URL(self.url).scheme not in ("http", "https") or not httpx.URL(self.url).host:
                raise httpx.InvalidURL(url)
        except (httpx.InvalidURL, ValueError):
            raise BadOption(
                "bad_option", "The URL must be the service's address, as in http://localhost:8000."
            ) from None
        headers = {"Authorization": f"Bearer {key.strip()}"} if key and key.strip() else {}
        self._http = httpx.Client(base_url=self.url, headers=headers, timeout=TIMEOUT)

    def close(self) -> None:
        self._http.close()

    def check(self) -> None:
        """Checks the address and the key before anything is sent."""
        try:
            self.call("GET", "/v1/jobs", params={"limit": 1}).json()["items"]
        except (ValueError, LookupError, TypeError):
            raise self._not_whiteout() from None

    def jobs(self, **filters: str) -> Iterator[dict[str, Any]]:
        """Yields the jobs that match the filters, newest first."""
        params = {**filters, "limit": "1000"}
        while True:
            page = self.call("GET", "/v1/jobs", params=params).json()
            yield from page["items"]
            if not page["next_cursor"]:
                return
            params["cursor"] = page["next_cursor"]

    def unready_parts(self) -> str:
        """Returns the parts of the service that are not ready, as text, if the service will say."""
        with suppress(httpx.HTTPError, ValueError, LookupError, TypeError):
            parts = self._http.get("/readyz").json()["parts"]
            return ", ".join(f"{part} ({code})" for part, code in parts.items() if code != "ok")
        return ""

    def call(self, method: str, path: str, **request: Any) -> httpx.Response:
        """Sends a request, and repeats it while the service is away, so it must be safe to repeat."""
        deadline, has_warned = time.monotonic() + MAX_OUTAGE_SECONDS, False
        while True:
            try:
                return self._call_once(method, path, request)
            except Unavailable as error:
                if not self._has_answered or time.monotonic() > deadline or error.code == "storage_full":
                    raise
                if not has_warned:
                    self.on_wait(f"{error} Trying again for {MAX_OUTAGE_SECONDS} s.")
                has_warned = True
                time.sleep(RETRY_SECONDS)

    def _call_once(self, method: str, path: str, request: dict[str, Any]) -> httpx.Response:
        try:
            response = self._http.request(method, path, **request)
        except httpx.TransportError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise Unavailable(
                "unreachable", f"Cannot reach the service at {self._url_without_login} ({cause})."
            ) from None
        if response.is_success:
            self._has_answered = True
            return response
        kind = (
            Unavailable if response.status_code in (408, 502, 503, 504) else ERRORS_BY_STATUS.get(response.status_code)
        )
        try:
            code, detail = response.json()["code"], response.json()["detail"]
        except (ValueError, LookupError, TypeError):  # from a proxy, or from something else altogether
            if kind not in (Unavailable, TooLarge, QueueFull):
                raise self._not_whiteout(f" It answered {response.status_code}.") from None
            code, detail = (
                "proxy",
                f"{self._url_without_login} answered {response.status_code} {response.reason_phrase}.",
            )
        raise (kind or WhiteoutError)(code, f"{detail} {self.key_advice}" if response.status_code == 401 else detail)

    @property
    def _url_without_login(self) -> str:
        return str(httpx.URL(self.url).copy_with(userinfo=b""))

    def _not_whiteout(self, more: str = "") -> WhiteoutError:
        return WhiteoutError(
            "not_whiteout", f"{self._url_without_login} is not a Whiteout service: check its URL.{more}"
        )
