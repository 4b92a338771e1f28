"""When `whiteout serve` may run with no keys, and what it does with connections that send no whole request."""

import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from tests.support.programs import free_port
from tests.support.running import WHITEOUT, environment, problem


@pytest.mark.parametrize(
    ("settings", "env_file", "cause"),
    [
        ({"api_key": "secret"}, "", "WHITEOUT_API_KEY is for whiteout submit"),
        ({"api_keys": ""}, "", "WHITEOUT_API_KEYS is empty"),
        ({}, "WHITEOUT_API_KEYS=${UNSET}", "WHITEOUT_API_KEYS is empty"),
        ({"public_url": "https://docs.example"}, "", "WHITEOUT_PUBLIC_URL is set"),
    ],
)
def test_a_service_that_was_meant_to_have_keys_does_not_start_without(settings, env_file, cause):
    Path(".env").write_text(env_file)
    env = environment(data_dir="data", port=free_port(), **settings)
    done = subprocess.run([WHITEOUT, "serve"], env=env, capture_output=True, text=True, timeout=60)
    assert (done.returncode, cause in done.stderr, Path("data").exists()) == (2, True, False)


def test_with_no_keys_every_route_answers_this_machine_alone(start):
    service = start(api_keys=None)
    for path in ("/v1/jobs", "/metrics", "/readyz", "/healthz", "/about", "/", "/docs", "/openapi.json"):
        assert httpx.get(service.url + path, headers={"Origin": service.url}).is_success
        for headers in ({"Host": "evil.example"}, {"Origin": "https://evil.example"}, {"Origin": "null"}):
            assert problem(httpx.get(service.url + path, headers=headers)) == (403, "other_site")
    second = service.command("serve", "--port", free_port())
    assert (second.returncode, "Another service is using" in second.stderr) == (1, True)


def is_dropped(port, opening, drip=b""):
    """Returns whether the service hangs up on a client that sends this, and then at most a drip now and then."""
    deadline = time.monotonic() + 30
    with socket.create_connection(("127.0.0.1", port), timeout=0.2) as connection, suppress(ConnectionError):
        connection.sendall(opening)
        while time.monotonic() < deadline:
            connection.sendall(drip)
            with suppress(TimeoutError):
                if not connection.recv(65536):
                    return True
        return False
    return True


def test_a_connection_that_sends_no_whole_request_is_dropped(start, clerk):
    service, whole = start(upload_stall_seconds=1), b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
    assert is_dropped(service.port, b"")
    assert is_dropped(service.port, whole[:-2] + b"X-Slow: ", drip=b"a")
    assert is_dropped(service.port, whole, drip=b"G")
    clerk.seconds = 2
    try:
        assert service.upload(params={"wait": 60}).status_code == 200  # a slow answer is no stall
    finally:
        clerk.seconds = 0
