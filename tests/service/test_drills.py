"""Things break in mid-work. Each drill ends with no job lost, one result for each, and every webhook delivered."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import psycopg
import pytest
import redis as redis_client

from tests.support.model_server import ModelServer, Raw
from tests.support.programs import free_port, program, until
from tests.support.receipts import FIRST, HEAVY, ROWS, receipts
from tests.support.running import at_scale, problem


def in_mid_page(service, clerk, receiver):
    """A job whose first page is stored, and whose second is with the model."""
    clerk.held = {1}
    job = service.job(receipts(0, 1), webhook_url=receiver.url)
    until(lambda: 1 in clerk.numbers() and service.now(job)["progress"]["pages_done"])
    return job


def assert_whole(service, receiver, job, pages=2):
    assert service.ended(job)["progress"] == {"pages_done": pages, "pages_total": pages}
    assert [table["rows"] for table in service.result(job)["tables"]] == [ROWS[:1] + ROWS[1:] * pages]  # stitched
    delivery = service.settled(job)
    assert (delivery["state"], len(service.deliveries(job))) == ("delivered", 1)
    assert {hook.headers["webhook-id"] for hook in receiver.about(job)} == {delivery["id"]}


def kill(process):
    """It alone, as kill -9 does. What it started must end by itself."""
    children = process.children(recursive=True)
    process.kill()
    process.wait()
    until(lambda: not any(map(is_running, children)), 20)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_killed_workers_page_goes_to_another_within_a_minute(start, scale, clerk, receiver):
    service = start(**scale)
    job = in_mid_page(service, clerk, receiver)
    kill(service.workers[0])
    service.start_worker()
    until(lambda: clerk.numbers().count(1) == 2, 60)
    clerk.held = set()
    assert_whole(service, receiver, job)
    assert sorted(clerk.numbers()) == [0, 1, 1]


def test_the_embedded_service_resumes_after_a_kill_and_drains_on_sigterm(start, clerk, receiver):
    service = start()
    job = in_mid_page(service, clerk, receiver)
    kill(service.api)
    service.start_api()
    until(lambda: clerk.numbers().count(1) == 2, 60)

    max(service.api.children(), key=lambda child: child.num_threads()).kill()  # its worker alone
    until(lambda: clerk.numbers().count(1) == 3, 60)

    service.api.terminate()
    until(lambda: "draining" in service.log)
    clerk.held = set()
    assert (service.api.wait(60), len(receiver.hooks)) == (0, 1)
    service.start()
    assert_whole(service, receiver, job)
    assert sorted(clerk.numbers()) == [0, 1, 1, 1]


def test_a_worker_drains_and_hands_back_at_once_what_it_cannot_finish(start, scale, clerk, receiver):
    service = start(**scale, drain_seconds=4, lease_seconds=600, concurrency=2)
    clerk.held = {0, 1}
    job = service.job(receipts(0, 1, 2), webhook_url=receiver.url)
    until(lambda: len(clerk.calls) == 2)
    service.workers[0].terminate()
    until(lambda: "draining" in service.log)
    clerk.held = {1}
    assert (service.workers[0].wait(60), service.now(job)["progress"]["pages_done"], len(clerk.calls)) == (0, 1, 2)
    clerk.held = set()
    service.start_worker()
    assert_whole(service, receiver, job, 3)
    assert sorted(clerk.numbers()) == [0, 1, 1, 2]


def test_a_frozen_worker_that_wakes_stores_nothing_twice(start, scale, clerk, receiver):
    service = start(**scale, lease_seconds=3)
    job = in_mid_page(service, clerk, receiver)
    service.workers[0].suspend()
    clerk.held = set()
    service.start_worker()
    service.ended(job)
    service.workers[0].resume()
    service.workers[0].terminate()
    assert service.workers[0].wait(60) == 0
    assert_whole(service, receiver, job)
    assert service.metric('whiteout_pages_total{status="clean"}') == 2


def test_a_page_that_kills_every_worker_is_given_up_alone(start, clerk, receiver):
    service = start()
    job = in_mid_page(service, clerk, receiver)
    for count in range(1, 6):
        until(lambda count=count: clerk.numbers().count(1) == count)
        max(service.api.children(), key=lambda child: child.num_threads()).kill()
    assert service.ended(job)["result_status"] == "partial"
    assert [page["error"] and page["error"]["code"] for page in service.result(job)["pages"]] == [None, "worker_lost"]


def test_redis_restarts_empty_and_postgresql_restarts(start, scale, redis, postgres, clerk, receiver):
    service = start(**scale, lease_seconds=6)
    first = in_mid_page(service, clerk, receiver)
    redis.stop()
    second = service.job(receipts(2, 3), webhook_url=receiver.url)
    assert service.get("/readyz").json()["parts"]["broker"] == "broker_unavailable"
    clerk.held = {4}
    until(lambda: service.now(first)["progress"]["pages_done"] == 2 and "broker cannot be used" in service.log)
    redis.start()
    assert_whole(service, receiver, first)
    assert_whole(service, receiver, second)

    third = service.job(receipts(4, 4), webhook_url=receiver.url)
    until(lambda: clerk.numbers().count(4) == 2)
    postgres.stop()
    clerk.held = set()
    assert problem(service.upload()) == (503, "database_unavailable")
    assert (service.get("/readyz").status_code, service.get("/healthz").status_code) == (503, 200)
    time.sleep(7)  # every lease runs out
    postgres.start()
    assert_whole(service, receiver, third)
    assert sorted(clerk.numbers()) == [0, 1, 2, 3, 4, 4]


def test_the_bucket_goes_away_and_comes_back(start, redis, postgres, seaweed, clerk, receiver):
    service = start(**at_scale(redis, postgres, seaweed))
    job = in_mid_page(service, clerk, receiver)
    seaweed.stop()
    clerk.held = set()
    assert problem(service.upload()) == (503, "storage_unavailable")
    until(lambda: "a task waits" in service.log)
    seaweed.start()
    assert_whole(service, receiver, job)
    assert (len(service.jobs()), sorted(clerk.numbers())) == (1, [0, 1])


def test_a_task_that_is_delivered_twice_runs_once(start, scale, redis, clerk, receiver):
    service = start(**scale)
    client, clerk.held = redis_client.Redis.from_url(redis.url), {0, 1}
    job = service.job(receipts(0, 1), webhook_url=receiver.url)
    until(lambda: len(clerk.calls) == 2)
    with psycopg.connect(scale["database_url"]) as database:
        (installation,) = database.execute("SELECT value FROM facts WHERE name = 'installation'").fetchone()
    queue = f"whiteout.{installation}.pages"
    unacked = [message for message, _, key in map(json.loads, client.hvals("unacked")) if key == queue]
    assert len(unacked) == 2

    def deliver_again():
        client.lpush(queue, *map(json.dumps, unacked))
        until(lambda: not client.llen(queue))

    deliver_again()
    clerk.held = set()
    assert_whole(service, receiver, job)
    deliver_again()
    assert_whole(service, receiver, service.job(receipts(2, 3), webhook_url=receiver.url))
    assert (sorted(clerk.numbers()), len(receiver.hooks)) == ([0, 1, 2, 3], 2)


def test_jobs_wait_while_the_model_is_away_or_dead(start, clerk, receiver):
    port = free_port()
    service = start(ready=False, vlm_url=f"http://127.0.0.1:{port}/v1")
    first = service.job(receipts(0, 1), webhook_url=receiver.url)
    until(lambda: service.get("/readyz").json()["parts"]["model"] == "model_unreachable")
    assert service.now(first)["state"] == "queued"
    server = ModelServer(clerk, port=port)
    assert_whole(service, receiver, first)

    clerk.refused = {"all": 500}  # it still lists its model
    second = service.job(receipts(2, 3), webhook_url=receiver.url)
    until(lambda: service.get("/readyz").json()["parts"]["model"] == "model_error")
    assert service.now(second)["progress"]["pages_done"] == 0
    clerk.refused = {}
    assert_whole(service, receiver, second)

    clerk.refused = {"all": 402}
    third = service.job(receipts(4, 4), webhook_url=receiver.url)
    assert until(lambda: service.now(third)["waiting"])["code"] == "model_unpaid"
    assert service.get("/readyz").json()["parts"]["model"] == "model_unpaid"
    assert service.metric('whiteout_model_problems{code="model_unpaid"}') == 1
    assert [bool(job["waiting"]) for job in service.jobs()] == [True, False, False]
    clerk.refused = {}
    assert_whole(service, receiver, third)
    server.stop()


def test_a_sick_server_shows_in_the_metrics_while_the_other_reads(start, model, serve, receiver):
    def nonsense(call):
        raise Raw(b"<html>")

    service = start(vlm_url=f"{serve(nonsense).url},{model.url}")

    def is_out():
        assert_whole(service, receiver, service.job(receipts(0, 1), webhook_url=receiver.url))
        return service.metric("whiteout_model_servers_out")

    assert (until(is_out, 90), service.get("/readyz").status_code) == (1, 200)


def test_jobs_wait_while_the_model_is_frozen(start, clerk, receiver):
    service = start(page_seconds=2)
    clerk.held = set(range(-FIRST, 2))  # whatever it is asked
    job = service.job(receipts(0, 1), webhook_url=receiver.url)
    until(lambda: service.get("/readyz").json()["parts"]["model"] == "model_error")
    clerk.held = set()
    assert_whole(service, receiver, job)


def test_a_page_that_a_healthy_server_always_fails_does_not_wait_for_ever(start, clerk):
    service, clerk.refused = start(), {1: 500}
    job = service.ended(service.job(receipts(0, 1)), 120)
    assert [page["error"] and page["error"]["code"] for page in service.result(job)["pages"]] == [None, "model_error"]


def test_a_page_that_hangs_or_crashes_the_renderer_fails_alone(start, scale):
    service = start(**scale, render_seconds=12, concurrency=1)

    def codes(job):
        return [page["error"] and page["error"]["code"] for page in service.result(service.ended(job))["pages"]]

    def renderers():
        return [child for child in service.workers[0].children() if "spawn_main" in str(child.cmdline())]

    assert codes(service.job(receipts(0, HEAVY, 1))) == [None, "render_timeout", None]
    job = service.job(receipts(HEAVY, 0))
    until(lambda: service.now(job)["state"] == "running")
    for _ in range(2):
        renderer = until(renderers, ignoring=[psutil.Error])[0]
        time.sleep(0.5)
        renderer.send_signal(signal.SIGSEGV)
        until(lambda renderer=renderer: not is_running(renderer))
    assert codes(job) == ["render_crashed", None]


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
