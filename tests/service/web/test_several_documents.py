"""Tests, in Chromium, how the web page shows and changes the documents of one file."""

import re
from contextlib import closing
from pathlib import Path

import pymupdf
import pytest
from playwright.sync_api import expect

from layout.result import Document, Extraction, Flag, Original
from tests.support import results, statements
from tests.support.running import Service

SAMPLES = Path(__file__).parents[3] / "samples"
ROWS = ".document-rows > div"


@pytest.fixture(scope="module")
def service(browser, tmp_path_factory):
    with closing(Service(tmp_path_factory.mktemp("documents")).start()) as service:
        yield service


@pytest.fixture(scope="module")
def job(service):
    """Returns a job with two invoices and a statement, under the schema `invoice`."""
    return service.ended(service.job(bundle(8), schema="invoice"))


def bundle(transactions, *others):
    invoices = (pymupdf.open(SAMPLES / f"invoices/invoice-{n}.pdf") for n in (1, 2))
    whole = pymupdf.open()
    for part in (*invoices, statements.statement(statements.transactions(transactions)), *map(pymupdf.open, others)):
        whole.insert_pdf(part)
    return whole.tobytes()


def downloads(tab):
    return tab.find("#job > header .menu b").all_text_contents()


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


def test_a_dropped_bundle_shows_each_document_and_its_values_boundaries_and_kinds_are_changed(tab, service):
    tab.open()
    tab.choose_files(("bundle.pdf", bundle(45, SAMPLES / "expense_claim.pdf")))
    expect(tab.find(f"{ROWS} b")).to_have_text(["Invoice", "Invoice", "Bank statement", "Other"])
    job = service.jobs()[0]
    tab.find(ROWS).nth(1).click()
    tab.find(".fields [data-pointer='/number']").dblclick()
    tab.find(".question textarea").fill("B-2")
    tab.press("Enter")
    tab.expect_text(f"{ROWS}[aria-selected=true]", "B-2")
    numbers = [document["extraction"]["data"]["number"] for document in service.result(job)["documents"][:2]]
    assert numbers == ["N-718927", "B-2"]
    assert downloads(tab)[-2:] == ["Data as CSV", "OFX"]
    tab.press("d")
    tab.expect_text(".fields", "Document 3 · Bank statement, pages 3–4")

    tab.press("e")
    tab.find(".modal").get_by_label("Kind").select_option("other")
    tab.button("Page 4", ".modal").click()
    tab.button("Split before this page").click()
    tab.button("Page 5", ".modal").click()
    tab.button("Join with previous").click()
    tab.button("Save", ".modal").click()
    expect(tab.find(f"{ROWS} b + small")).to_have_text(["page 1", "page 2", "page 3", "pages 4–5"])
    tab.expect_text(f"{ROWS}:nth-child(2)", "B-2")
    expect(tab.find("#job > header .menu b").last).to_have_text("Data as CSV")
    tab.button("History").click()
    tab.expect_text(".entries > li:first-child", "set the documents' pages and kinds")
    tab.expect_text(".entries > li:first-child", "Document 3, kind: Bank statement → Other")
    tab.expect_text(".entries > li:nth-child(2)", "Document 2, Number: QZ99905 → B-2")


def test_a_named_schema_asks_about_the_other_documents_and_then_about_each_ones_values(tab, service, job):
    tab.open(job)
    tab.press("n")
    tab.press("Enter")
    expect(tab.find(".draft-documents > li")).to_have_count(3)
    tab.press("Escape")
    tab.button("Review", "#job header").click()
    for text in ("has several documents", "seems to be a bank statement", "IBANDocument 1", "IBANDocument 2"):
        tab.expect_text(".question", text)
        tab.press("Enter")
    tab.expect_text(".question", "Everything is checked")
    tab.press("Enter")
    tab.expect_text(".approval", "Approved")
    result = service.result(job)
    assert [document["extraction"]["reviewed"] for document in result["documents"][:2]] == [["/iban"], ["/iban"]]
    assert result["extraction"]["flags"] == []


def test_a_file_of_another_kind_opens_at_its_text_offers_no_data_and_has_its_kind_confirmed(tab, job):
    unsure = Flag(pointer="", code="unsure_kind", detail="It could be a receipt.")
    sent = open_made_up(tab, job, [Document(kind="other", pages=[1], confidence=0.6, flags=[unsure])])
    tab.expect_text(".documents", "Other, page 1")
    expect(tab.page.get_by_role("tab", selected=True)).to_have_text("Text")
    assert downloads(tab)[-1] == "Markdown"
    tab.button("Review", "#job header").click()
    tab.button("Confirm the pages and the kind").click()
    tab.expect_text(".question", "Everything is checked")
    assert sent == [("/documents", {"documents": [{"kind": "other", "pages": [1]}]})]


def test_three_hundred_documents_are_listed_reviewed_and_changed_by_keyboard(tab, job):
    values = ({"seller": f"<b>Shop {n + 1}", "total": 1000.5 + n} for n in range(300))
    documents = [
        Document(
            kind="invoice",
            pages=[2 * n + 1, 2 * n + 2],
            confidence=1,
            extraction=Extraction(status="complete", data=data),
        )
        for n, data in enumerate(values)
    ]
    documents[1].kind, documents[1].extraction = "other", None
    documents[2].kind, documents[2].extraction = "bank_statement", flagged({"holder": "Ann"}, "/holder", "unsure")
    documents[250].extraction = flagged({"total": 5}, "", "unsure_pages")
    documents[280].extraction = flagged({"total": 6}, "", "unsure_kind")
    documents[1].flags = [Flag(pointer="", code="unsure_kind", detail="It could be a receipt.")]
    documents[299].duplicate_of = Original(file="in/first.pdf", job_id=job["id"], document=4)
    sent = open_made_up(tab, job, documents)
    tab.expect_text(".documents", "300 documents · 4 to check · 1 duplicate")
    tab.find(ROWS).nth(1).click()
    tab.expect_text(".documents", "no invoice, receipt or bank statement")
    tab.press("End")
    expect(tab.find(".document-rows :focus")).to_have_text(
        "300Invoicepages 599–600Duplicate<b>Shop 3001,299.50Complete"
    )
    expect(tab.find(".document-rows :focus")).to_be_in_viewport()
    expect(tab.page.get_by_alt_text("Page 599")).to_be_visible()
    tab.page.get_by_role("link", name="document 5 of first.pdf").click()
    tab.expect_text(".fields", "Document 5 · Invoice, pages 9–10")
    tab.press("n")
    tab.expect_text(".panel :focus", "It could be a receipt.")
    tab.press("n")
    tab.expect_text(".panel :focus", "Holder: It is unsure.")
    tab.expect_text(".fields", "Closing balance")

    tab.button("Review", "#job header").click()
    tab.expect_text(".question", "Document 2 · Other")
    tab.press("Enter")
    tab.expect_text(".question", "Document 251 · Invoice, pages 501–502")
    tab.press("Enter")
    tab.expect_text(".question", "Check what kind")
    tab.press("ArrowDown")
    tab.press("Enter")
    tab.expect_text(".modal", "Saving confirms the pages and the kind of 2 unsure documents.")
    for key in ("ArrowRight", "Alt+s", "ArrowLeft", "Alt+j", "ArrowDown", "Alt+j", "Control+z", "Alt+k", "r"):
        tab.press(key)
    documents[280].extraction.flags = documents[1].flags = []
    tab.press("Control+Enter")
    tab.expect_text(".question", "Document 3 · Bank statement")
    tab.page.keyboard.type("Anne")
    tab.press("Enter")
    tab.expect_text(".question", "Everything is checked")
    confirmed, (path, body), typed = sent
    assert confirmed == ("/extraction?document=250", {"dismiss": [{"pointer": "", "code": "unsure_pages"}]})
    assert (path, len(body["documents"])) == ("/documents", 300)
    assert body["documents"][279:281] == [
        {"kind": "invoice", "pages": [559, 560, 561]},
        {"kind": "receipt", "pages": [562]},
    ]
    assert typed == ("/extraction?document=2", {"texts": {"/holder": "Anne"}})
