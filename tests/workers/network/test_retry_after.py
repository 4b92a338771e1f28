"""The one reader of `Retry-After`."""

import time
from email.utils import formatdate

import httpx
import pytest

from workers.engines.server_errors import refusal
from workers.network.retry_after import retry_after


def busy(header):
    return httpx.Response(429, headers={} if header is None else {"Retry-After": header.encode()})


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("9" * 400, 60), ("Fri, 31 Dec 9999 23:59:59 GMT", 60), ("Sun, 06 Nov 1994 08:49:37 GMT", 0)],
    ids=["seconds", "too many seconds", "too late a date", "a past date"],
)
def test_the_wait_is_between_nothing_and_the_limit(header, seconds):
    assert retry_after(busy(header), 60) == seconds


@pytest.mark.parametrize(
    "header", [None, "", "soon", "-5", "1.5", "²", "9" * 5000, "Fri, 31 Dec 99999999999 23:59:59 GMT"], ids=range(8)
)
def test_an_invalid_header_asks_for_no_wait(header):
    assert retry_after(busy(header), 60) == 0


def test_a_model_server_may_name_a_date():
    error = refusal("http://localhost/v1", busy(formatdate(time.time() + 40, usegmt=True)))
    assert 30 < error.retry_after <= 40
