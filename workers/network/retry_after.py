"""Reading the `Retry-After` header."""

import httpx
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry


def retry_after(response: httpx.Response, max_seconds: float) -> float:
    """Returns the seconds that a response asks us to wait, as a number or a date, or 0 if it has no valid header."""
    try:
        return min(Retry().parse_retry_after(response.headers.get("retry-after", "")), max_seconds)
    except (InvalidHeader, ValueError):  # the latter is for a number of thousands of digits
        return 0
