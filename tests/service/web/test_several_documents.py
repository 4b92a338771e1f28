"""Tests, in Chromium, how the web page shows and changes the documents of one file."""

import re
from contextlib import closing

import pymupdf
import pytest
from playwright.sync_api import expect

from layout.result import Document, Extraction, Flag, Original
from tests.support import results, statements
from tests.support.browser import Tab
from tests.support.documents import Layout, draw
from tests.support.invoices import invoice_pdf
from tests.support.running import KEYS, Service

ROWS = ".document-rows > div"


@pytest.fixture(scope="module")
def service(browser, tmp_path_factory):
    with closing(Service(tmp_path_factory.mktemp("documents")).start()) as service:
        yield service


@pytest.fixture
def tab(browser, service):
    with closing(Tab(browser, service, KEYS["acme"])) as tab:
        yield tab
        assert not tab.errors


@pytest.fixture(scope="module")
def job(service):
    return service.ended(service.job(invoice_pdf().tobytes(), schema="invoice"))


def open_made_up(tab, job, documents):
    """Opens a job as if it had these documents, and returns a list that gathers the corrections that are sent."""
    result, sent = results.result(results.page(("text", "A page"))), []
    pages = [number for document in documents for number in document.pages]
    result.pages = [result.pages[0].model_copy(update={"number": number}) for number in pages]
    result.documents = documents
    image = tab.service.get(f"/v1/jobs/{job['id']}/pages/1/image").content

    def record(route):
        path, body = route.request.url.split(job["id"])[1], route.request.post_data_json
        sent.append((path, {name: part for name, part in body.items() if part}))
        if "=" in path:
            del documents[int(path.split("=")[1])].extraction.flags[0]
        route.fulfill(json={}, headers={"ETag": '"1"'})

    about = job | {"options": {"schema": "auto"}, "review": job["review"] | {"needed": True}}
    tab.page.route(f"**/v1/jobs/{job['id']}", lambda route: route.fulfill(json=about))
    tab.page.route("**/image", lambda route: route.fulfill(body=image))
    tab.page.route("**/result?*", lambda route: route.fulfill(body=result.model_dump_json(), headers={"ETag": '"1"'}))
    tab.page.route(re.compile("/v1/.*/(documents|extraction)"), record)
    tab.open(job)
    return sent


def flagged(data, pointer, code):
    return Extraction(status="partial", data=data, flags=[Flag(pointer=pointer, code=code, detail=f"It is {code}.")])


def test_three_hundred_documents_are_listed_reviewed_and_changed_by_keyboard(tab, job):
    values = ({"seller": f"<b>Shop {n + 1}", "total": 1000.5 + n} for n in range(300))
    documents = [
        Document(kind="invoice", pages=[2 * n + 1, 2 * n + 2], confidence=1, extraction=Extraction(status="complete", data=data))
        for n, data in enumerate(values)
    ]
    documents[1].kind, documents[1].extraction = "other", None
    documents[2].kind, documents[2].extraction = "bank_statement", flagged({"holder": "Ann"}, "/holder", "unsure")
    documents[250].extraction = flagged({"total": 5}, "", "unsure_pages")
    documents[280].extraction = flagged({"total": 6}, "", "unsure_kind")
    documents[299].duplicate_of = Original(file="in/first.pdf", job_id=job["id"], document=4)
    sent = open_made_up(tab, job, documents)
    tab.expect_text(".documents", "300 documents · 3 to check · 1 duplicate")
    tab.find(ROWS).nth(1).click()
    tab.expect_text(".documents", "no invoice, receipt or bank statement")
    tab.press("End")
    expect(tab.find(".document-rows :focus")).to_have_text("300Invoicepages 599–600Duplicate<b>Shop 3001,299.50Complete")
    expect(tab.find(".document-rows :focus")).to_be_in_viewport()
    expect(tab.page.get_by_alt_text("Page 599")).to_be_visible()
    tab.page.screenshot(path="/tmp/web28_a.png")
    tab.page.get_by_role("link", name="document 5 of first.pdf").click()
    tab.expect_text(".fields", "Document 5 · Invoice, pages 9–10")
    tab.press("n")
    tab.expect_text(".panel :focus", "Holder: It is unsure.")
    tab.expect_text(".fields", "Closing balance")

    tab.button("Review", "#job header").click()
    tab.expect_text(".question", "Document 251 · Invoice, pages 501–502")
    tab.page.screenshot(path="/tmp/web28_b.png")
    tab.press("Enter")
    tab.expect_text(".question", "Check what kind")
    tab.press("ArrowDown")
    tab.press("Enter")
    tab.expect_text(".modal", "Saving confirms the pages and the kind of 1 unsure document.")
    tab.page.screenshot(path="/tmp/web28_c.png")
    for key in ("ArrowRight", "Alt+s", "ArrowLeft", "Alt+j", "ArrowDown", "Alt+j", "Control+z", "Alt+k", "r"):
        tab.press(key)
    tab.page.screenshot(path="/tmp/web28_d.png")
    documents[280].extraction.flags.clear()
    tab.press("Control+Enter")
    tab.expect_text(".question", "Document 3 · Bank statement")
    tab.page.keyboard.type("Anne")
    tab.press("Enter")
    tab.expect_text(".question", "Everything is checked")
    tab.page.screenshot(path="/tmp/web28_e.png")
    confirmed, (path, body), typed = sent
    assert confirmed == ("/extraction?document=250", {"dismiss": [{"pointer": "", "code": "unsure_pages"}]})
    assert (path, len(body["documents"])) == ("/documents", 300)
    assert body["documents"][279:281] == [{"kind": "invoice", "pages": [559, 560, 561]}, {"kind": "receipt", "pages": [562]}]
    assert typed == ("/extraction?document=2", {"texts": {"/holder": "Anne"}})
