"""Redis, PostgreSQL and the bucket go away in mid-work, and messages come twice."""

import json
import time

import psycopg
import redis as redis_client

from tests.support.drills import assert_whole, in_mid_page
from tests.support.programs import until
from tests.support.receipts import receipts
from tests.support.running import at_scale, problem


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
