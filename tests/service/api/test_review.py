"""Corrections and approval over REST, with the API in this process and results made by hand."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import openpyxl
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from layout.result import Doubt, Extraction, LabelledValue, Problem, Region
from layout.storage.packed import pack
from layout.structure.report.page import failed_page
from service.api import exporting
from service.api.app import create_app
from service.api.context import KEYLESS_OWNER, Parts
from tests.support.big import encoded, statement
from tests.support.ledgers import written
from tests.support.receipts import receipts
from tests.support.results import BOX, doubtful, page, result
from tests.support.running import problem
from tests.support.typed_pages import INVOICE, typed, with_schema
from workers.config.options import Options
from workers.config.service_settings import ServiceSettings
from workers.extraction import builtin
from workers.extraction.refilling import reading_line
from workers.jobs import finding, lifecycle, names, retry
from workers.render.processes import Renderers
from workers.store.store import open_store
from workers.store.tables import BatchRow, DeliveryRow, HistoryRow, JobRow, PageRow, Task

HOOK = "http://127.0.0.1:9/hook"  # no worker runs, so nothing is sent


class Api:
    def __init__(self, stack, **settings):
        self.store = stack.enter_context(closing(open_store(ServiceSettings(**settings))))
        self.renderers = stack.enter_context(closing(Renderers(1, 60)))
        app = create_app(Parts(self.store, self.renderers, self.renderers))
        self.http = stack.enter_context(TestClient(app, "http://localhost"))

    def job(self, whole=None, **columns):
        """The address of one that has ended with this result, or with none is queued."""
        id = names.new_id("job")
        about = {"name": "a.pdf", "sha256": "0" * 64, "kind": "pdf", "options": Options("native").shown}
        job = JobRow(id=id, base_url="", created_at=0, pages_total=1, **{"owner": KEYLESS_OWNER} | about | columns)
        self.store.files.put(names.source(id), io.BytesIO(receipts()))
        with self.store.database.write() as session:
            session.add(job)
            session.flush()
            if whole:
                session.add(PageRow(job_id=id, number=1, width=1, height=1, status=whole.status))
                self.store.files.put(names.result(id, 0), encoded(whole))
                lifecycle.finish(session, self.store.settings, job, whole)
        return f"/v1/jobs/{id}"

    def correct(self, job, row, col, text):
        return self.http.patch(f"{job}/tables/t1", json={"cells": [{"row": row, "col": col, "text": text}]})

    def get(self, path, **params):
        return self.http.get(path, params=params).raise_for_status()

    def events(self, job):
        with self.store.database.read() as session:
            bodies = select(DeliveryRow.body).where(DeliveryRow.job_id == id_of(job)).order_by(DeliveryRow.created_at)
            return list(map(json.loads, session.scalars(bodies)))


def id_of(job):
    return job.rpartition("/")[2]


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with ExitStack() as stack:
        yield Api(stack, data_dir=tmp_path_factory.mktemp("review"), webhook_max_kb=5)


def test_a_correction_is_in_the_job_and_the_original_is_kept(api):
    job = api.job(result(doubtful()))
    before = {name: api.get(f"{job}/result", format=name).content for name in ("json", "csv", "md")}
    table = api.correct(job, 1, 1, "12.50").json()
    assert (table["rows"][1], table["cells"][3]["source"]) == (["Taxi", "12.50"], "reviewer")
    assert api.get(f"{job}/tables/t1").json() == table
    element = api.http.patch(f"{job}/pages/1/elements/1", json={"text": "Pay in 30 days."}).json()
    now = api.get(f"{job}/result").json()
    assert (element["text"], now["pages"][0]["elements"][1], now["tables"]) == ("Pay in 30 days.", element, [table])
    assert api.get(job).json()["review"] == now["review"]
    assert (now["review"]["disputed_cells"], now["review"]["doubts"]) == (0, 3)
    assert before == {name: api.get(f"{job}/result", format=name, original=True).content for name in before}


def test_a_built_in_schema_is_filled_again(api):
    lines = "Description|Quantity|Unit price|Amount; Nails|2|12.35|24.70; Glue|3|41.10|123.30; Total|||143.00"
    whole = with_schema(result(page(written(lines))), "invoice", None)
    job = api.job(whole, options=Options("native").shown | {"schema": "invoice"})
    api.correct(job, 3, 3, "148.00").raise_for_status()
    now = api.get(f"{job}/result").json()
    assert (whole.extraction.data["total"], now["extraction"]["data"]["total"], now["doubts"]) == (143, 148, [])
    assert len(now["extraction"]["flags"]) < len(whole.extraction.flags)


def test_a_refill_has_the_threshold_and_the_model_s_reading_as_corrected(api, monkeypatch):
    calls = []
    monkeypatch.setattr(
        builtin, "fill_builtin", lambda result, *given: calls.append(given) or Extraction(status="failed")
    )
    whole = result(page(written("Item|Amount; Nails|24.70; Total|143.00")))
    job = api.job(whole, options=Options("native", schema="invoice", min_confidence=0.5).shown)
    api.correct(job, 1, 1, "24.75").raise_for_status()
    cited = {"/total": Region(page=1, bbox=whole.tables[0].cells[-1].bbox)}
    reading = Extraction(status="complete", data={"total": 143}, citations=cited)
    api.store.files.put(names.model_reading(job.split("/")[-1], 0), io.BytesIO(reading_line(reading, whole)))
    api.correct(job, 2, 1, "148.00").raise_for_status()
    assert (calls[0][:4], calls[1][3].data) == (("invoice", None, 0.5, None), {"total": 148})


def test_an_approval_sends_one_webhook_and_lasts_until_a_correction(api):
    job = api.job(result(doubtful()), webhook_url=HOOK)
    api.correct(job, 1, 1, "12.50")
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: api.http.post(f"{job}/approve").json(), range(3))
    assert (others, first["review"]["needed"], bool(first["review"]["approved_at"])) == ([first] * 2, False, True)
    assert api.get(f"{job}/result").json()["review"] == first["review"]
    assert first in api.get("/v1/jobs", needs_review=False).json()["items"]
    _, approved = api.events(job)
    assert (approved["type"], approved["data"]["job"]) == ("job.approved", first)
    assert approved["data"]["tables"][0]["rows"][1] == ["Taxi", "12.50"]
    api.correct(job, 1, 1, "13.50")
    review = api.get(job).json()["review"]
    assert (review["approved_at"], review["needed"]) == (None, True)


@pytest.mark.parametrize(("count", "sent"), [(2, 2), (100, 0)])
def test_fields_take_the_room_that_a_webhook_has_left(api, count, sent):
    part = doubtful()
    part.fields = [LabelledValue(label="No", value="1", page=1, bbox=BOX)] * count
    data = api.events(api.job(result(part), webhook_url=HOOK))[0]["data"]
    assert (len(data["fields"]), data["fields_omitted"]) == (sent, not sent)
    assert (len(data["tables"]), len(data["doubts"])) == (1, 4)


def test_a_bad_correction_says_why_and_changes_nothing(api):
    job, cell = api.job(result(doubtful())), {"row": 1, "col": 1, "text": "1"}
    before = api.get(f"{job}/result").content
    bodies = {
        "no row 4": {"cells": [cell, cell | {"row": 4}]},
        "column 2": {"cells": [cell | {"col": 2}]},
        "cells.0.row": {"cells": [cell | {"row": -1}]},
        "cells.0.col": {"cells": [cell | {"col": True}]},
        "valid string": {"cells": [cell | {"text": 1}]},
        "32000 characters": {"cells": [cell | {"text": "1" * 32_001}]},
        "U+0000": {"cells": [cell | {"text": "\0"}]},
        "invalid JSON": {"cells": [cell | {"text": "\ud800"}]},
        "twice": {"cells": [cell, cell]},
        "has 4 rows": {"header_rows": 5},
        "`headers`": {"headers": 1},
        "or both": {},
        "The body": [],
    }
    for cause, body in bodies.items():
        answer = api.http.patch(f"{job}/tables/t1", content=json.dumps(body))
        assert problem(answer) == (422, "bad_correction")
        assert cause in answer.json()["detail"]
    refusals = {
        "pages/1/elements/0": (422, "bad_correction"),
        "pages/1/elements/3": (404, "element_not_found"),
        "pages/2/elements/0": (404, "page_not_found"),
    }
    assert {path: problem(api.http.patch(f"{job}/{path}", json={"text": ""})) for path in refusals} == refusals
    assert problem(api.http.patch(f"{job}/tables/t2", json={"header_rows": 0})) == (404, "table_not_found")
    assert problem(api.correct(job, 1, 1, "1" * 2_000_000)) == (413, "too_large")
    assert api.get(f"{job}/result").content == before


@pytest.mark.parametrize(
    ("columns", "refusal"),
    [
        ({}, (409, "job_not_finished")),
        ({"state": "cancelled"}, (409, "no_result")),
        ({"owner": "b"}, (404, "job_not_found")),
    ],
)
def test_only_ones_own_finished_job_is_reviewed(api, columns, refusal):
    job = api.job(**columns)
    assert problem(api.correct(job, 0, 0, "")) == problem(api.http.post(f"{job}/approve")) == refusal


def test_corrected_text_stays_text_in_every_export(api):
    job, formula, markup = api.job(result(doubtful())), '=HYPERLINK("x")', "<img src=x> [a](b) | c"
    for place in ((0, 0, formula), (1, 1, formula), (2, 0, markup)):
        api.correct(job, *place).raise_for_status()
    api.http.patch(f"{job}/pages/1/elements/1", json={"text": f"# {markup}"}).raise_for_status()
    got = {name: api.get(f"{job}/result", format=name).content for name in ("csv", "xlsx", "html", "md", "jsonl")}
    assert list(csv.reader(io.StringIO(got["csv"].decode("utf-8-sig"))))[1] == ["Taxi", f"'{formula}"]
    cells = [cell for sheet in openpyxl.load_workbook(io.BytesIO(got["xlsx"])) for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if cell.value == formula} == {"s"}
    assert all(b"<img" not in got[name] and b"&lt;img src=x&gt;" in got[name] for name in ("html", "md"))
    assert rb"\[a\](b) \| c" in got["md"]
    assert b"\n\\# " in got["md"]
    assert json.loads(got["jsonl"].splitlines()[1])["cells"] == ["Taxi", formula]


def test_a_retry_discards_corrections_only_when_told_to(api):
    batch = BatchRow(id=names.new_id("bat"), owner=KEYLESS_OWNER, base_url="", created_at=0)
    with api.store.database.write() as session:
        session.add(batch)
    kept, approved, _ = (api.job(result(page(written("a|b"), unread=True)), batch_id=batch.id) for _ in range(3))
    api.correct(kept, 0, 0, "c")
    api.http.post(f"{approved}/approve").raise_for_status()
    assert problem(api.http.post(f"{kept}/retry")) == (409, "has_corrections")
    assert api.http.post(f"/v1/batches/{batch.id}/retry").json()["counts"]["queued"] == 1
    assert api.get(approved).json()["review"]["approved_at"]
    assert api.get(f"{kept}/tables/t1").json()["rows"] == [["c", "b"]]
    assert problem(api.http.post(f"{approved}/retry", data={"locale": "de"})) == (409, "has_corrections")
    assert api.http.post(f"{approved}/retry?discard_corrections=true").json()["review"] is None
    assert problem(api.http.post(f"/v1/batches/{batch.id}/retry")) == (409, "has_corrections")
    job = retry.retry(api.store, api.renderers, KEYLESS_OWNER, id_of(kept), {}, {}, discard=True)
    assert (job.state, job.original_key, job.is_corrected) == ("queued", None, False)
    with api.store.database.read() as session:
        erased = session.scalars(select(Task.target).where(Task.kind == "erase", Task.target.contains(job.id))).all()
    assert (len(erased), job.previous_key, job.previous_key in erased) == (1, names.result(job.id, 0), False)


def test_a_page_that_was_read_without_the_layout_model_can_be_retried(api):
    part = page(written("a|b"))
    part.doubts = [Doubt(kind="layout", detail="The analysis failed.", page=1, bbox=BOX)]
    job = api.job(result(part))
    with api.store.database.write() as session:
        session.get_one(PageRow, (id_of(job), 1)).result = pack(part)
    assert "The analysis failed." in api.get(f"{job}/result", format="md").text
    assert api.http.post(f"{job}/retry").json()["progress"] == {"pages_done": 0, "pages_total": 1}


def test_each_kind_of_correction_is_in_the_history_and_can_be_undone(api):
    job = api.job(with_schema(typed(INVOICE), "invoice", None), options=Options("native", schema="invoice").shown)
    lines, named = {"page": 1, "bbox": [30, 165, 450, 210]}, {"Whiteout-Reviewer": "Zo%C3%AB"}
    original = api.get(f"{job}/result").content
    answers = [
        api.http.patch(f"{job}/extraction", json={"values": {"/seller": "ACME"}}, headers=named | {"If-Match": '"1"'}),
        api.http.post(f"{job}/tables", json=lines),
        api.http.put(f"{job}/tables/t1", json={"rows": [["Anvil", "80.00"], ["Rope", "2O.00"]], "header_rows": 0}),
        api.http.delete(f"{job}/doubts/0"),
        api.http.delete(f"{job}/tables/t1"),
        api.http.post(f"{job}/pages/1/elements", json={"bbox": [40, 20, 90, 28], "text": "Copy"}),
        api.http.post(f"{job}/approve"),
        api.http.post(f"{job}/revert", json={"revision": 2}),
        api.http.post(f"{job}/tables", json=lines),
    ]
    assert [answer.status_code for answer in answers] == [200, 201, 200, 204, 204, 201, 200, 200, 201]
    assert "".join(answer.headers["ETag"] for answer in answers).replace('"', "") == "234567789"
    assert (answers[0].json()["data"]["seller"], answers[7].json()["review"]["approved_at"]) == ("ACME", None)
    assert [answers[n].headers["Location"] for n in (5, 8)] == [f"{job}/pages/1/elements/0", f"{job}/tables/t2"]
    assert api.get(f"{job}/result", revision=8).content == api.get(f"{job}/result", revision=2).content != original
    assert api.get(f"{job}/result", revision=1).content == api.get(f"{job}/result", original=True).content == original
    items = api.get(f"{job}/history").json()["items"]
    assert " ".join(f"{item['revision']}:{item['action']}" for item in items) == (
        "1:read 2:set_values 3:add_table 4:reshape_table 5:accept_doubt 6:remove_table 7:add_element 7:approve"
        " 8:revert 9:add_table"
    )
    assert ([item["by"] for item in items[:3]], items[8]["reverted_to"]) == ([KEYLESS_OWNER, "Zoë", KEYLESS_OWNER], 2)
    assert items[1]["changes"] == [{"pointer": "/extraction/data/seller", "old": "Acme Tools GmbH", "new": "ACME"}]


def test_a_revision_from_before_a_retry_is_refused_and_the_history_goes_with_its_job(api):
    job = api.job(whole := result(doubtful()))
    api.correct(job, 1, 1, "12.50")
    assert problem(api.http.post(f"{job}/revert", json={"revision": 3})) == (404, "revision_not_found")
    assert problem(api.http.patch(f"{job}/extraction", json={"values": {"/a": 1}})) == (409, "no_schema")
    assert problem(api.http.post(f"{job}/approve", headers={"Whiteout-Reviewer": "%FF"})) == (422, "bad_option")
    api.http.post(f"{job}/retry?discard_corrections=true", data={"locale": "de"}, headers={"Whiteout-Reviewer": "Al"})
    api.store.files.put(names.result(id_of(job), 1), encoded(whole))
    with api.store.database.write() as session:
        lifecycle.finish(session, api.store.settings, finding.job(session, KEYLESS_OWNER, id_of(job)), whole)
    items = api.get(f"{job}/history").json()["items"]
    assert [(item["action"], item["restorable"]) for item in items] == [
        ("read", False), ("correct_table", False), ("retry", True), ("read", True),
    ]  # fmt: skip
    assert (items[1]["changes"][0]["pointer"], items[2]["by"]) == ("/tables/0/rows/1/1", "Al")
    assert problem(api.http.post(f"{job}/revert", json={"revision": 2})) == (409, "revision_gone")
    api.http.delete(job).raise_for_status()
    with api.store.database.read() as session:
        assert session.scalars(select(HistoryRow).where(HistoryRow.job_id == id_of(job))).all() == []


def test_an_item_of_the_history_is_small_however_much_was_changed(api):
    job = api.job(result(doubtful()))
    api.http.put(f"{job}/tables/t1", json={"rows": [["x" * 3000, str(n)] for n in range(60)]}).raise_for_status()
    answer = api.get(f"{job}/history")
    assert (len(answer.content) < 34_000, answer.json()["items"][1]["changes_omitted"]) == (True, True)


def test_a_job_that_failed_is_done_once_its_page_is_typed(api):
    job = api.job(result(failed_page(1, (612, 792), "pt", Problem(code="render_failed", detail="No."))))
    assert api.http.post(f"{job}/pages/1/elements", json={"bbox": [0, 0, 612, 792], "text": ""}).status_code == 204
    done, failed = api.get(job).json(), api.http.post(f"{job}/revert", json={"revision": 1}).json()
    assert (done["state"], done["error"], failed["state"], failed["error"]["detail"]) == ("done", None, "failed", "No.")


def test_a_big_result_is_revised_by_a_child(api, monkeypatch):
    monkeypatch.setattr(exporting, "BIG", 0)
    job = api.job(result(doubtful()), webhook_url=HOOK)
    assert api.correct(job, 1, 1, "12.50").json()["rows"][1] == ["Taxi", "12.50"]
    assert api.http.put(f"{job}/tables/t1", json={"rows": [["Taxi"]]}).json()["n_cols"] == 1
    assert api.http.post(f"{job}/approve").json()["review"]["approved_at"]


def test_a_revision_stores_only_what_changed_and_goes_with_its_job(api):
    job = api.job(statement(60).assembled())
    for row in (1500, 2500):
        assert api.correct(job, row, 2, "Post").json()["rows"][row][2] == "Post"
    api.http.post(f"{job}/approve").raise_for_status()
    folder = api.store.files.path(names.source(id_of(job))).parent
    *revisions, original = sorted(path.stat().st_size for path in folder.glob("result.*"))
    assert (len(revisions), max(revisions) < original / 8) == (3, True)
    rows = api.get(f"{job}/tables/t1").json()["rows"]
    assert [n for n, row in enumerate(rows) if row[2] == "Post"] == [1500, 2500]
    api.http.delete(job).raise_for_status()
    assert not folder.exists()


def test_two_services_that_correct_at_once_lose_nothing(postgres, seaweed, tmp_path, monkeypatch):
    shared = {"database_url": postgres.new_database(), "storage_url": f"s3://{seaweed.bucket}/review"}
    for name, value in seaweed.environment.items():
        monkeypatch.setenv(name, value)
    with ExitStack() as stack:
        both = [Api(stack, data_dir=tmp_path / name, **shared) for name in "ab"]
        job = both[0].job(result(page(written("; ".join(["a|b"] * 8)))))
        with ThreadPoolExecutor(8) as pool:
            answers = pool.map(lambda row: both[row % 2].correct(job, row, 1, f"new {row}").status_code, range(8))
        assert set(answers) == {200}
        assert both[1].get(f"{job}/tables/t1").json()["rows"] == [["a", f"new {row}"] for row in range(8)]
        assert both[1].get(f"{job}/result", original=True).json()["tables"][0]["rows"] == [["a", "b"]] * 8
