"""A bad week in some minutes: is any job lost, failed or doubled, and does memory stay flat?

python -m benchmarks.soak [JOBS] [SEED]

Four owners send one-page jobs to two workers on Redis and PostgreSQL, with default leases. Meanwhile workers are
killed, Redis restarts empty, and two model servers freeze, refuse and come back. The models are stand-ins that take
half a second a page, so this measures the service alone. The API and one worker are spared, so that their memory can be
followed. /healthz, which touches no database, is the peer that the status route is timed against.
"""

import json
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import httpx

from tests.support.model_server import ModelServer
from tests.support.programs import Postgres, Redis, until
from tests.support.receipts import ROWS, Clerk, receipts
from tests.support.receiver import Receiver
from tests.support.running import Service, at_scale

OWNERS = ("acme", "globex", "initech", "umbrella")
CALM_SECONDS, FAULT_SECONDS = (4, 12), (5, 20)
POLL_SECONDS = 0.2
MOST_GROWTH = 1.2  # of memory, from the second quarter of the run to the last

Job = tuple[httpx.Client, str]


class Weather:
    """Faults, one after another."""

    def __init__(self, service: Service, redis: Redis, clerks: list[Clerk], seed: int) -> None:
        self._service, self._redis, self._clerks, self._chance = service, redis, clerks, random.Random(seed)
        self.counts = Counter[str]()

    def run(self, done: threading.Event) -> None:
        faults = [self.kill, self.restart_redis, self.freeze, self.refuse, self.freeze_both, self.refuse_both]
        while True:
            for fault in self._chance.sample(faults, len(faults)):
                if done.wait(self._chance.uniform(*CALM_SECONDS)):
                    return
                mend = fault()
                self.counts[fault.__name__] += 1
                done.wait(self._chance.uniform(*FAULT_SECONDS))
                mend()

    def kill(self) -> Callable[[], object]:
        self._service.workers[-1].kill()
        return self._service.start_worker

    def restart_redis(self) -> Callable[[], object]:
        self._redis.stop()
        return self._redis.start

    def freeze(self) -> Callable[[], object]:
        return self._set([self._chance.choice(self._clerks)], "held", {0})

    def freeze_both(self) -> Callable[[], object]:
        return self._set(self._clerks, "held", {0})

    def refuse(self) -> Callable[[], object]:
        return self._set([self._chance.choice(self._clerks)], "refused", {"all": self._chance.choice([402, 429, 500])})

    def refuse_both(self) -> Callable[[], object]:
        return self._set(self._clerks, "refused", {"all": self._chance.choice([402, 429, 500])})

    def _set(self, clerks: list[Clerk], name: str, value: Any) -> Callable[[], object]:
        for clerk in clerks:
            setattr(clerk, name, value)
        return lambda: [setattr(clerk, name, type(value)()) for clerk in clerks]


def observe(service: Service, jobs: list[Job], done: threading.Event, seen: dict[str, list[float]]) -> None:
    while not done.wait(POLL_SECONDS):
        client, job_id = random.choice(jobs)
        for name, path in (("status", f"/v1/jobs/{job_id}"), ("healthz", "/healthz")):
            start = time.perf_counter()
            client.get(path).raise_for_status()
            seen[name].append(1000 * (time.perf_counter() - start))
        for name, process in (("api", service.api), ("worker", service.workers[0])):
            seen[name].append(process.memory_info().rss / 2**20)


def is_whole(job: Job, heard: dict[str, set[str]]) -> bool:
    """One result with the model's own table, and one webhook message, however many times that was sent."""
    client, path = job[0], f"/v1/jobs/{job[1]}"
    deliveries, result = client.get(f"{path}/deliveries").json()["items"], client.get(f"{path}/result").json()
    return (
        client.get(path).json()["state"] == "done"
        and [table["rows"] for table in result["tables"]] == [ROWS]
        and {cell["source"] for cell in result["tables"][0]["cells"]} == {"model"}
        and [delivery["state"] for delivery in deliveries] == ["delivered"]
        and heard.get(job[1]) == {deliveries[0]["id"]}
    )


def growth(megabytes: list[float]) -> float:
    quarter = len(megabytes) // 4
    return round(statistics.median(megabytes[-quarter:]) / statistics.median(megabytes[quarter : 2 * quarter]), 3)


def main(count: int = 2000, seed: int = 1) -> int:
    done, seen, clerks = threading.Event(), defaultdict[str, list[float]](list), [Clerk(0.5), Clerk(0.5)]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis, postgres, receiver = (stack.enter_context(closing(kind())) for kind in (Redis, Postgres, Receiver))
        settings = at_scale(redis, postgres, folder=folder / "files") | {
            "vlm_url": ",".join(ModelServer(clerk).url for clerk in clerks),
            "api_keys": ",".join(f"{owner}:{owner}-key" for owner in OWNERS),
        }
        service = stack.enter_context(closing(Service(folder, **settings, concurrency=8))).start(workers=2)
        keys = [{"Authorization": f"Bearer {owner}-key"} for owner in OWNERS]
        clients = [stack.enter_context(httpx.Client(base_url=service.url, headers=key, timeout=60)) for key in keys]
        start, content, weather = time.monotonic(), receipts(), Weather(service, redis, clerks, seed)

        def send(client: httpx.Client) -> Job:
            response = client.post("/v1/jobs", files={"file": content}, data={"webhook_url": receiver.url})
            return client, response.raise_for_status().json()["id"]

        jobs = [send(clients[0])]
        threads = [
            threading.Thread(target=weather.run, args=(done,), daemon=True),
            threading.Thread(target=observe, args=(service, jobs, done, seen), daemon=True),
        ]
        stack.callback(done.set)
        for thread in threads:
            thread.start()
        while len(jobs) < count:
            jobs.append(send(clients[len(jobs) % len(clients)]))
        until(lambda: time.sleep(1) or len({hook.headers["webhook-id"] for hook in receiver.hooks}) >= count, 3600)
        seconds, ran_to_the_end = time.monotonic() - start, all(thread.is_alive() for thread in threads)
        done.set()
        for thread in threads:
            thread.join()
        until(lambda: not service.metric('whiteout_deliveries{state="pending"}'), 120)
        heard = defaultdict[str, set[str]](set)
        for hook in receiver.hooks:
            heard[hook.about].add(hook.headers["webhook-id"])
        wrong = sum(not is_whole(job, heard) for job in jobs)
        pages_stored = service.metric('whiteout_pages_total{status="clean"}')
    p99 = {name: statistics.quantiles(seen[name], n=100)[98] for name in ("status", "healthz")}
    grown = {name: growth(seen[name]) for name in ("api", "worker")}
    summary = {
        "jobs": count, "lost_failed_or_doubled": wrong, "pages_stored": pages_stored, "faults": weather.counts,
        "webhooks_sent": len(receiver.hooks), "seconds": round(seconds), "memory_growth": grown,
        "status_p99_over_healthz": round(p99["status"] / p99["healthz"], 2),
    }  # fmt: skip
    print(json.dumps(summary))
    return bool(wrong or pages_stored != count or max(grown.values()) > MOST_GROWTH or not ran_to_the_end)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
