"""Duplicates among an owner's jobs, on both databases and with no worker."""

import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest
from sqlalchemy import event, select

from layout.semantics.duplicates import fingerprints
from tests.support.bundles import OTHER, bundle, invoice
from workers.config.service_settings import ServiceSettings
from workers.jobs import duplicates, finding, lifecycle, outbox, stopping
from workers.store.store import open_store
from workers.store.tables import BatchRow, FingerprintRow, JobRow

HOOK = "https://receiver.invalid/hook"  # nothing is sent, since no worker runs


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def store(request, tmp_path_factory):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    with closing(open_store(ServiceSettings(data_dir=tmp_path_factory.mktemp("data"), database_url=url))) as store:
        yield store


class Owner:
    def __init__(self, store):
        self.store, self.name = store, secrets.token_hex(4)

    def add(self, table, key, **columns):
        with self.store.database.write() as session:
            session.add(table(id=self.name + key, owner=self.name, created_at=0, base_url="", **columns))
        return self.name + key

    def submit(self, name, **columns):
        self.add(JobRow, name, name=name, sha256="", options={"schema": "auto"}, **columns)

    def change(self, name, change):
        with self.store.database.write() as session:
            return change(session, finding.job_to_change(session, self.name, self.name + name))

    def finish(self, name, *documents, content=None, settings=None):
        made = bundle(*documents or [invoice()], name=name, content=content)
        self.change(name, lambda session, job: lifecycle.finish(session, settings or self.store.settings, job, made))

    def read(self, name, *documents, content=None, **columns):
        self.submit(name, **columns)
        self.finish(name, *documents, content=content)

    def correct(self, name, content=None, **values):
        made = bundle(invoice(**values), name=name, content=content)
        self.change(name, lambda session, job: duplicates.record(session, job, fingerprints(made)))

    def marks(self, *names):
        found = (self.change(name, duplicates.originals) for name in names)
        return [" ".join(f"{original.file}{original.document}" for original in marks.values()) for marks in found]

    def webhook(self, name):
        """Returns the stored body, and the data that would be sent."""

        def bodies(session, job):
            delivery = outbox.log_of(session, job)[-1]
            return delivery.body, json.loads(outbox.body_to_send(session, delivery))["data"]

        return self.change(name, bodies)


@pytest.fixture
def owner(store):
    return Owner(store)


def test_a_job_is_marked_within_itself_and_among_its_owner_s_and_never_across_owners(store, owner):
    Owner(store).read("x", content="a")
    owner.read("a", invoice(), OTHER, invoice())
    owner.read("b", invoice(seller="Someone Else"), invoice(seller="HARB0UR TIMBER"))
    owner.read("c", invoice(total=None), OTHER, content="a")
    assert owner.marks(*"abc") == ["a0", "a0", "a0 a1"]


def test_a_correction_or_a_retry_moves_the_mark_and_never_displaces_an_original(owner):
    owner.read("a", invoice(total=1))
    owner.read("b", invoice(total=1), content="a")
    owner.read("c")
    owner.correct("a")
    assert owner.marks(*"abc") == ["c0", "a0", ""]
    owner.correct("c", seller="Harbour Timber")
    owner.change("c", lifecycle.reopen)
    assert owner.marks("a") == ["c0"]
    owner.finish("c")
    assert owner.marks(*"abc") == ["c0", "a0", ""]
    owner.correct("c", number="B-1")
    assert owner.marks(*"abc") == ["", "a0", ""]


def test_a_document_whose_boundary_is_moved_stays_the_original(owner):
    owner.read("a")
    owner.read("b", content="a")
    owner.read("c")
    for documents, mark in (([OTHER, invoice()], "a1"), ([invoice()], "a0")):
        regrouped = fingerprints(bundle(*documents, name="a"))
        owner.change("a", partial(duplicates.record, fingerprints=regrouped))
        assert owner.marks("a", "c") == ["", mark]


@pytest.mark.parametrize(("hook", "expected"), [(None, ["", "a0", "a0"]), (HOOK, ["c0", "c0", ""])])
def test_a_batch_s_first_file_is_the_original_unless_a_webhook_has_told_of_another(owner, hook, expected):
    batch_id = owner.add(BatchRow, "batch")
    for name in "abc":
        owner.submit(name, batch_id=batch_id, webhook_url=hook)
    for name in "cba":
        owner.finish(name)
    assert owner.marks(*"abc") == expected


def test_of_jobs_that_finish_at_once_just_one_webhook_has_no_mark(owner):
    for name in "abcdef":
        owner.submit(name, webhook_url=HOOK)
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(owner.finish, "abcdef"))
    told = [owner.webhook(name)[1]["documents"][0]["duplicate_of"] for name in "abcdef"]
    assert told.count(None) == 1
    assert [f"{mark['file']}0" if mark else "" for mark in told] == owner.marks(*"abcdef")


@pytest.mark.parametrize("with_its_batch", [False, True])
def test_a_deleted_original_leaves_no_name_and_its_next_copy_takes_its_place(store, owner, with_its_batch):
    batch_id = owner.add(BatchRow, "batch")
    owner.read("first", batch_id=batch_id)
    owner.read("b", webhook_url=HOOK)
    owner.read("c")
    stored, sent = owner.webhook("b")
    assert (b'"first"' in stored, sent["documents"][0]["duplicate_of"]["file"]) == (False, "first")
    if with_its_batch:
        stopping.delete_batch(store, owner.name, batch_id)
    else:
        stopping.delete_job(store, owner.name, f"{owner.name}first")
    assert (owner.marks(*"bc"), owner.webhook("b")[1]["documents"][0]["duplicate_of"]["file"]) == (["", "b0"], "")
    with store.database.read() as session:
        assert len(session.scalars(select(FingerprintRow).where(FingerprintRow.owner == owner.name)).all()) == 2


def test_a_webhook_that_is_too_large_keeps_its_documents_marks_as_long_as_it_can(owner):
    for name, count in (("a", 5), ("b", 50)):
        owner.submit(name, webhook_url=HOOK)
        owner.finish(name, *[invoice()] * count, settings=ServiceSettings(webhook_max_kb=3))
    some, none = (owner.webhook(name)[1] for name in "ab")
    assert (some["documents_omitted"], some["extraction"]["data"]["total"]) == (True, 119)
    assert (some["documents"][4]["extraction"]["data"], some["documents"][4]["duplicate_of"]["file"]) == (None, "a")
    assert (none["documents_omitted"], none["documents"]) == (True, [])


def test_no_lookup_goes_through_all_of_an_owner_s_documents(tmp_path):
    with closing(open_store(ServiceSettings(data_dir=tmp_path))) as store:
        owner, queries = Owner(store), []
        owner.read("a", invoice(total=1))
        event.listen(store.database.engine, "before_cursor_execute", lambda *call: queries.append(call[2:4]))
        owner.read("b", webhook_url=HOOK)
        owner.correct("a")
        assert owner.marks("a") == ["b0"]
        lookups = [query for query in queries if "FROM fingerprints" in query[0] and "max(" not in query[0]]
        with store.database.engine.connect() as connection:
            plans = [connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values).all() for sql, values in lookups]
    steps = [step[-1] for plan in plans for step in plan if "fingerprints" in step[-1]]
    assert steps
    assert [step for step in steps if "_key=?" not in step and "job_id=?" not in step] == []
