"""A built-in schema through the command and through REST."""

import json
import subprocess
from contextlib import closing
from pathlib import Path

import pymupdf
import pytest

from layout.errors import BadOption
from layout.extraction.einvoice.limits import MAX_ATTACHED_BYTES
from tests.support.documents import save
from tests.support.filling import Filler
from tests.support.invoices import cii, invoice_pdf
from tests.support.model_server import ModelServer, Refuse
from tests.support.running import WHITEOUT, Service
from workers.extraction.schemas import read_schema_file, schema_or_name
from workers.render import jobs
from workers.render.source import identify


def stopped_server():
    server = ModelServer(None)
    server.stop()
    return server.url


def test_the_command_fills_an_invoice_though_the_model_is_down():
    save(invoice_pdf(cii()), Path("a.pdf"))
    command = [WHITEOUT, "parse", "a.pdf", "--mode", "native", "--schema", "invoice", "-o", "out"]
    command += ["--min-confidence", "0", "--schema-url", stopped_server()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, done.stderr
    result = json.loads(Path("out/a.json").read_bytes())
    assert (result["engine"]["options"]["min_confidence"], "without the model" in done.stderr) == (0, True)
    data = result["extraction"]["data"]
    assert (data["number"], data["seller"], data["total"]) == ("A-17", "Acme", 119)


@pytest.fixture(scope="module")
def schema_model():
    server = ModelServer(None)
    yield server
    server.stop()


@pytest.fixture(scope="module")
def service(schema_model, tmp_path_factory):
    with closing(Service(tmp_path_factory.mktemp("builtin"), schema_url=schema_model.url).start()) as service:
        yield service


def refuse(call):
    raise Refuse(400, "No.")


def test_a_retry_brings_the_schema_and_a_locked_file_s_attachment_is_kept(service, schema_model):
    schema_model.model, xml = refuse, cii("911.00")
    locked = invoice_pdf(xml).tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame")
    job = service.ended(service.job(locked, mode="native", password="sesame"))
    service.post(f"/v1/jobs/{job['id']}/retry", json={"schema": "invoice", "password": "sesame"}).raise_for_status()
    job = service.ended(job)
    extraction = service.result(job)["extraction"]
    assert (job["options"]["schema"], extraction["data"]["total"]) == ("invoice", 911)
    assert [(flag["pointer"], flag["code"]) for flag in extraction["flags"]] == [("/total", "attachment_differs")]
    assert [path.read_bytes() for path in service.folder.rglob("attachment.xml")] == [xml]
    refused = service.upload(locked, schema="invoices")
    assert (refused.status_code, "bank_statement" in refused.json()["detail"]) == (422, True)


def test_a_job_keeps_the_model_s_reading_and_a_retry_may_bring_a_threshold(service, schema_model):
    schema_model.model, invoice = Filler({"total": 119}), invoice_pdf().tobytes()
    job = service.ended(service.job(invoice, mode="native", schema="invoice"))
    schema_model.model = refuse
    (stored,) = service.folder.rglob("model-reading.*")
    assert json.loads(stored.read_bytes().removeprefix(b"1 "))["data"]["total"] == 119
    retry = f"/v1/jobs/{job['id']}/retry"
    service.post(retry, json={"min_confidence": 0}).raise_for_status()
    result = service.result(service.ended(job))
    assert (result["engine"]["options"]["min_confidence"], result["extraction"]["data"]["total"]) == (0, 119)
    assert "filled without the model" in service.log
    for refused in (service.post(retry, json={"min_confidence": 2}), service.upload(invoice, min_confidence=0.5)):
        assert (refused.status_code, "`min_confidence`" in refused.json()["detail"]) == (422, True)
    service.post(retry, json={"schema": {"properties": {"total": {"type": "number"}}}}).raise_for_status()
    assert "min_confidence" in service.now(job)["options"]
    service.delete(f"/v1/jobs/{job['id']}").raise_for_status()
    assert not stored.exists()


def test_a_file_of_that_name_comes_first_and_a_folder_does_not():
    Path("receipt").mkdir()
    Path("invoice").write_text('{"type": "object", "properties": {"a": {"type": "string"}}}')
    assert (read_schema_file(Path("receipt")), read_schema_file(Path("invoice"))["type"]) == ("receipt", "object")
    assert schema_or_name(b"Invoice\n", "It") == "invoice"
    with pytest.raises(BadOption, match="bank_statement"):
        read_schema_file(Path("statement"))


def test_an_attachment_is_known_by_its_content_and_cut_at_the_limit():
    def attached(xml, name):
        return jobs.attached_invoice(identify(save(invoice_pdf(xml, name), Path(f"{name}.pdf"))))

    assert (attached(cii(), "any.xml"), attached(b"<notes/>", "notes.xml"), attached(None, "none")) == (
        cii(),
        None,
        None,
    )
    assert len(attached(b" " * (2 * MAX_ATTACHED_BYTES), "factur-x.xml")) == MAX_ATTACHED_BYTES + 1
