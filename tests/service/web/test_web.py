"""Tests the web page in Chromium, against a running service that has keys."""

import ast
import io
import json
import re
import zipfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

import httpx
import openpyxl
import pytest
from playwright.sync_api import expect

from tests.support import results, statements
from tests.support.browser import Tab
from tests.support.documents import Layout, Table, draw, five_tables
from tests.support.filling import Filler, obj
from tests.support.invoices import cii, invoice_pdf
from tests.support.model_server import Refuse
from tests.support.receipts import ROWS, locked, receipts
from tests.support.running import KEYS, Service
from tests.support.simulated_qwen import SimulatedQwen, table_html
from tests.support.zips import zipped
from workers.config.options import as_fields

pytestmark = pytest.mark.usefixtures("clerk")

STROKE_POINTS = 3  # A highlight's outline may reach this far past its box.
ROOT = Path(__file__).parents[3]
RAISED = re.compile(r'(\w+)\(\s*(?:code=)?"([a-z_]+)",\s*(?:detail=)?f?("[A-Z`{-][^"\n]* [^"\n]*")')


@pytest.fixture(scope="module")
def service(browser, model, tmp_path_factory):
    with closing(Service(tmp_path_factory.mktemp("web"), vlm_url=model.url, max_upload_mb=1).start()) as service:
        yield service


@pytest.fixture(scope="module")
def statement(service):
    """Returns a job with one table over three pages, and its result."""
    job = service.ended(service.job(statements.statement(statements.transactions(70)).tobytes(), mode="native"))
    return job, service.result(job)


@pytest.fixture
def fills(model, clerk):
    """Puts a model that fills schemas in the clerk's place."""
    yield lambda filler: setattr(model, "model", filler)
    model.model = clerk


def cell_of(result, text):
    return next(cell for table in result["tables"] for cell in table["cells"] if cell["text"] == text)


def near(bbox):
    return pytest.approx(bbox, abs=STROKE_POINTS)


def test_the_page_is_served_without_a_key_under_a_strict_policy(service):
    page, script = (httpx.get(f"{service.url}/{path}") for path in ("", "web/main.js"))
    policy = page.headers["content-security-policy"]
    assert (page.status_code, page.headers["content-type"]) == (200, "text/html; charset=utf-8")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert script.headers["content-type"].startswith("text/javascript")
    assert httpx.get(script.url, headers={"If-None-Match": script.headers["etag"]}).status_code == 304


def test_it_asks_for_a_key_and_shows_only_that_owners_jobs(browser, service):
    service.job(name="of acme.pdf")
    with closing(service.client("globex")) as globex:
        globex.post("/v1/jobs", files={"file": ("of globex.pdf", receipts())})
    with closing(Tab(browser, service)) as tab:
        tab.open()
        tab.find("#key-dialog [name=key]").fill("wrong")
        tab.press("Enter")
        tab.expect_text("#key-dialog", "not one of this service's")
        tab.find("#key-dialog [name=key]").fill(KEYS["globex"])
        tab.press("Enter")
        expect(tab.find("#jobs bdi")).to_have_text(["of globex.pdf"])
        tab.page.reload()
        tab.find("#jobs a").click()
        expect(tab.find(".paper img")).to_be_visible()
        assert tab.page.evaluate("localStorage.length") == 0
        tab.choose_files(("locked, of globex.pdf", locked(password="sesame")))
        tab.expect_text(".notification", "is locked")
        tab.find("#search").fill("of globex")
        tab.button("Delete").click()
        tab.button("Cancel", "#delete-dialog").click()
        tab.button("API key").click()
        tab.button("Forget the key").click()
        tab.expect_text("#jobs-note", "needs an API key")
        expect(tab.find("#jobs li, .paper")).to_have_count(0)
        expect(tab.find("#search")).to_have_value("")
        assert "globex" not in tab.page.content()
        assert "job_" not in tab.page.url
        assert not tab.errors


def test_a_dropped_file_shows_its_pages_as_they_are_read_and_can_be_cancelled_retried_and_deleted(tab, service, clerk):
    clerk.held.update({1, 2})
    tab.open()
    tab.find("#extract select").select_option("")
    tab.drop_files(("live.pdf", receipts(1, 2)))
    tab.expect_text(".job-progress", "0 of 2 pages read")
    tab.expect_text(".panel", "has not been read yet")
    clerk.held.remove(1)
    tab.expect_text(".job-progress", "1 of 2 pages read")
    tab.expect_text("#jobs [aria-current]", "1 of 2 pages")
    expect(tab.find(".panel td")).to_have_text(ROWS[1])
    tab.button("Cancel").click()
    tab.expect_text(".heading", "Cancelled")
    tab.expect_text(".heading", "1 of 2 pages read")
    tab.press("n")
    tab.expect_text(".panel :focus", "cancelled before this page was read")
    expect(tab.find(".step")).to_have_text(["Result Not read"])
    tab.button("Retry").click()
    tab.button("Retry", "#retry-dialog").click()
    tab.expect_text(".job-progress", "1 of 2 pages read")
    expect(tab.find(".step")).to_have_text(["Result Not read yet"])
    expect(tab.find(".job-progress li")).to_have_count(0)
    clerk.held.clear()
    tab.expect_text(".heading", "Clean")
    tab.expect_actions("Extract…", "Delete")
    expect(tab.find(".panel tbody td")).to_have_text(ROWS[1])
    tab.button("Delete").click()
    tab.button("Delete permanently").click()
    expect(tab.find("#welcome")).to_be_visible()
    expect(tab.find("#jobs")).not_to_contain_text("live.pdf")
    assert "live.pdf" not in [job["file"]["name"] for job in service.jobs()]


def test_a_lone_file_that_is_refused_says_why_and_a_locked_one_asks_for_its_password(tab):
    tab.open()
    tab.choose_files(("notes.txt", b"Not a document."))
    tab.expect_text(".notification:has-text('notes.txt')", "PDF")
    tab.choose_files(("locked.pdf", locked(3, password="sesame")))
    for password, answer in (("wrong", "is locked"), ("sesame", "does not open")):
        tab.expect_text(".notification:has-text('locked.pdf')", answer)
        tab.find(".notification input").fill(password)
        tab.press("Enter")
    expect(tab.cell("12.50")).to_be_visible()
    expect(tab.find(".notification strong")).to_have_text(["notes.txt"])


def test_several_files_are_one_batch_which_keeps_those_that_fail_and_unlocks_those_in_a_zip(tab, service):
    inside = {f"may/{name}.pdf": locked(password="sesame") for name in ("rent", "gas")}
    tab.open()
    tab.find("#extract select").select_option("")
    tab.find("#options-box summary").click()
    tab.find("#options [name=mode]").select_option("native")
    tab.choose_files(
        ("valid.pdf", receipts()),
        ("<b>notes.txt", b"Not a document."),
        ("huge.pdf", receipts() + b" " * 3_000_000),
        ("may.zip", zipped(inside)),
    )
    tab.expect_text(".notification:has-text('huge.pdf')", "larger than")
    tab.expect_text(".heading", "4 files · 1 done · 3 failed")
    tab.expect_text("#jobs [aria-current]", "valid.pdf and 3 more")
    expect(tab.find("#jobs")).not_to_contain_text("rent.pdf")
    expect(tab.find(".batch-files a")).to_have_text(["valid.pdf", "<b>notes.txt", *inside])
    tab.expect_text(".batch-files li:has-text('notes.txt') .file-error", "PDF")
    tab.expect_actions("Approve 1 complete", "Retry", "Extract…", "Delete")
    field = tab.page.get_by_label("The password of may/rent.pdf")
    field.fill("wrong")
    field.press("Enter")
    tab.expect_text(".batch-files li:has-text('rent.pdf')", "does not open")
    field.fill("sesame")
    field.press("Enter")
    tab.expect_text(".heading", "4 files · 3 done · 1 failed")
    tab.expect_actions("Approve 3 complete", "Extract…", "Delete")
    tab.find(".menu summary").click()
    name, content = tab.download(tab.button("CSV"))
    assert name == "valid.pdf and 3 more.csv.zip"
    assert {"valid.csv", "may/rent.csv", "may/gas.csv"} < set(zipfile.ZipFile(io.BytesIO(content)).namelist())
    tab.find(".batch-files a", has_text="notes.txt").click()
    tab.expect_text("#job > .notice", "PDF")
    tab.expect_actions("Delete")
    tab.button("Delete").click()
    tab.button("Delete permanently").click()
    tab.expect_text(".heading", "3 files · 3 done")
    tab.find(".menu summary").click()
    _, sheet = tab.download(tab.button("One workbook"))
    assert [row[0] for row in openpyxl.load_workbook(io.BytesIO(sheet))["Documents"].values][1:] == [
        "valid.pdf",
        *inside,
    ]
    tab.find("#search").fill("MAY.zip")
    expect(tab.find("#jobs bdi")).to_have_text(["valid.pdf and 2 more"])


def test_a_batch_is_cancelled_retried_and_deleted_as_one_and_goes_from_another_tab(tab, service, clerk):
    clerk.held.add(8)
    tab.open()
    tab.find("#extract select").select_option("")
    tab.drop_files(("june.zip", zipped({"a.pdf": receipts(8), "b.pdf": receipts(8)})))
    tab.expect_text(".heading", "2 to read")
    tab.expect_actions("Cancel", "Delete")
    tab.button("Cancel").click()
    tab.expect_text(".heading", "2 cancelled")
    clerk.held.clear()
    tab.button("Retry").click()
    tab.button("Retry", "#retry-dialog").click()
    tab.expect_text(".heading", "2 done")
    tab.find("#search").fill("jüne")
    expect(tab.find("#jobs bdi")).to_have_text(["june.zip"])
    tab.find("#search").fill("")
    other = tab.context.new_page()
    other.goto(tab.page.url)
    other.get_by_role("link", name="a.pdf", exact=True).click()
    expect(other.locator("#jobs")).to_contain_text("june.zip")
    expect(other.locator("h1")).to_have_text("a.pdf")
    tab.button("Delete").click()
    tab.button("Delete permanently").click()
    expect(other.locator("#job")).to_contain_text("no such job")
    for page in (tab.page, other):
        expect(page.locator("#jobs")).not_to_contain_text("june.zip")
    assert other.title() == "Whiteout"


def test_a_cancelled_batchs_retry_shows_why_each_file_cannot_be_read(tab, service, clerk):
    clerk.held.add(9)
    files = [(f"{name}.pdf", locked(9, password="sesame")) for name in ("rent", "gas")]
    batch = service.batch([*files, ("torn.pdf", b"%PDF-1.7")], password="sesame")
    service.post(f"/v1/batches/{batch['id']}/cancel").raise_for_status()
    clerk.held.clear()
    tab.open_batch(batch)
    for password, cause in (("", "is locked"), ("wrong", "does not open")):
        tab.button("Retry", "#job").click()
        tab.find("#retry-dialog [name=password]").fill(password)
        tab.press("Enter")
        expect(tab.find(".file-error > p:first-child")).to_contain_text([cause, cause, "damaged"])
    expect(tab.find(".batch-files .unlock")).to_have_count(2)


def test_a_schema_is_applied_to_a_batch_afterwards_and_what_is_complete_is_approved_at_once(tab, service):
    files = [("sound.pdf", invoice_pdf(cii()).tobytes()), ("odd.pdf", invoice_pdf(cii("191.00")).tobytes())]
    batch = service.ended(service.batch(files, mode="native"))
    tab.open_batch(batch)
    tab.expect_text(".heading", "Extract: Tables and text")
    tab.find("#extract select").select_option("invoice")
    tab.page.reload()
    expect(tab.find("#extract select")).to_have_value("invoice")
    tab.button("Extract…").click()
    tab.button("Extract", "#schema-dialog").click()
    expect(tab.find(".batch-files small")).to_have_text(["Data complete · 1 page", "Data to check · 1 page"])
    tab.expect_text(".heading", "0 approved, 2 waiting for approval")
    tab.button("Approve 1 complete").click()
    tab.expect_text(".heading", "1 approved, 1 waiting for approval")
    tab.expect_text(".heading", "Extract: Invoices")
    expect(tab.find(".batch-files .badge")).to_have_text(["Approved", "Needs review"])
    tab.find(".batch-files a", has_text="odd.pdf").click()
    tab.expect_text(".fields .notices", "Total: ")
    tab.expect_text(".branch:has-text('Lines')", "Unit price")


def test_dates_are_in_the_viewers_locale(browser, service, statement):
    job = statement[0]
    with closing(Tab(browser, service, KEYS["acme"], locale="de-DE", timezone_id="UTC")) as tab:
        tab.open(job)
        uploaded = datetime.fromisoformat(job["created_at"])
        tab.expect_text(".heading", f"Uploaded {uploaded:%d.%m.%Y, %H:%M}")
        tab.expect_text("#jobs [aria-current]", f"{uploaded:%d.%m.%Y}")


def problems_in_the_source():
    """Yields the code and the message of each error that the source spells out, with 7 for what it fills in."""
    for path in (path for top in ("layout", "workers", "service/api") for path in (ROOT / top).rglob("*.py")):
        for name, code, message in RAISED.findall(path.read_text()):
            if name != "BadOption" or code != "bad_setting":  # a service with one of those never starts
                yield {"code": code, "detail": as_fields(re.sub(r"{[^}]*}", "7", ast.literal_eval(message)))}


def test_pointers_and_errors_are_put_in_plain_words(tab):
    row = {"title": "Posten", "properties": {"p": {"title": "Preis"}}}
    own = {"$defs": {"row": row}, "properties": {"rows": {"anyOf": [{"items": {"$ref": "#/$defs/row"}}]}}}
    names = [
        ("/total", "invoice", "Total"),
        ("/items/2/unit_price", "invoice", "Line 3, unit price"),
        ("/other_accounts/0/transactions/4/date", "bank_statement", "Other account 1, transaction 5, date"),
        ("/seller_tax_id", "invoice", "Seller tax ID"),
        ("/rows/0/p", own, "Posten 1, Preis"),
        ("/dueDates/1", own, "Due dates, row 2"),
    ]
    tab.open()
    naming = "(all) => import('./web/field-names.js').then((m) => all.map(([at, schema]) => m.fieldName(at, schema)))"
    assert tab.page.evaluate(naming, names) == [name for *_, name in names]
    problems = list(problems_in_the_source())
    wording = "async (problems) => problems.map((await import('./web/error-messages.js')).problemMessage)"
    messages = tab.page.evaluate(wording, problems)
    assert len(messages) > 80
    assert [message for message in messages if re.search(r"`|--[a-z]|WHITEOUT_|=true|/v1|Bearer", message)] == []


def test_a_drop_that_is_too_large_for_one_request_goes_in_parts(tab):
    tab.open()
    tab.choose_files(*[(f"{name}.txt", b"x" * 400_000) for name in "abc"])
    tab.expect_text("#jobs li:has-text('3 files, part 1 of 2')", "2 files")
    tab.expect_text("#jobs li:has-text('3 files, part 2 of 2')", "1 file")


def test_a_file_with_a_long_path_shows_its_name_and_is_found_by_it(tab, service):
    folder, name = "accounts payable/2026/" * 8, "Müller and Sons, invoice 4711, second reminder.pdf"
    service.ended(service.batch([("deep.zip", zipped({folder + name: receipts()}))], mode="native"))
    tab.open()
    tab.find("#search").fill("MULLER")
    expect(tab.find("#jobs bdi:not(.batch-name)")).to_have_text([name])
    tab.find("#jobs a").click()
    expect(tab.find("h1")).to_have_text(name)
    tab.expect_text(".heading", folder)
    assert tab.find("#jobs bdi").evaluate("(name) => name.scrollWidth <= name.clientWidth")


def test_with_the_embedded_model_it_says_how_long_and_sends_auto_with_the_chosen_schema(tab, service):
    about = service.get("/about").json()
    assert (about["model"], about["mode"]) == ("server", "model")
    tab.page.route("**/about", lambda route: route.fulfill(json=about | {"model": "embedded"}))
    tab.open()
    tab.expect_text("#slow", "minutes")
    tab.find("#extract select").select_option("bank_statement")
    fields = "import('./web/options.js').then((options) => options.takeOptions())"
    assert tab.page.evaluate(fields) == {"mode": "auto", "schema": "bank_statement"}


def test_an_embedded_model_that_no_setting_asks_for_is_used_only_when_it_is_chosen(tab, service):
    about = service.get("/about").json() | {"model": "embedded", "mode": "native"}
    tab.page.route("**/about", lambda route: route.fulfill(json=about))
    tab.open()
    tab.page.wait_for_function("import('./web/service-info.js').then(({ serviceInfo }) => serviceInfo.model)")
    assert tab.page.evaluate("import('./web/options.js').then((options) => options.takeOptions())") == {
        "schema": "auto"
    }
    assert tab.find("#slow").is_hidden()
    tab.find("#options-box summary").click()
    tab.find("#options [name=mode]").select_option("model")
    tab.expect_text("#slow", "minutes")


def test_a_job_says_what_it_waits_for(tab, statement):
    job = statement[0]
    waiting = {"code": "model_unpaid", "detail": "The model server asks for payment (402)."}
    waiting_job = job | {"state": "queued", "finished_at": None, "review": None, "waiting": waiting}
    tab.page.route(f"**/v1/jobs/{job['id']}", lambda route: route.fulfill(json=waiting_job))
    tab.page.route("**/events", lambda route: route.abort())
    tab.open(job)
    tab.expect_text(".heading", "Waiting")
    tab.expect_text(".job-progress", "asks for payment")


def test_the_options_go_with_the_job_and_the_password_is_used_once(tab, service):
    tab.open()
    tab.find("#extract select").select_option("")
    tab.page.reload()
    tab.find("#options-box summary").click()
    tab.find("#options [name=mode]").select_option("native")
    tab.find("#options [name=pages]").fill("2")
    tab.find("#options [name=password]").fill("sesame")
    tab.find("#options [name=stitch]").check()
    tab.choose_files(("options.pdf", locked(1, 2, 3, password="sesame")))
    tab.expect_text(".heading", "1 of 3 pages · 1 table · no model")
    expect(tab.page.get_by_alt_text("Page 2")).to_be_visible()
    expect(tab.find("#options [name=password]")).to_have_value("")
    tab.find(".menu summary").click()
    assert b"only 1 of 3 pages (page 2)" in tab.download(tab.button("Markdown"))[1]
    assert service.jobs()[0]["options"].items() >= {"mode": "native", "pages": "2", "stitch": False}.items()


def test_a_cell_and_its_box_highlight_each_other_in_a_table_that_runs_over_pages(tab, statement):
    job, result = statement
    (table,), page = result["tables"], result["pages"][1]
    balances = [cell for cell in table["cells"] if cell["col"] == 4]
    first, *_, last = (cell for cell in balances if cell["page"] == 2)
    tab.open(job)
    tab.button("Continues on page 2").click()
    expect(tab.find(".panel th")).to_have_text(statements.HEADER)
    tab.expect_text(".table", f"rows {first['row'] + 1}–{last['row'] + 1} of 71")
    tab.cell(first["text"]).hover()
    assert tab.highlighted_box(page) == near(first["bbox"])
    tab.point_at(page, last["bbox"])
    expect(tab.find(".is-highlighted")).to_have_text(last["text"])
    expect(tab.find(".is-highlighted")).to_be_in_viewport()
    tab.page.reload()
    expect(tab.cell(first["text"])).to_be_visible()


def test_the_keyboard_walks_a_table_across_its_pages_in_a_narrow_window(tab, statement):
    job, result = statement
    table = result["tables"][0]
    row = next(cell["row"] for cell in table["cells"] if cell["page"] == 2)
    tab.page.set_viewport_size({"width": 380, "height": 700})
    tab.open(job)
    tab.press("j")
    tab.press("+")
    tab.button("Continued from page 1").focus()
    for key in ["Tab", *["ArrowRight"] * 4]:
        tab.press(key)
    expect(tab.find(":focus")).to_have_text(table["rows"][row][4])
    tab.press("ArrowUp")
    expect(tab.find(":focus")).to_have_text(table["rows"][row - 1][4])
    assert tab.highlighted_box(result["pages"][0]) == near(cell_of(result, table["rows"][row - 1][4])["bbox"])
    for part in (":focus", ".highlight"):
        expect(tab.find(part)).to_be_in_viewport()
    tab.find(".menu summary").press("Enter")
    expect(tab.find(".menu .card")).to_be_in_viewport(ratio=1)
    assert tab.page.evaluate("[...document.querySelectorAll('html, main')].every((box) => box.scrollWidth <= 380)")
    tab.page.get_by_role("link", name="Jobs").click()
    expect(tab.find("#jobs")).to_be_visible()


def test_the_steps_show_the_loop_what_was_whited_out_and_what_the_retry_added(tab, service, clerk):
    layout = Layout(five_tables().tables[:2])
    clerk.other = SimulatedQwen(layout, lambda call, number, whole: "loop" * (number == 1 and len(clerk.calls) == 1))
    job = service.ended(service.job(draw(layout).tobytes()))
    retry = service.result(job)["pages"][0]["attempts"][1]
    tab.open(job)
    expect(tab.find(".step")).to_have_text(["First pass looped", "Retry 1 + 2 cells", "Result Recovered, 100% read"])
    tab.press("a")
    tab.expect_text(".step-card code", "<td></td>")
    expect(tab.find(".paper .loop")).to_be_visible()
    expect(tab.find(".is-added-later")).to_have_text(["City hostel", "75.26"])
    tab.press("a")
    expect(tab.find(".is-added")).to_have_text(["City hostel", "75.26"])
    expect(tab.find(".masked rect")).to_have_count(len(retry["masked"]))
    tab.button("Show the image of request 2").click()
    sent = tab.page.get_by_alt_text("What request 2 sent")
    expect(sent).to_have_js_property("naturalWidth", clerk.calls[1][1].image.width)
    tab.press("a")
    expect(tab.page.get_by_alt_text("Page 1")).to_be_visible()
    expect(tab.find(".step-card, .masked")).to_have_count(0)


def test_one_key_goes_through_all_that_needs_review_and_the_list_filters_by_it(tab, service, clerk):
    answers = {4: ROWS, 5: [ROWS[0], ["Zeppelin", "72.50"]], 6: [ROWS[0], ["Zeppelin", ""]]}
    clerk.other = lambda call: table_html(answers[call.image.width // 32 - 14])
    job = service.ended(service.job(receipts(4, 5, 6), name="doubtful.pdf", model_only=True, max_retries=0))
    service.ended(service.job(name="valid.pdf", mode="native"))
    result = service.result(job)
    tab.open(job)
    tab.expect_text(".next-flagged", "2 to review")
    tab.press("n")
    expect(tab.find(".disputed:focus")).to_have_text("72.50")
    assert tab.highlighted_box(result["pages"][1]) == near(cell_of(result, "72.50")["bbox"])
    tab.press("n")
    tab.expect_text(".panel :focus", "Unread")
    assert tab.highlighted_box(result["pages"][2]) == near(result["pages"][2]["unread"][0]["bbox"])
    expect(tab.find("td.unread")).to_have_count(1)
    tab.press("Shift+N")
    tab.expect_text(".next-flagged", "1 of 2")
    tab.expect_text("#jobs", "valid.pdf")
    tab.page.get_by_role("checkbox", name="Needs review").check()
    doubtful = service.jobs(needs_review=True, in_batch=False)
    expect(tab.find("#jobs bdi:not(.batch-name)")).to_have_text([job["file"]["name"] for job in doubtful])
    tab.expect_actions("Review", "Retry", "Extract…", "Delete")
    tab.button("Review", "#job > header").click()
    expect(tab.find(".review-screen h2")).to_have_text("doubtful.pdf")
    cells = [{"row": cell_of(result, "72.50")["row"], "col": 1, "text": "12.50"}]
    service.http.patch(f"/v1/jobs/{job['id']}/tables/t1", json={"cells": cells}).raise_for_status()
    tab.press("Escape")
    expect(tab.find(".heading")).not_to_contain_text("disputed")
    tab.button("Approve").click()
    tab.expect_text(".heading", "Approved")
    clerk.other = None
    tab.button("Retry").click()
    tab.button("Retry", "#retry-dialog").click()
    tab.find("#retry-dialog").get_by_label("Discard the corrections").check()
    tab.button("Retry", "#retry-dialog").click()
    tab.expect_text(".heading", "Needs review")


def open_with_result(tab, job, *pages):
    """Opens a job with a made-up result in place of its own."""
    result = results.result(*pages)
    tab.page.route("**/result?*", lambda route: route.fulfill(body=result.model_dump_json()))
    tab.open(job)
    return result.model_dump()


def test_each_doubt_is_counted_marked_explained_and_reached_by_the_key(tab, statement):
    clear = results.page(("text", "Dear Sir"))
    doubtful = results.doubtful()
    second = results.page(*doubtful.tables, ("text", "Pay within 80 days."), number=2, doubts=doubtful.doubts)
    page = open_with_result(tab, statement[0], clear, second)["pages"][1]
    tab.expect_text(".heading", "1 disputed cell and 4 doubts")
    tab.expect_text(".next-flagged", "5 to review")
    items = [
        ("td.disputed", "72.50", "Disputed: a second reading has “12.50”.", results.BOX),
        ("td.disputed", "4,484.83", "It may be 4.484.83. Read by OCR, with 62% confidence.", results.BOX),
        (".notice", "Check table 1.", "The header could be two rows.", doubtful.doubts[1].bbox),
        (".text-block.disputed", "Pay within 80 days.", "It may be 8O.", results.line(1)),
        (".notice", "Check this.", "These figures are in no table.", results.MARGIN),
    ]
    for selector, text, why, bbox in items:
        tab.press("n")
        tab.expect_text(f"{selector}:focus", text)
        tab.expect_text(".caption", why)
        assert tab.highlighted_box(page) == near(bbox)
    expect(tab.find(".paper .disputed rect")).to_have_count(5)
    expect(tab.find("td.disputed")).to_have_count(2)
    tab.press("k")
    expect(tab.find(".disputed, .notices")).to_have_count(0)


def test_text_between_double_tildes_is_struck_out_and_nothing_else_is_markup(tab, statement):
    prices = results.table([["Price"], ["~~8.40~~ 7.15"], ["~~<b>9</b>~~ **a** ~~ b"]])
    doubts = [results.doubt("<i>Odd</i>", "t1")]
    open_with_result(tab, statement[0], results.page(prices, ("text", "Due ~~today~~ in May¹"), doubts=doubts))
    expect(tab.find(".panel td")).to_have_text(["8.40 7.15", "<b>9</b> **a** ~~ b"])
    expect(tab.find(".panel del")).to_have_text(["8.40", "<b>9</b>"])
    tab.expect_text(".notices", "<i>Odd</i>")
    tab.page.get_by_role("tab", name="Text").click()
    expect(tab.find(".text-block del")).to_have_text("today")


def test_every_format_downloads_with_the_key_and_a_documents_text_stays_text(tab, service):
    rows = [["Tag", "Use"], ["<b>bold</b>", "<img src=x>"], ["&amp; more", "</td></table>"]]
    document = draw(Layout([Table("<i>Markup</i>", rows)], ["<h1>A note</h1>"]))
    job = service.ended(service.job(document.tobytes(), name="<u>tags.pdf", mode="native"))
    tab.open(job)
    expect(tab.find("h1")).to_have_text("<u>tags.pdf")
    expect(tab.find(".panel :is(th, td)")).to_have_text([text for row in rows for text in row])
    _, sheet = tab.download(tab.button("as Excel"))
    assert tuple(rows[1]) in openpyxl.load_workbook(io.BytesIO(sheet)).worksheets[0].values
    tab.page.get_by_role("tab", name="Text").click()
    expect(tab.cell("<h1>A note</h1>")).to_be_visible()
    for at, kind in enumerate(["xlsx", "csv", "json", "jsonl", "html", "md"]):
        tab.find(".menu summary").click()
        name, content = tab.download(tab.find(".menu button").nth(at))
        assert name.endswith(f"tags.{kind}")
        assert kind == "xlsx" or content == service.get(f"/v1/jobs/{job['id']}/result?format={kind}").content


def test_a_field_highlights_the_box_that_it_cites_on_whatever_page(tab, statement):
    job, result = statement
    rows = result["tables"][0]["rows"]
    opening, ending = cell_of(result, rows[1][4]), cell_of(result, rows[-1][4])
    extraction = {
        "status": "partial",
        "data": {"in/out": {"opening": "<b>first</b>"}, "iban": None, "lines": [{"n": n} for n in range(250)]},
        "citations": {
            pointer: {"page": cell["page"], "bbox": cell["bbox"]}
            for pointer, cell in (("/in~1out/opening", opening), ("/lines/249/n", ending))
        },
        "error": {"code": "incomplete", "detail": "One value is in doubt."},
        "flags": [{"pointer": "/in~1out/opening", "code": "ambiguous_number", "detail": "It has two readings."}],
        "confidence": {"/iban": 0.998, "/lines/0/n": 0.57},
    }
    body = json.dumps(result | {"extraction": extraction})
    tab.page.route("**/result?*", lambda route: route.fulfill(body=body))
    tab.open(job)
    expect(tab.find(".fields .disputed")).to_have_text("<b>first</b>")
    tab.expect_text(".pair:has-text('iban')", "not given99%")
    expect(tab.find(".fields td").first).to_have_attribute("data-confidence", "57%")
    tab.expect_text("#job > header", "data: partial")
    tab.button("Show more").click()
    tab.cell("249").hover()
    assert tab.highlighted_box(result["pages"][-1]) == near(ending["bbox"])
    tab.page.mouse.move(0, 0)
    tab.press("n")
    tab.expect_text(".panel :focus", "In/out, opening: It has two readings.")
    assert tab.highlighted_box(result["pages"][0]) == near(opening["bbox"])


def test_a_schema_that_is_chosen_is_filled_and_a_failed_one_can_be_retried(tab, service, fills):
    def refuse(call):
        raise Refuse(400, "The grammar cannot be compiled.")

    fills(refuse)
    schema = obj(["amount"], amount="number") | {"title": "Fares"}
    schema["properties"]["amount"]["title"] = "Fare paid"
    schema = json.dumps(schema).encode()
    tab.open()
    tab.find("#options-box summary").click()
    tab.find("#extract select").select_option("invoice")
    tab.find("#options [name=schema]").set_input_files({"name": "schema.json", "mimeType": "", "buffer": schema})
    tab.page.wait_for_function("localStorage.getItem('whiteout-schema')?.includes('schema.json')")
    tab.page.reload()
    expect(tab.find("#extract option:checked")).to_have_text("schema.json")
    tab.find("#options-box summary").click()
    tab.find("#options [name=mode]").select_option("native")
    tab.choose_files(("filled.pdf", receipts()))
    tab.expect_text(".heading", "Extract: Fares")
    tab.expect_text(".fields .notice", "cannot be compiled")
    fills(Filler({"amount": "12.50"}))
    tab.button("Retry").click()
    tab.button("Retry", "#retry-dialog").click()
    tab.expect_text(".fields .badge", "Complete")
    expect(tab.find(".fields dt")).to_have_text(["Fare paid"])
    tab.cell("12.5").hover()
    result = service.result(service.jobs()[0])
    assert tab.highlighted_box(result["pages"][0]) == near(result["extraction"]["citations"]["/amount"]["bbox"])


def test_it_says_when_the_service_is_out_of_reach_and_follows_the_job_again(tab, service, clerk):
    clerk.held.add(7)
    job = service.job(receipts(7))
    tab.page.route("**/events", lambda route: route.abort(), times=1)
    tab.open(job)
    tab.context.set_offline(True)
    tab.choose_files(("later.pdf", receipts()))
    tab.expect_text(".notification", "cannot be reached")
    tab.context.set_offline(False)
    tab.expect_text(".job-progress", "0 of 1 page read")
    clerk.held.clear()
    tab.expect_text(".heading", "Clean")
    tab.button("Upload again").click()
    tab.expect_text(".heading", "later.pdf")
