"""Many jobs on two workers that are killed at random: is any lost, and does the status route stay quick?

python -m benchmarks.kills [JOBS] [SEED]

It starts its own Redis, PostgreSQL, API and workers, with default leases. The model is a stand-in that takes
half a second a page, so this measures the service and nothing else. /healthz, which touches no database, is
the peer that the status route is timed against.
"""

import json
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from tests.support.model_server import ModelServer
from tests.support.programs import Postgres, Redis, until
from tests.support.receipts import ROWS, Clerk, receipts
from tests.support.receiver import Receiver
from tests.support.running import Service, at_scale

KILL_SECONDS = (8, 24)  # between kills
POLL_SECONDS = 0.04
SLOWEST_MS = 100


def kill_at_random(service: Service, chance: random.Random, done: threading.Event, kills: list[int]) -> None:
    while not done.wait(chance.uniform(*KILL_SECONDS)):
        victim = chance.choice([worker for worker in service.workers if worker.poll() is None])
        victim.kill()
        victim.wait()
        kills.append(victim.pid)
        service.start_worker()


def poll(service: Service, jobs: list[dict[str, Any]], done: threading.Event, times: dict[str, list[float]]) -> None:
    with service.client("acme") as client:
        while not done.wait(POLL_SECONDS):
            for name, path in (("status", f"/v1/jobs/{random.choice(jobs)['id']}"), ("healthz", "/healthz")):
                start = time.perf_counter()
                client.get(path).raise_for_status()
                times[name].append(1000 * (time.perf_counter() - start))


def is_whole(service: Service, receiver_ids: dict[str, set[str]], job: dict[str, Any]) -> bool:
    """One result with its table, and one webhook message, however many times that was sent."""
    deliveries = service.deliveries(job)
    return (
        service.now(job)["state"] == "done"
        and [table["rows"] for table in service.result(job)["tables"]] == [ROWS]
        and [delivery["state"] for delivery in deliveries] == ["delivered"]
        and receiver_ids.get(job["id"]) == {deliveries[0]["id"]}
    )


def main(count: int = 1000, seed: int = 1) -> int:
    done, kills, times, clerk = threading.Event(), [], {"status": [], "healthz": []}, Clerk(seconds=0.5)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis, postgres, receiver = (stack.enter_context(closing(kind())) for kind in (Redis, Postgres, Receiver))
        settings = at_scale(redis, postgres, folder=folder / "files") | {"vlm_url": ModelServer(clerk).url}
        service = stack.enter_context(closing(Service(folder, **settings, concurrency=8))).start(workers=2)
        start, content = time.monotonic(), receipts()
        jobs = [service.job(content, webhook_url=receiver.url)]
        threads = [
            threading.Thread(target=kill_at_random, args=(service, random.Random(seed), done, kills), daemon=True),
            threading.Thread(target=poll, args=(service, jobs, done, times), daemon=True),
        ]
        stack.callback(done.set)
        for thread in threads:
            thread.start()
        while len(jobs) < count:
            jobs.append(service.job(content, webhook_url=receiver.url))
        until(lambda: len({hook.headers["webhook-id"] for hook in receiver.hooks}) >= count, 3600)
        seconds, polled_to_the_end = time.monotonic() - start, threads[1].is_alive()
        done.set()
        for thread in threads:
            thread.join()
        until(lambda: not service.metric('whiteout_deliveries{state="pending"}'), 120)
        heard: dict[str, set[str]] = {}
        for hook in receiver.hooks:
            heard.setdefault(hook.about, set()).add(hook.headers["webhook-id"])
        outcomes = Counter(is_whole(service, heard, job) for job in jobs)
        pages_stored = service.metric('whiteout_pages_total{status="clean"}')
    p50, p99 = ({name: statistics.quantiles(ms, n=100)[at] for name, ms in times.items()} for at in (49, 98))
    summary = {
        "jobs": count, "lost": outcomes[False], "pages_stored": pages_stored, "kills": len(kills),
        "model_requests": len(clerk.calls), "webhooks_sent": len(receiver.hooks), "seconds": round(seconds),
        "status_requests": len(times["status"]), "status_p50_ms": round(p50["status"], 1),
        "status_p99_ms": round(p99["status"], 1), "p99_over_healthz": round(p99["status"] / p99["healthz"], 2),
    }  # fmt: skip
    print(json.dumps(summary))
    return bool(outcomes[False] or pages_stored != count or p99["status"] > SLOWEST_MS or not polled_to_the_end)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
