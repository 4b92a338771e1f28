"""The disk or the queue fills up in mid-work."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.drills import assert_whole, in_mid_page
from tests.support.programs import program, until
from tests.support.receipts import receipts
from tests.support.running import problem


def on_a_small_disk(start, tmp_path):
    """Returns a service, and the path of a file on its disk."""
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = [program("unshare"), "-rm", "sh", "-c", f'mount -t tmpfs -o size=16m small {disk} && exec "$@"', "-"]
    if subprocess.run([*mount, "true"], capture_output=True).returncode:
        pytest.skip("this user may not mount a small disk")
    service = start(prefix=mount, data_dir=disk)
    return service, Path(f"/proc/{service.api.pid}/root{disk}/filler")


def test_deleting_on_a_full_disk_frees_space(start, tmp_path):
    service, filler = on_a_small_disk(start, tmp_path)
    small, big = (service.ended(service.job(receipts() + bytes(size), mode="native")) for size in (0, 3 << 20))
    batch = service.ended(service.batch([("a.pdf", receipts() + bytes(3 << 20))], mode="native"))
    for path in (f"/v1/jobs/{small['id']}", f"/v1/batches/{batch['id']}", f"/v1/jobs/{big['id']}"):
        with pytest.raises(OSError, match="No space"), filler.open("ab", buffering=0) as file:
            file.writelines(bytes(4096) for _ in range(1 << 12))
        assert (service.delete(path).status_code, service.get(path).status_code) == (204, 404)
    assert service.ended(service.job(mode="native"))["state"] == "done"


def test_a_full_disk_refuses_clearly_and_loses_nothing(start, clerk, receiver, tmp_path):
    service, filler = on_a_small_disk(start, tmp_path)
    done = service.ended(service.job(receipts(2, 3), webhook_url=receiver.url))
    job = in_mid_page(service, clerk, receiver)
    assert problem(service.upload(receipts() + bytes(20 << 20))) == (503, "storage_full")

    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(os.urandom(16 << 20))
    clerk.held = set()
    assert problem(service.upload()) == (503, "storage_full")
    assert service.get("/readyz").json()["parts"]["storage"] == "storage_full"
    until(lambda: any("is full" in line["message"] for line in service.log_lines if "workers" in line["logger"]))
    assert_whole(service, receiver, done)
    filler.unlink()
    assert_whole(service, receiver, job)
    assert (len(service.jobs()), sorted(clerk.numbers())) == (2, [0, 1, 2, 3])


def test_a_full_queue_says_when_to_come_back_and_old_jobs_expire(start, clerk, receiver):
    service = start(max_queue=2, retention_days=1 / 86_400, webhook_max_kb=0.5, public_url="https://docs.example/w/")
    clerk.held = {0}
    key = {"Idempotency-Key": "first"}
    job, _ = service.job(headers=key, webhook_url=receiver.url), service.job()
    refused = service.upload()
    assert (problem(refused), refused.headers["Retry-After"].isdecimal()) == ((429, "queue_full"), True)
    assert service.job(headers=key, webhook_url=receiver.url)["id"] == job["id"]
    assert service.client("globex").post("/v1/jobs", files={"file": receipts(1)}).status_code == 202
    clerk.held = set()
    data = receiver.wait_for(job).event["data"]
    assert (data["tables"], data["tables_omitted"]) == ([], True)
    assert data["result_url"] == f"https://docs.example/w/v1/jobs/{job['id']}/result"
    until(lambda: not service.jobs() and not list((service.folder / "api/files/jobs").iterdir()))
