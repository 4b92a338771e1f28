"""What 300 idle event streams cost a list of jobs, and what deleting a batch of 2,000 costs its caller.

python -m benchmarks.busy_api

It starts its own Redis, PostgreSQL and API, with no worker, so that the jobs stay queued. The peer is a list of 100
jobs on the idle service.
"""

import json
import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import httpx

from tests.support.programs import Postgres, Redis
from tests.support.receipts import receipts
from tests.support.running import KEYS, Service, at_scale
from tests.support.zips import zipped

STREAMS, BATCH, LISTS = 300, 2000, 60
SLOWEST = 2  # times the idle time


def seconds(call: Callable[[], httpx.Response], times: int = 1) -> float:
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        call().raise_for_status()
        taken.append(time.perf_counter() - start)
    return statistics.mean(taken)


def follow(service: Service, job_id: str) -> socket.socket:
    stream = socket.create_connection(("127.0.0.1", service.port))
    head = f"GET /v1/jobs/{job_id}/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {KEYS['acme']}\r\n\r\n"
    stream.sendall(head.encode())
    if b" 200 " not in stream.recv(1024):
        raise RuntimeError("The stream did not open.")
    return stream


def main() -> int:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis, postgres = (stack.enter_context(closing(kind())) for kind in (Redis, Postgres))
        settings = at_scale(redis, postgres, folder=folder / "files")
        service = stack.enter_context(closing(Service(folder, **settings))).start(workers=0, ready=False)
        content = receipts()
        batch = service.batch([("all.zip", zipped({f"{n}.pdf": content for n in range(BATCH)}))], mode="native")
        idle = seconds(lambda: service.get("/v1/jobs"), LISTS)
        for job in service.jobs(limit=STREAMS):
            stack.enter_context(follow(service, job["id"]))
        followed = seconds(lambda: service.get("/v1/jobs"), LISTS)
        deleted = seconds(lambda: service.delete(f"/v1/batches/{batch['id']}"))
        left = len(service.jobs())
    ratios = {"list_with_streams": round(followed / idle, 2), "delete": round(deleted / idle, 1)}
    print(json.dumps({"idle_list_seconds": round(idle, 3), **ratios, "jobs_left": left}))
    return bool(followed > SLOWEST * idle or left)


if __name__ == "__main__":
    sys.exit(main())
