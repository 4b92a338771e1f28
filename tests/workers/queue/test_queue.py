"""The order in which tasks are dispatched, on both databases."""

from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, select, update

from layout.errors import Cancelled
from workers import queue
from workers.config.service_settings import ServiceSettings
from workers.jobs import views
from workers.monitoring import statistics
from workers.queue import dispatch, heartbeats
from workers.store.store import open_store
from workers.store.tables import Task


@pytest.fixture(params=["sqlite", "postgres"])
def session(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    with (
        closing(open_store(ServiceSettings(data_dir=tmp_path, database_url=url))) as store,
        store.database.write() as s,
    ):
        yield s


def add(session, flow, count, owner="acme", kind="page"):
    queue.add(session, kind, owner, flow, [(None, f"{flow}{n}") for n in range(count)])


def sent(session, slots, lane="pages"):
    heartbeats.check_in(session, "worker", {lane: slots}, None)
    return [task.target for task in dispatch.next_tasks(session)]


def finish(session):
    session.execute(delete(Task).where(Task.state == "sent"))


def test_a_lone_page_waits_for_one_page_of_a_batch_of_5000(session):
    add(session, "batch", 5000)
    assert (sent(session, 2), sent(session, 2)) == (["batch0", "batch1"], [])
    add(session, "lone", 1)
    finish(session)
    assert sent(session, 3) == ["batch2", "lone0", "batch3"]


def test_a_stream_of_lone_pages_does_not_starve_a_batch(session):
    add(session, "batch", 50)
    served = []
    for n in range(30):
        add(session, f"lone{n}-", 1)
        finish(session)
        served += sent(session, 1)
    assert sum(target.startswith("batch") for target in served) >= 5


def test_owners_share_the_slots_however_many_jobs_each_has(session):
    for n in range(20):
        add(session, f"a{n}-", 1)
    add(session, "g", 5, owner="globex")
    assert sorted(target[0] for target in sent(session, 6)) == list("aaaggg")


def test_one_receiver_cannot_take_every_webhook_slot(session):
    add(session, "slow", 50, kind="deliver")
    assert sent(session, 8, "webhooks") == ["slow0", "slow1"]
    add(session, "quick", 1, kind="deliver")
    assert sent(session, 8, "webhooks") == ["quick0"]


def test_tasks_that_have_lost_workers_run_one_at_a_time(session):
    add(session, "old", 3)
    session.execute(update(Task).values(losses=dispatch.SUSPECT))
    add(session, "new", 2)
    assert sorted(sent(session, 9) + sent(session, 9)) == ["new0", "new1", "old0"]


def test_a_draining_workers_tasks_take_no_slots_from_the_others(session):
    add(session, "page", 4)
    assert sent(session, 2) == ["page0", "page1"]
    session.execute(update(Task).where(Task.state == "sent").values(state="held", token="draining/1"))
    heartbeats.check_in(session, "draining", {"files": 4}, None)
    assert sent(session, 2) == ["page2", "page3"]


def test_a_lost_message_is_sent_again_and_only_the_last_holder_may_finish(session):
    add(session, "page", 1)
    assert sent(session, 1) == ["page0"]
    session.execute(update(Task).values(due_at=0))
    assert sent(session, 1) == ["page0"]
    task_id = session.scalar(select(Task.id))
    session.expunge(first := queue.claim(session, task_id, "first", -1))
    assert queue.claim(session, task_id, "double", 30) is None
    assert ([task.losses for task in dispatch.revive(session)], sent(session, 1)) == ([1], ["page0"])
    second = queue.claim(session, task_id, "second", 30)
    with pytest.raises(Cancelled):
        queue.complete(session, first)
    queue.complete(session, second)
    assert session.scalar(select(Task.id)) is None


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 6), st.integers(1, 4)), max_size=6))
def test_every_task_is_sent_once_in_its_flows_order_and_within_the_slots(session, arrivals):
    served = []
    for flow, (owner, count, slots) in enumerate(arrivals):
        add(session, f"{flow}-", count, owner)
        some = sent(session, slots)
        assert 0 < len(some) <= slots
        served += some
        finish(session)
    served += sent(session, 100)
    finish(session)
    expected = [f"{flow}-{n}" for flow, (_, count, _) in enumerate(arrivals) for n in range(count)]
    assert sorted(served, key=lambda target: target[0]) == expected


def test_tasks_that_the_broker_did_not_take_keep_their_count_and_age(session):
    add(session, "page", 2)
    session.execute(update(Task).values(due_at=Task.due_at - 100))
    heartbeats.check_in(session, "worker", {"pages": 2}, None)
    dispatch.next_tasks(session, ready_since := {})
    assert statistics.of(session).queue_length["pages"] == 2
    dispatch.unsend(session, ready_since)
    now = statistics.of(session)
    assert (now.queue_length["pages"], now.queue_age["pages"] >= 99) == (2, True)


def test_an_outage_is_when_no_worker_has_its_model(session):
    assert views.outage(session).code == "no_workers"
    heartbeats.check_in(session, "one", {}, heartbeats.Health("model_unpaid", 2).encoded())
    assert "402" in views.outage(session).detail
    heartbeats.check_in(session, "two", {}, heartbeats.Health(None, 1).encoded())
    now = statistics.of(session)
    assert (views.outage(session), now.model_problems, now.servers_out) == (None, {"model_unpaid": 1}, 2)


def test_a_native_slot_is_kept_for_an_owner_with_nothing_in_flight(session):
    add(session, "scans", 9, kind="native")
    assert (sent(session, 3, "native"), sent(session, 3, "native")) == (["scans0", "scans1"], [])
    add(session, "page", 2, owner="globex", kind="native")
    assert sent(session, 3, "native") == ["page0"]
