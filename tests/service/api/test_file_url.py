import hashlib
import json
import socket
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support.file_server import FileServer
from tests.support.programs import until
from tests.support.receipts import receipts
from tests.support.running import KEYS, Service, problem

PDF = receipts()


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    settings = {"mode": "native", "fetch_allow": "localhost", "upload_stall_seconds": 1, "log_level": "debug"}
    with closing(Service(tmp_path_factory.mktemp("service"), **settings).start()) as service:
        yield service
        assert "SECRET" not in service.log
        assert not [line for line in service.log_lines if line["level"] == "error"]
        assert not [path for path in service.folder.rglob("*.db*") if b"SECRET" in path.read_bytes()]


@pytest.fixture
def offer():
    with closing(FileServer()) as site:
        yield lambda *given: site.offer(*given).replace("127.0.0.1", "ann:SECRET@localhost") + "?sig=SECRET"


def test_a_job_is_fetched_through_a_passing_failure_and_its_address_forgotten(service, offer, receiver):
    url = offer("/get", (503, {}, b""), (200, {"Content-Disposition": "attachment; filename=a.pdf"}, PDF))
    fields, key = {"file_url": url, "webhook_url": receiver.url}, {"Idempotency-Key": "once"}
    first, again = (service.post("/v1/jobs", data=fields, headers=key).json() for _ in range(2))
    job = service.ended(first)
    assert (job["id"], job["state"]) == (again["id"], "done")
    assert job["file"] == {"name": "a.pdf", "sha256": hashlib.sha256(PDF).hexdigest(), "page_count": 1}
    assert "SECRET" not in json.dumps([first, job, service.result(job), receiver.wait_for(job).event])
    until(lambda: not list(service.folder.rglob(f"{job['id']}/address")))
    other = service.post("/v1/jobs", data=fields | {"file_url": url + "2"}, headers=key)
    assert problem(other) == (409, "idempotency_conflict")


def test_a_failed_fetch_says_why_and_a_retry_fetches_again(service, offer):
    job = service.post("/v1/jobs", data={"file_url": offer("/a.pdf", (403, {}, b""), b"<html>Log in", PDF)}).json()
    for code in ("fetch_rejected", "unsupported_type"):
        assert service.ended(job)["error"]["code"] == code
        assert service.post(f"/v1/jobs/{job['id']}/retry").status_code == 202
    assert service.ended(job)["state"] == "done"


def test_a_bad_address_is_refused_at_submission(service, offer):
    private = offer("/a.pdf", PDF).replace("localhost", "127.0.0.1")
    for url, code in {private: "fetch_not_allowed", "file:///a.pdf": "bad_file_url"}.items():
        assert problem(service.post("/v1/jobs", data={"file_url": url})) == (422, code)
    assert problem(service.upload(file_url=offer("/a.pdf", PDF))) == (422, "bad_option")


def test_submit_sends_addresses_beside_files_and_a_refused_one_stops_no_other(service, offer):
    Path("b.pdf").write_bytes(receipts(1))
    paths = [offer("/a.pdf", PDF), "b.pdf", offer("/gone.pdf", (404, {}, b""))]
    paths += [offer("/c.pdf", PDF).replace("localhost", "127.0.0.1")] * 2
    done = service.command("submit", *paths, "--url", service.url, "--api-key", KEYS["acme"], "-o", "out")
    names = {path.name: json.loads(path.read_bytes())["file"]["name"] for path in Path("out").iterdir()}
    assert (done.returncode, names) == (2, {"a.json": "a.pdf", "b.json": "b.pdf"})
    assert [said in done.stderr for said in ("answered 404", "private address", "SECRET")] == [True, True, False]


def upload(service, parts, length):
    line = socket.create_connection(("127.0.0.1", service.port), timeout=30)
    head = f"Authorization: Bearer {KEYS['acme']}\r\nContent-Type: multipart/form-data; boundary=b"
    line.sendall(f"POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\n{head}\r\nContent-Length: {length}\r\n\r\n".encode())
    for part in parts:
        line.sendall(part)
        time.sleep(0.1)
    return line


def test_a_stalled_upload_is_dropped_with_its_scratch_file_and_a_slow_one_is_not(service):
    def nameless():
        found = set()
        for descriptor in Path(f"/proc/{service.api.pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                found.add(descriptor.readlink().name)
        return {name for name in found if name.endswith("(deleted)")}

    start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n'
    before = nameless()
    with upload(service, [start, bytes(3_000_000)], 9_000_000) as line:
        spooled = until(lambda: nameless() - before)
        answer = line.makefile("rb").read()
    assert (answer[:12], b"upload_stalled" in answer, spooled & nameless()) == (b"HTTP/1.1 408", True, set())

    body = start + PDF + b"\r\n--b--\r\n"
    step = len(body) // 20
    with upload(service, [body[at : at + step] for at in range(0, len(body), step)], len(body)) as line:
        assert line.recv(12) == b"HTTP/1.1 202"
