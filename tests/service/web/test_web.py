"""The web page, in Chromium, against a running service that has keys."""

import io
import json
import zipfile
from contextlib import closing

import httpx
import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import results, statements
from tests.support.browser import Tab
from tests.support.documents import Layout, Table, draw, five_tables
from tests.support.filling import Filler, obj
from tests.support.model_server import Refuse
from tests.support.programs import program
from tests.support.receipts import ROWS, locked, receipts
from tests.support.running import KEYS, Service
from tests.support.simulated_qwen import SimulatedQwen, table_html
from tests.support.zips import zipped

pytestmark = pytest.mark.usefixtures("clerk")

STROKE = 3  # points: how far the line round a lit box may reach past it


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=chromium)) as browser:
        yield browser


@pytest.fixture(scope="module")
def service(browser, model, tmp_path_factory):
    with closing(Service(tmp_path_factory.mktemp("web"), vlm_url=model.url, max_upload_mb=1).start()) as service:
        yield service


@pytest.fixture
def tab(browser, service):
    with closing(Tab(browser, service, KEYS["acme"])) as tab:
        yield tab
        assert not tab.faults


@pytest.fixture(scope="module")
def statement(service):
    """A job with one table over three pages, and its result."""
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
    return pytest.approx(bbox, abs=STROKE)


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
        tab.says("#key-dialog", "not one of this service's")
        tab.find("#key-dialog [name=key]").fill(KEYS["globex"])
        tab.press("Enter")
        expect(tab.find("#jobs bdi")).to_have_text(["of globex.pdf"])
        tab.page.reload()
        tab.find("#jobs a").click()
        expect(tab.find(".paper img")).to_be_visible()
        assert tab.page.evaluate("localStorage.length") == 0
        tab.choose(("locked, of globex.pdf", locked(password="sesame")))
        tab.says(".refusal", "is locked")
        tab.find("#search").fill("of globex")
        tab.button("Delete").click()
        tab.button("Keep it").click()
        tab.button("API key").click()
        tab.button("Forget the key").click()
        tab.says("#jobs-note", "needs an API key")
        expect(tab.find("#jobs li, .paper")).to_have_count(0)
        expect(tab.find("#search")).to_have_value("")
        assert "globex" not in tab.page.content()
        assert "job_" not in tab.page.url
        assert not tab.faults


def test_a_dropped_file_shows_its_pages_as_they_are_read_and_can_be_cancelled_retried_and_deleted(tab, service, clerk):
    clerk.held.update({1, 2})
    tab.open()
    tab.drop(("live.pdf", receipts(1, 2)))
    tab.says(".activity", "0 of 2 pages read")
    tab.says(".panel", "has not been read yet")
    clerk.held.remove(1)
    tab.says(".activity", "1 of 2 pages read")
    tab.says("#jobs [aria-current]", "1 of 2 pages")
    expect(tab.find(".panel td")).to_have_text(ROWS[1])
    tab.button("Cancel").click()
    tab.says(".heading", "Cancelled")
    tab.says(".heading", "1 of 2 pages read")
    tab.press("n")
    tab.says(".panel :focus", "cancelled before this page was read")
    expect(tab.find(".step")).to_have_text(["Result Not read"])
    tab.button("Retry").click()
    tab.button("Read again").click()
    tab.says(".activity", "1 of 2 pages read")
    expect(tab.find(".step")).to_have_text(["Result Not read yet"])
    expect(tab.find(".activity li")).to_have_count(0)
    clerk.held.clear()
    tab.says(".heading", "Clean")
    tab.offers("Delete")
    expect(tab.find(".panel tbody td")).to_have_text(ROWS[1])
    tab.button("Delete").click()
    tab.button("Delete for good").click()
    expect(tab.find("#welcome")).to_be_visible()
    expect(tab.find("#jobs")).not_to_contain_text("live.pdf")
    assert "live.pdf" not in [job["file"]["name"] for job in service.jobs()]


def test_a_lone_file_that_is_refused_says_why_and_a_locked_one_asks_for_its_password(tab):
    tab.open()
    tab.choose(("notes.txt", b"Not a document."))
    tab.says(".refusal:has-text('notes.txt')", "PDF")
    tab.choose(("locked.pdf", locked(3, password="sesame")))
    for password, answer in (("wrong", "is locked"), ("sesame", "does not open")):
        tab.says(".refusal:has-text('locked.pdf')", answer)
        tab.find(".refusal input").fill(password)
        tab.press("Enter")
    expect(tab.cell("12.50")).to_be_visible()
    expect(tab.find(".refusal strong")).to_have_text(["notes.txt"])


def test_several_files_are_one_batch_which_keeps_those_that_fail_and_unlocks_those_in_a_zip(tab, service):
    inside = {f"may/{name}.pdf": locked(password="sesame") for name in ("rent", "gas")}
    tab.open()
    tab.find("#options-box summary").click()
    tab.find("#options [name=mode]").select_option("native")
    tab.choose(
        ("sound.pdf", receipts()),
        ("<b>notes.txt", b"Not a document."),
        ("huge.pdf", receipts() + b" " * 3_000_000),
        ("may.zip", zipped(inside)),
    )
    tab.says(".refusal:has-text('huge.pdf')", "larger than")
    tab.says(".heading", "4 files · 1 done · 3 failed")
    tab.says("#jobs [aria-current]", "sound.pdf and 3 more")
    expect(tab.find("#jobs")).not_to_contain_text("rent.pdf")
    expect(tab.find(".members a")).to_have_text(["sound.pdf", "<b>notes.txt", *inside])
    tab.says(".members li:has-text('notes.txt') .cause", "PDF")
    tab.offers("Retry", "Delete")
    field = tab.page.get_by_label("The password of may/rent.pdf")
    field.fill("wrong")
    field.press("Enter")
    tab.says(".members li:has-text('rent.pdf')", "does not open")
    field.fill("sesame")
    field.press("Enter")
    tab.says(".heading", "4 files · 3 done · 1 failed")
    tab.offers("Delete")
    tab.find(".menu summary").click()
    name, content = tab.saved(tab.button("CSV"))
    assert name == "sound.pdf and 3 more.csv.zip"
    assert {"sound.csv", "may/rent.csv", "may/gas.csv"} < set(zipfile.ZipFile(io.BytesIO(content)).namelist())
    tab.find(".menu summary").click()
    with tab.page.expect_request("**/v1/batches/*/sheet"):
        tab.button("One workbook").click()
    tab.find(".members a", has_text="notes.txt").click()
    tab.says("#job > .notice", "PDF")
    tab.offers("Delete")
    tab.button("Delete").click()
    tab.button("Delete for good").click()
    tab.says(".heading", "3 files · 3 done")


def test_a_batch_is_cancelled_retried_and_deleted_as_one_and_goes_from_another_tab(tab, service, clerk):
    clerk.held.add(8)
    tab.open()
    tab.drop(("june.zip", zipped({"a.pdf": receipts(8), "b.pdf": receipts(8)})))
    tab.says(".heading", "2 to read")
    tab.offers("Cancel", "Delete")
    tab.button("Cancel").click()
    tab.says(".heading", "2 cancelled")
    clerk.held.clear()
    tab.button("Retry").click()
    tab.button("Read again").click()
    tab.says(".heading", "2 done")
    other = tab.context.new_page()
    other.goto(tab.page.url)
    other.get_by_role("link", name="a.pdf", exact=True).click()
    expect(other.locator("#jobs")).to_contain_text("june.zip")
    expect(other.locator("h1")).to_have_text("a.pdf")
    tab.button("Delete").click()
    tab.button("Delete for good").click()
    expect(other.locator("#job")).to_contain_text("no such job")
    for page in (tab.page, other):
        expect(page.locator("#jobs")).not_to_contain_text("june.zip")
    assert other.title() == "Whiteout"


def test_a_drop_that_is_too_large_for_one_request_goes_in_parts(tab):
    tab.open()
    tab.choose(*[(f"{name}.txt", b"x" * 400_000) for name in "abc"])
    tab.says("#jobs li:has-text('3 files, part 1 of 2')", "2 files")
    tab.says("#jobs li:has-text('3 files, part 2 of 2')", "1 file")


def test_a_file_with_a_long_path_shows_its_name_and_is_found_by_it(tab, service):
    folder, name = "accounts payable/2026/" * 8, "Müller and Sons, invoice 4711, second reminder.pdf"
    service.ended(service.batch([("deep.zip", zipped({folder + name: receipts()}))], mode="native"))
    tab.open()
    tab.find("#search").fill("MÜLLER")
    expect(tab.find("#jobs bdi:not(.batch-name)")).to_have_text([name])
    tab.find("#jobs a").click()
    expect(tab.find("h1")).to_have_text(name)
    tab.says(".heading", folder)
    assert tab.find("#jobs bdi").evaluate("(name) => name.scrollWidth <= name.clientWidth")


def test_with_the_embedded_model_it_says_how_long_and_sends_auto_with_the_chosen_schema(tab, service):
    about = service.get("/about").json()
    assert (about["model"], about["mode"]) == ("server", "model")
    tab.page.route("**/about", lambda route: route.fulfill(json=about | {"model": "embedded"}))
    tab.open()
    tab.says("#slow", "minutes")
    tab.find("#extract select").select_option("bank_statement")
    fields = "import('./web/options.js').then((options) => options.takeOptions())"
    assert tab.page.evaluate(fields) == {"mode": "auto", "schema": "bank_statement"}


def test_an_embedded_model_that_no_setting_asks_for_is_used_only_when_it_is_chosen(tab, service):
    about = service.get("/about").json() | {"model": "embedded", "mode": "native"}
    tab.page.route("**/about", lambda route: route.fulfill(json=about))
    tab.open()
    tab.page.wait_for_function("import('./web/about.js').then(({ about }) => about.model)")
    assert tab.page.evaluate("import('./web/options.js').then((options) => options.takeOptions())") == {}
    assert tab.find("#slow").is_hidden()
    tab.find("#options-box summary").click()
    tab.find("#options [name=mode]").select_option("model")
    tab.says("#slow", "minutes")


def test_a_job_says_what_it_waits_for(tab, statement):
    job = statement[0]
    waiting = {"code": "model_unpaid", "detail": "The model server asks for payment (402)."}
    told = job | {"state": "queued", "finished_at": None, "review": None, "waiting": waiting}
    tab.page.route(f"**/v1/jobs/{job['id']}", lambda route: route.fulfill(json=told))
    tab.page.route("**/events", lambda route: route.abort())
    tab.open(job)
    tab.says(".heading", "Waiting")
    tab.says(".activity", "asks for payment")


def test_the_options_go_with_the_job_and_the_password_is_used_once(tab, service):
    tab.open()
    tab.find("#options-box summary").click()
    tab.find("#options [name=mode]").select_option("native")
    tab.find("#options [name=pages]").fill("2")
    tab.find("#options [name=password]").fill("sesame")
    tab.find("#options [name=stitch]").check()
    tab.choose(("options.pdf", locked(1, 2, 3, password="sesame")))
    tab.says(".heading", "1 of 3 pages · 1 table · no model")
    expect(tab.page.get_by_alt_text("Page 2")).to_be_visible()
    expect(tab.find("#options [name=password]")).to_have_value("")
    assert service.jobs()[0]["options"].items() >= {"mode": "native", "pages": "2", "stitch": False}.items()


def test_a_cell_and_its_box_light_each_other_in_a_table_that_runs_over_pages(tab, statement):
    job, result = statement
    (table,), page = result["tables"], result["pages"][1]
    balances = [cell for cell in table["cells"] if cell["col"] == 4]
    first, *_, last = (cell for cell in balances if cell["page"] == 2)
    tab.open(job)
    tab.button("Continues on page 2").click()
    expect(tab.find(".panel th")).to_have_text(statements.HEADER)
    tab.says(".table", f"rows {first['row'] + 1}–{last['row'] + 1} of 71")
    tab.cell(first["text"]).hover()
    assert tab.lit(page) == near(first["bbox"])
    tab.point_at(page, last["bbox"])
    expect(tab.find(".is-lit")).to_have_text(last["text"])
    expect(tab.find(".is-lit")).to_be_in_viewport()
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
    assert tab.lit(result["pages"][0]) == near(cell_of(result, table["rows"][row - 1][4])["bbox"])
    for part in (":focus", ".lit"):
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
    tab.says(".story code", "<td></td>")
    expect(tab.find(".paper .loop")).to_be_visible()
    expect(tab.find(".is-later")).to_have_text(["City hostel", "75.26"])
    tab.press("a")
    expect(tab.find(".is-added")).to_have_text(["City hostel", "75.26"])
    expect(tab.find(".whited rect")).to_have_count(len(retry["masked"]))
    tab.button("Show the image of request 2").click()
    sent = tab.page.get_by_alt_text("What request 2 sent")
    expect(sent).to_have_js_property("naturalWidth", clerk.calls[1][1].image.width)
    tab.press("a")
    expect(tab.page.get_by_alt_text("Page 1")).to_be_visible()
    expect(tab.find(".story, .whited")).to_have_count(0)


def test_one_key_goes_through_all_that_needs_review_and_the_list_filters_by_it(tab, service, clerk):
    answers = {4: ROWS, 5: [ROWS[0], ["Zeppelin", "72.50"]], 6: [ROWS[0], ["Zeppelin", ""]]}
    clerk.other = lambda call: table_html(answers[call.image.width // 32 - 14])
    job = service.ended(service.job(receipts(4, 5, 6), name="doubtful.pdf", model_only=True, max_retries=0))
    service.ended(service.job(name="sound.pdf", mode="native"))
    result = service.result(job)
    tab.open(job)
    tab.says(".review", "2 to review")
    tab.press("n")
    expect(tab.find(".disputed:focus")).to_have_text("72.50")
    assert tab.lit(result["pages"][1]) == near(cell_of(result, "72.50")["bbox"])
    tab.press("n")
    tab.says(".panel :focus", "Unread")
    assert tab.lit(result["pages"][2]) == near(result["pages"][2]["unread"][0]["bbox"])
    expect(tab.find("td.unread")).to_have_count(1)
    tab.press("Shift+N")
    tab.says(".review", "1 of 2")
    tab.says("#jobs", "sound.pdf")
    tab.page.get_by_role("checkbox", name="Needs review").check()
    doubtful = service.jobs(needs_review=True, in_batch=False)
    expect(tab.find("#jobs bdi:not(.batch-name)")).to_have_text([job["file"]["name"] for job in doubtful])
    tab.offers("Review", "Retry", "Delete")
    tab.button("Review", "#job > header").click()
    expect(tab.find(".reviewing h2")).to_have_text("doubtful.pdf")
    cells = [{"row": cell_of(result, "72.50")["row"], "col": 1, "text": "12.50"}]
    service.http.patch(f"/v1/jobs/{job['id']}/tables/t1", json={"cells": cells}).raise_for_status()
    tab.press("Escape")
    expect(tab.find(".heading")).not_to_contain_text("disputed")
    tab.button("Approve").click()
    tab.says(".heading", "Approved")
    clerk.other = None
    tab.button("Retry").click()
    tab.button("Read again").click()
    tab.page.get_by_label("Discard the corrections").check()
    tab.button("Read again").click()
    tab.says(".heading", "Needs review")


def open_as(tab, job, *pages):
    """Open a job, with a result that is made by hand in place of its own."""
    whole = results.result(*pages)
    tab.page.route("**/result?*", lambda route: route.fulfill(body=whole.model_dump_json()))
    tab.open(job)
    return whole.model_dump()


def test_each_doubt_is_counted_marked_explained_and_reached_by_the_key(tab, statement):
    clear = results.page(("text", "Dear Sir"))
    doubtful = results.doubtful()
    second = results.page(*doubtful.tables, ("text", "Pay within 80 days."), number=2, doubts=doubtful.doubts)
    page = open_as(tab, statement[0], clear, second)["pages"][1]
    tab.says(".heading", "1 disputed cell and 4 doubts")
    tab.says(".review", "5 to review")
    stops = [
        ("td.disputed", "72.50", "Disputed: a second reading has “12.50”.", results.BOX),
        ("td.disputed", "4,484.83", "It may be 4.484.83. Read by OCR, with 62% confidence.", results.BOX),
        (".notice", "Check table 1.", "The header could be two rows.", doubtful.doubts[1].bbox),
        (".passage.disputed", "Pay within 80 days.", "It may be 8O.", results.line(1)),
        (".notice", "Check this.", "These figures are in no table.", results.MARGIN),
    ]
    for selector, text, why, bbox in stops:
        tab.press("n")
        tab.says(f"{selector}:focus", text)
        tab.says(".caption", why)
        assert tab.lit(page) == near(bbox)
    expect(tab.find(".paper .disputed rect")).to_have_count(5)
    expect(tab.find("td.disputed")).to_have_count(2)
    tab.press("k")
    expect(tab.find(".disputed, .faults")).to_have_count(0)


def test_text_between_double_tildes_is_struck_out_and_nothing_else_is_markup(tab, statement):
    prices = results.table([["Price"], ["~~8.40~~ 7.15"], ["~~<b>9</b>~~ **a** ~~ b"]])
    doubts = [results.doubt("<i>Odd</i>", "t1")]
    open_as(tab, statement[0], results.page(prices, ("text", "Due ~~today~~ in May¹"), doubts=doubts))
    expect(tab.find(".panel td")).to_have_text(["8.40 7.15", "<b>9</b> **a** ~~ b"])
    expect(tab.find(".panel del")).to_have_text(["8.40", "<b>9</b>"])
    tab.says(".faults", "<i>Odd</i>")
    tab.page.get_by_role("tab", name="Text").click()
    expect(tab.find(".passage del")).to_have_text("today")


def test_every_format_downloads_with_the_key_and_a_documents_text_stays_text(tab, service):
    rows = [["Tag", "Use"], ["<b>bold</b>", "<img src=x>"], ["&amp; more", "</td></table>"]]
    document = draw(Layout([Table("<i>Markup</i>", rows)], ["<h1>A note</h1>"]))
    job = service.ended(service.job(document.tobytes(), name="<u>tags.pdf", mode="native"))
    tab.open(job)
    expect(tab.find("h1")).to_have_text("<u>tags.pdf")
    expect(tab.find(".panel :is(th, td)")).to_have_text([text for row in rows for text in row])
    _, sheet = tab.saved(tab.button("as Excel"))
    assert tuple(rows[1]) in openpyxl.load_workbook(io.BytesIO(sheet)).worksheets[0].values
    tab.page.get_by_role("tab", name="Text").click()
    expect(tab.cell("<h1>A note</h1>")).to_be_visible()
    for at, kind in enumerate(["xlsx", "csv", "json", "jsonl", "html", "md"]):
        tab.find(".menu summary").click()
        name, content = tab.saved(tab.find(".menu button").nth(at))
        assert name.endswith(f"tags.{kind}")
        assert kind == "xlsx" or content == service.get(f"/v1/jobs/{job['id']}/result?format={kind}").content


def test_a_field_lights_the_box_that_it_cites_on_whatever_page(tab, statement):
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
    }
    body = json.dumps(result | {"extraction": extraction})
    tab.page.route("**/result?*", lambda route: route.fulfill(body=body))
    tab.open(job)
    expect(tab.find(".fields .disputed")).to_have_text("<b>first</b>")
    tab.says(".pair:has-text('iban')", "not given")
    tab.button("Show more").click()
    tab.cell("249").hover()
    assert tab.lit(result["pages"][-1]) == near(ending["bbox"])
    tab.page.mouse.move(0, 0)
    tab.press("n")
    tab.says(".panel :focus", "It has two readings.")
    assert tab.lit(result["pages"][0]) == near(opening["bbox"])


def test_a_schema_that_is_chosen_is_filled_and_a_failed_one_can_be_retried(tab, service, fills):
    def refuse(call):
        raise Refuse(400, "The grammar cannot be compiled.")

    fills(refuse)
    schema = json.dumps(obj(["amount"], amount="number")).encode()
    tab.open()
    tab.find("#options-box summary").click()
    tab.find("#options [name=mode]").select_option("native")
    tab.find("#extract select").select_option("invoice")
    tab.find("#options [name=schema]").set_input_files({"name": "schema.json", "mimeType": "", "buffer": schema})
    tab.choose(("filled.pdf", receipts()))
    tab.says(".fields .notice", "cannot be compiled")
    fills(Filler({"amount": "12.50"}))
    tab.button("Retry").click()
    tab.button("Read again").click()
    tab.says(".fields .badge", "Complete")
    tab.cell("12.5").hover()
    result = service.result(service.jobs()[0])
    assert tab.lit(result["pages"][0]) == near(result["extraction"]["citations"]["/amount"]["bbox"])


def test_it_says_when_the_service_is_out_of_reach_and_follows_the_job_again(tab, service, clerk):
    clerk.held.add(7)
    job = service.job(receipts(7))
    tab.page.route("**/events", lambda route: route.abort(), times=1)
    tab.open(job)
    tab.context.set_offline(True)
    tab.choose(("later.pdf", receipts()))
    tab.says(".refusal", "cannot be reached")
    tab.context.set_offline(False)
    tab.says(".activity", "0 of 1 page read")
    clerk.held.clear()
    tab.says(".heading", "Clean")
    tab.button("Send again").click()
    tab.says(".heading", "later.pdf")
