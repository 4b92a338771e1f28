"""Duplicates and the exports of data, from real files, through the service and its client."""

import csv
import io
import zipfile
from contextlib import closing

import openpyxl
import pytest

import whiteout
from tests.support.invoices import cii, invoice_pdf
from tests.support.running import KEYS, Service
from tests.support.statements import statement, transactions


@pytest.fixture
def service(tmp_path):
    with closing(Service(tmp_path / "service", mode="native").start()) as service:
        yield service


def test_a_batch_s_duplicate_is_marked_wherever_it_is_given_out(service, receiver):
    files = [(f"{name}.pdf", invoice_pdf(cii()).tobytes()) for name in "ab"]  # each has other bytes
    batch = service.ended(service.batch([*files, ("c.pdf", statement(transactions(5)).tobytes())], schema="auto"))
    bank, copy, first = (job["id"] for job in service.jobs(batch_id=batch["id"]))
    late = service.job(files[1][1], schema="invoice", webhook_url=receiver.url)
    mark = {"file": "a.pdf", "job_id": first, "document": 0}
    assert [row["duplicate_of"] for row in receiver.wait_for(late).event["data"]["documents"]] == [mark]
    with whiteout.Client(service.url, KEYS["acme"]) as client:
        assert [client.result(job).documents[0].duplicate_of is None for job in (first, copy)] == [True, False]
        archive = zipfile.ZipFile(io.BytesIO(client.export_batch(batch["id"], "ofx,data")))
        assert [name for name in archive.namelist() if "data" not in name] == ["a.error.txt", "b.error.txt", "c.ofx"]
        assert (archive.read("c.ofx"), archive.read("c.ofx").count(b"<FITID>")) == (client.export(bank, "ofx"), 5)
        rows = csv.DictReader(io.StringIO(archive.read("b.data.csv").decode("utf-8-sig")))
        assert {row["Duplicate of"] for row in rows} == {"a.pdf, document 1"}
        book = openpyxl.load_workbook(io.BytesIO(client.export_batch(batch["id"], "sheet")))
        assert [row[4] for row in book["Invoices"].values] == ["Duplicate of", None, "a.pdf, document 1"]
        with pytest.raises(whiteout.WhiteoutError, match="No bank statement"):
            client.export(first, "ofx")
        (document,) = client.set_documents(copy, [("invoice", [1])])
        assert document.duplicate_of.model_dump() == mark
        client.set_values(copy, {"/number": "A-18"}, document=0)
        assert client.result(copy).documents[0].duplicate_of is None
        client.delete(first)
        assert client.result(late["id"]).documents[0].duplicate_of.job_id == copy
