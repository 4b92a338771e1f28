"""Tests the review screen and the viewer's corrections in Chromium, against a running service."""

import json
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from layout.result import Alternative, Extraction, Flag, Problem, Region, Unread
from tests.support import results
from tests.support.documents import Layout, Table, draw
from tests.support.filling import Filler, obj
from tests.support.programs import until
from tests.support.receipts import ROWS, receipts
from tests.support.running import Service
from tests.support.simulated_qwen import table_html

pytestmark = pytest.mark.usefixtures("clerk")

STROKE_POINTS = 3  # A highlight's outline may reach this far past its box.
LINES = [["Paper", "120.40"], ["Toner", "75.25"], ["Desks", "910.10"], ["Lamps", "64.30"]]
TOP_POINTERS = "[...document.querySelectorAll('.question [data-pointer]')].map((node) => node.dataset.pointer)"


@pytest.fixture(scope="module")
def service(browser, model, tmp_path_factory):
    with closing(Service(tmp_path_factory.mktemp("review"), vlm_url=model.url).start()) as service:
        yield service


def invoice(total):
    """Returns an invoice whose lines add up to 1,170.05."""
    table = Table("Office supplies", [["Item", "Amount"], *LINES, ["Total", total]])
    return draw(Layout([table], ["Invoice number: A-4711"])).tobytes()


@pytest.fixture(scope="module")
def valid_job(service):
    """Returns a job that no test changes."""
    return service.ended(service.job(invoice("1,170.05"), mode="native"))


def review(tab):
    tab.find("#job header").get_by_role("button", name="Review").click()
    expect(tab.find(".question")).to_be_visible()


def type_in(tab, text):
    tab.page.keyboard.type(text)
    tab.press("Enter")


def open_with_result(tab, job, result, on_correction=lambda: None):
    """Opens a job with a made-up result, and returns a list that gathers the corrections that are sent."""
    sent = []

    def record(route):
        sent.append((route.request.url.split(job["id"])[1], route.request.post_data_json))
        on_correction()
        route.fulfill(json={}, headers={"ETag": '"1"'})

    tab.page.route("**/result?*", lambda route: route.fulfill(body=result.model_dump_json(), headers={"ETag": '"1"'}))
    tab.page.route(re.compile("/v1/.*/(tables|elements|doubts|extraction)"), record)
    tab.open(job)
    return sent


def open_review(tab, job):
    tab.page.evaluate("async (jobId) => void (await import('./web/review-screen.js')).openReview(jobId)", job["id"])


def test_a_batch_is_reviewed_and_approved_by_keyboard_alone(tab, service, clerk):
    clerk.other = lambda call: table_html([ROWS[0], ["Zeppelin", "12.50" if call.image.width // 32 == 15 else "72.50"]])
    files = [(name, receipts(n)) for n, name in enumerate(["taken.pdf", "valid.pdf", "typed.pdf", "<b>left.pdf"])]
    batch = service.ended(service.batch([*files, ("broken.pdf", b"%PDF-")], model_only=True, max_retries=0))
    jobs = {job["file"]["name"]: job for job in service.jobs(batch_id=batch["id"])}
    tab.page.goto(f"{service.url}/#{batch['id']}")
    review(tab)
    tab.expect_text(".review-screen header", "taken.pdfFile 1 of 3 · 1 of 1 to review")
    expect(tab.find(".reading bdi")).to_have_text(["72.50", "12.50"])
    expect(tab.find(".review-page .highlight")).to_be_in_viewport(ratio=1)
    tab.press("ArrowDown")
    tab.press("Enter")
    tab.expect_text(".question", "Everything is checked")
    tab.press("Enter")
    tab.expect_text(".review-screen h2", "typed.pdf")
    type_in(tab, "12.55")
    tab.expect_text(".question", "Everything is checked")
    tab.press("PageUp")
    expect(tab.find(".reading bdi")).to_have_text(["12.55", "72.50", "12.50"])
    type_in(tab, "=12.05")
    tab.expect_text(".question", "cannot be read as one number")
    tab.press("Enter")
    tab.expect_text(".question", "Everything is checked")
    tab.press("Enter")
    tab.expect_text(".review-screen h2", "<b>left.pdf")
    tab.press("PageDown")
    tab.expect_text(".question :focus", "Go back to the skipped items")
    tab.button("Leave it unapproved").press("Enter")
    tab.expect_text(".question", "5 files: 2 approved, 1 still to review, 1 with nothing to review and 1 not read.")
    tab.press("Enter")
    expect(tab.find(".review-screen")).to_have_count(0)
    for name, text, is_approved in (("taken", "12.50", True), ("typed", "=12.05", True), ("<b>left", "72.50", False)):
        result = service.result(jobs[f"{name}.pdf"])
        assert (result["tables"][0]["rows"][1][1], bool(result["review"]["approved_at"])) == (text, is_approved)


def test_a_sum_is_corrected_at_one_of_its_lines_and_stays_while_it_fails(tab, service):
    job = service.ended(service.job(invoice("1,140.05"), mode="native"))
    tab.open(job)
    review(tab)
    tab.expect_text(".question", "The lines add up to 1,170.05")
    expect(tab.find(".operands bdi")).to_have_text([f"{name}, Amount" for name, _ in LINES])
    assert (
        tab.find(".review-page .paper").bounding_box()["width"] > tab.find(".review-page").bounding_box()["width"] * 1.5
    )
    for text, outcome in (("55.25", "The lines add up to 1,150.05"), ("45.25", "Everything is checked")):
        tab.press("ArrowDown")
        tab.press("ArrowDown")
        type_in(tab, text)
        tab.expect_text(".question", outcome)
    tab.press("Enter")
    tab.expect_text(".approval", "Approved")
    expect(tab.find("td.reviewed")).to_have_text(["45.25"])
    assert service.result(job)["doubts"] == []


def test_each_kind_of_item_sends_its_own_correction(tab, valid_job):
    page = results.doubtful()
    page.doubts[2].readings = ["80", "30"]
    result = results.result(page)
    result.pages[0].unread = [Unread(bbox=(50, 700, 200, 712), reason="illegible")]
    flags = [
        Flag(pointer="/due~1by", code="ambiguous_date", detail="“1/2/26” may be 2026-02-01 or 2026-01-02. Look."),
        Flag(pointer="/payee", code="missing", detail="No payee was found."),
        Flag(pointer="/rows", code="uncertain_rows", detail="Rows may be missing."),
        Flag(pointer="", code="stale", detail="These values are from before the retry."),
    ]
    due, payee = Region(page=1, bbox=results.line(2)), Region(page=1, bbox=results.line(3))
    result.extraction = Extraction(
        status="partial",
        data={"due/by": "2026-02-01", "payee": None, "rows": [{"n": 1}]},
        citations={"/due~1by": due},
        flags=flags,
        alternatives={
            "/payee": [Alternative(value="Acme", confidence=0.3, **payee.model_dump())],
            "/rows": [Alternative(value=[{"n": 1}, {"n": 2}], confidence=0.3)],
        },
    )

    def end_first_doubt():
        result.doubts.sort(key=lambda doubt: (doubt.row is None, doubt.bbox[1]))
        del result.doubts[0]

    def end_first_flag():
        del result.extraction.flags[0]

    items = [
        ("Two readings differ", ["Enter"], lambda: setattr(result.tables[0].cells[3], "check", "confirmed")),
        ("It may be 4.484.83.", ["4", "Shift+Enter", "8", "Enter"], end_first_doubt),
        ("Reshape the table", ["2", "Enter"], end_first_doubt),
        ("Pay within 30 days.", ["6", "0", "Enter"], end_first_doubt),
        ("Some text was not read", ["Enter", "ArrowDown", "Enter"], result.pages[0].unread.clear),
        ("These figures are in no table.", ["Enter"], end_first_doubt),
        ("Other reading 2026-01-02", ["ArrowDown", "Enter"], end_first_flag),
        ("Alternative Acme", ["ArrowDown", "Enter"], end_first_flag),
        ("Take the other reading, with 2 lines", ["ArrowUp", "Enter", "ArrowDown", "3", "Enter"], end_first_flag),
        ("from before the retry", ["Enter"], end_first_flag),
        ("Everything is checked", ["Escape"], None),
    ]
    endings = (ending for *_, ending in items)
    sent = open_with_result(tab, valid_job, result, lambda: next(endings)())
    open_review(tab, valid_job)
    for text, keys, _ in items:
        tab.expect_text(".question", text)
        for key in keys:
            tab.press(key)
    expect(tab.find(".review-screen")).to_have_count(0)
    due, payee = (place.model_dump(mode="json") for place in (due, payee))
    assert [(path, body and {name: part for name, part in body.items() if part}) for path, body in sent] == [
        ("/tables/t1", {"cells": [{"row": 1, "col": 1, "text": "72.50"}]}),
        ("/tables/t1", {"cells": [{"row": 2, "col": 1, "text": "4\n8"}]}),
        ("/tables/t1", {"header_rows": 2}),
        ("/pages/1/elements/1", {"text": "Pay within 60 days."}),
        ("/pages/1/elements", {"bbox": [50, 700, 200, 712]}),
        ("/doubts/0", None),
        ("/extraction", {"values": {"/due~1by": "2026-01-02"}, "places": {"/due~1by": due}}),
        ("/extraction", {"values": {"/payee": "Acme"}, "places": {"/payee": payee}}),
        ("/extraction", {"values": {"/rows": [{"n": 1}, {"n": 2}]}, "texts": {"/rows/1/n": "3"}}),
        ("/extraction", {"dismiss": [{"pointer": "", "code": "stale"}]}),
    ]


def test_a_table_is_reshaped_from_its_item(tab, valid_job):
    page = results.doubtful()
    page.doubts, page.tables[0].cells[3].check = [page.doubts[1]], "confirmed"
    result = results.result(page)
    sent = open_with_result(tab, valid_job, result, result.doubts.clear)
    open_review(tab, valid_job)
    tab.button("Reshape the table", ".question").click()
    expect(tab.find("dialog[open]")).to_have_count(2)
    tab.press("Control+Enter")
    tab.expect_text(".review-screen .question", "Everything is checked")
    assert [(path, "rows" in body) for path, body in sent] == [("/tables/t1", True)]


def answer_the_rest(tab):
    """Presses Enter on each item that is left."""
    while not tab.find(".question h3").inner_text().startswith("Everything"):
        press_and_wait(tab, "Enter")


def press_and_wait(tab, key):
    tab.press(key)
    expect(tab.find("[aria-busy]")).to_have_count(0)


def value(tab, pointer):
    return tab.find(f".fields [data-pointer='{pointer}']")


def field(tab, name):
    return tab.find(".question").get_by_label(name, exact=True)


def test_a_date_is_set_by_its_other_reading_by_typing_and_by_pointing_and_the_text_stays(tab, service):
    table = Table("Office supplies", [["Item", "Amount"], *LINES, ["Total", "1,170.05"]])
    document = draw(Layout([table], ["Invoice number: A-4711", "Invoice date: 03/04/2021 at noon"]))
    draw(Layout([], ["Acme Trading Ltd"]), document)
    job = service.ended(service.job(document.tobytes(), mode="native", schema="invoice", min_confidence=0.95))
    before = service.result(job)
    other = ({"2021-03-04", "2021-04-03"} - {before["extraction"]["data"]["date"]}).pop()
    tab.open(job)
    review(tab)
    while tab.find(".question h3").inner_text() != "Date":
        press_and_wait(tab, "Enter")
    tab.press("ArrowDown")
    expect(field(tab, "Date")).to_have_value(other)
    expect(tab.find(".review-page .highlight")).to_be_in_viewport()
    press_and_wait(tab, "Enter")
    assert service.result(job)["extraction"]["data"]["date"] == other
    answer_the_rest(tab)
    tab.press("F2")
    field(tab, "Due date").fill("soon")
    tab.press("Enter")
    tab.expect_text(".value:has(:focus) [role=alert]", "Due date takes a date")
    field(tab, "Due date").fill("27 Mar 21")
    field(tab, "Amount due").fill("1.589,80")
    field(tab, "Buyer").focus()
    tab.press("Alt+PageDown")
    expect(tab.find(".review-page").get_by_alt_text("Page 2")).to_be_visible()
    page, image = before["pages"][1], tab.find(".review-page .paper img").bounding_box()
    (x0, y0, x1, y1), scale = page["elements"][0]["bbox"], image["width"] / page["width"] / 2
    tab.page.mouse.click(image["x"] + (x0 + x1) * scale, image["y"] + (y0 + y1) * scale)
    expect(field(tab, "Buyer")).to_have_value("Acme Trading Ltd")
    press_and_wait(tab, "Enter")
    after = service.result(job)
    data = after["extraction"]["data"]
    assert (data["due_date"], data["amount_due"], data["buyer"]) == ("2021-03-27", 1589.8, "Acme Trading Ltd")
    assert after["extraction"]["citations"]["/buyer"]["page"] == 2
    assert (after["pages"], after["tables"]) == (before["pages"], before["tables"])


def test_lines_are_changed_added_and_removed_from_the_fields_tab(tab, service):
    job = service.ended(service.job(invoice("1,170.05"), mode="native", schema="invoice", min_confidence=0))
    tab.open(job)
    value(tab, "/items/1/description").dblclick()
    tab.press("Alt+Delete")
    tab.expect_text(".sums", "The lines add up to 1094.80, but the total is 1170.05.")
    for description, amount in (("Ink", "70,25"), ("Pens", "4")):
        tab.press("Control+Enter")
        tab.page.keyboard.type(description)
        for _ in range(3):
            tab.press("Tab")
        tab.page.keyboard.type(amount)
    tab.expect_text(".sums", "The lines add up to 1169.05")
    tab.press("Escape")
    expect(tab.find(".fields td.reviewed").get_by_text("Pens")).to_be_visible()
    value(tab, "/total").press("F2")
    type_in(tab, "1169.05")
    expect(tab.find(".fields .reviewed:focus")).to_have_text("1169.05")
    value(tab, "/items/0/description").press("Enter")
    tab.press("Alt+Delete")
    tab.press("Enter")
    expect(value(tab, "/items/0/description")).to_have_text("Desks")
    rows = [(row["description"], row["amount"]) for row in service.result(job)["extraction"]["data"]["items"]]
    assert rows == [("Desks", 910.1), ("Ink", 70.25), ("Pens", 4), ("Lamps", 64.3)]


def test_a_sum_that_is_wrong_on_the_page_shows_its_terms_and_is_accepted_for_good(tab, service):
    job = service.ended(service.job(invoice("1,504.06"), mode="native", schema="invoice"))
    tab.open(job)
    review(tab)
    while not tab.find(".sums .warning").count():
        press_and_wait(tab, "Enter")
    tab.expect_text(".sums", "The lines add up to 1170.05, but the total is 1504.06.")
    expect(tab.find(".question .named > span")).to_have_text(["Net", "Tax", "Total"])
    answer_the_rest(tab)
    result = service.result(job)
    assert (result["review"]["needed"], result["extraction"]["data"]["total"]) == (False, 1504.06)
    assert [doubt["kind"] for doubt in result["accepted_doubts"]] == ["sum"]


def test_pages_that_were_not_read_are_typed_and_a_failed_extraction_is_keyed_in(tab, service, clerk):
    clerk.refused["all"] = 400
    job = service.ended(service.job(receipts(0, 1), model_only=True, max_retries=0))
    tab.open(job)
    review(tab)
    type_in(tab, "Zeppelin 12.50")
    tab.expect_text(".question", "Page 2")
    tab.button("There is no writing here").click()
    tab.expect_text(".question", "Everything is checked")
    result = service.result(job)
    assert [[element["text"] for element in page["elements"]] for page in result["pages"]] == [["Zeppelin 12.50"], []]
    assert not result["review"]["needed"]
    blank = draw(Layout([], ["Dear Sir"])).tobytes()
    job = service.ended(service.job(blank, mode="native", schema="receipt"))
    tab.open(job)
    expect(tab.button("Type the values")).to_be_visible()
    tab.press("v")
    names = [pointer[1:] for pointer in tab.page.evaluate(TOP_POINTERS)]
    field(tab, "Total").fill("12,50")
    tab.press("Enter")
    expect(tab.find(".fields .reviewed")).to_have_text("12.5")
    assert names == list(service.result(job)["extraction"]["data"])


def test_a_value_that_a_model_filled_is_set_and_an_absent_one_is_typed(tab, service, model, clerk):
    model.model = Filler({"amount": "12.50"})
    schema = json.dumps(obj(["amount"], amount="number", driver="string"))
    try:
        job = service.ended(service.job(receipts(), mode="native", schema=schema))
    finally:
        model.model = clerk
    tab.open(job)
    for old, new in (("12.5", "13.75"), ("not given", "Ada")):
        tab.cell(old).dblclick()
        type_in(tab, new)
        expect(tab.find(".fields .reviewed:focus")).to_have_text(new)
    result = service.result(job)
    assert (result["extraction"]["data"], result["tables"][0]["rows"]) == ({"amount": 13.75, "driver": "Ada"}, ROWS)


def test_a_failed_page_is_one_item_with_no_address_and_closing_leaves_nothing(tab, valid_job):
    failed, cancelled = results.page(), results.page(number=2)
    failed.page.status = cancelled.page.status = "failed"
    failed.page.unread = [Unread(bbox=(50, 10 * n, 500, 10 * n + 8), reason="model_error") for n in range(56)]
    failed.page.error = Problem(code="model_refused", detail="The model server at http://gpu.internal:8000/v1 said no.")
    cancelled.page.error = Problem(code="cancelled", detail="The job was cancelled before this page was read.")
    open_with_result(tab, valid_job, results.result(failed, cancelled))
    expect(tab.find(".notices .notice")).to_have_text(["This page was not read. The model server said no."])
    tab.expect_text(".next-flagged", "2 to review")
    tab.press("j")
    expect(tab.find(".step")).to_have_text(["Result Not read"])
    open_review(tab, valid_job)
    tab.expect_text(".review-screen header", "1 of 2 to review")
    expect(tab.find("body")).not_to_contain_text("gpu.internal")
    tab.page.evaluate("async () => (await import('./web/review-screen.js')).closeReview()")
    expect(tab.find(".review-screen")).to_have_count(0)


def test_a_cancelled_page_is_still_listed_as_not_read_after_a_correction(tab, valid_job):
    cancelled = results.page(number=2)
    cancelled.page.status = "failed"
    cancelled.page.error = Problem(code="cancelled", detail="The job was cancelled before this page was read.")
    result = results.result(results.page(("text", "Dear Sir")), cancelled)
    open_with_result(tab, valid_job, result)
    tab.cell("Dear Sir").dblclick()
    result.pages[0].elements[0].text = "Dear Madam"
    type_in(tab, "Dear Madam")
    expect(tab.cell("Dear Madam")).to_be_visible()
    expect(tab.find(".editor")).to_have_count(0)
    expect(tab.find(".toolbar option")).to_have_text(["Page 1", "Page 2 (not read)"])


def test_cells_and_text_blocks_are_corrected_in_place_and_the_job_approved(tab, service):
    job = service.ended(service.job(invoice("1,170.05"), mode="native"))
    tab.open(job)
    tab.cell("Toner").dblclick()
    tab.page.keyboard.type("junk")
    tab.press("Escape")
    expect(tab.find("td:focus")).to_have_text("Toner")
    tab.expect_text(".notification", "junk")
    tab.press("Control+z")
    expect(tab.find(".editor:focus")).to_have_value("junk")
    tab.press("Control+a")
    tab.context.set_offline(True)
    type_in(tab, "<b>Ink - jet")
    tab.expect_text("td [role=alert]", "Not saved")
    tab.context.set_offline(False)
    tab.press("Enter")
    expect(tab.find("td.reviewed:focus")).to_have_text("<b>Ink - jet")
    expect(tab.find(".notification")).to_have_count(0)
    tab.expect_text(".caption", "by a reviewer")
    tab.press("ArrowRight")
    tab.press("F2")
    tab.page.keyboard.type("45.25")
    tab.cell("Lamps").dblclick()
    tab.page.keyboard.type("Bulbs")
    tab.expect_text(".next-flagged", "1 to review")
    expect(tab.find(".editor:focus")).to_have_value("Bulbs")
    tab.press("Enter")
    expect(tab.find("td.reviewed")).to_have_text(["<b>Ink - jet", "45.25", "Bulbs"])
    tab.page.get_by_role("tab", name="Text").click()
    tab.cell("Invoice number: A-4711").dblclick()
    type_in(tab, "Invoice number: A-4712")
    expect(tab.find(".text-block.reviewed")).to_have_text("Invoice number: A-4712")
    tab.button("Approve", ".viewer").click()
    tab.expect_text(".approval", "Approved")
    tab.expect_text(".next-flagged", "1 accepted")
    result = service.result(job)
    assert result["review"]["approved_at"]
    assert result["tables"][0]["rows"][2] == ["<b>Ink - jet", "45.25"]


def hold_corrections(tab):
    """Returns a list that gathers each correction's route, which waits there until the test continues or aborts it."""
    held = []
    tab.page.route("**/tables/t1", lambda route: held.append(route))
    return held


def next_held(tab, held):
    until(lambda: tab.page.evaluate("0") or held)
    return held.pop()


def test_nothing_that_is_typed_in_a_cell_is_lost_or_overtaken(tab, service):
    job = service.ended(service.job(invoice("1,170.05"), name="typed.pdf", mode="native"))
    tab.open(job)
    held = hold_corrections(tab)

    def start_typing(old, new):
        tab.cell(old).dblclick()
        tab.page.keyboard.type(new)

    start_typing("Paper", "Card")
    assert tab.page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    next_held(tab, held).continue_()
    expect(tab.find("td.reviewed")).to_have_text(["Card"])
    start_typing("Toner", "Ink")
    tab.find(".menu summary").click()
    with tab.page.expect_download() as download:
        tab.button("CSV The tables").click()
        next_held(tab, held).continue_()
    assert b"Ink" in download.value.path().read_bytes()
    start_typing("Desks", "Chairs")
    tab.page.get_by_role("tab", name="Text").dispatch_event("click")  # which leaves the editor no time to see a blur
    tab.button("Approve", ".viewer").click()
    next_held(tab, held).abort()
    tab.expect_text(".unsaved", "typed.pdf, table 1, row 4, column 1Chairs")
    tab.expect_text("#notifications", "The job was not approved")
    assert not service.now(job)["review"]["approved_at"]
    tab.button("Try again").click()
    next_held(tab, held).continue_()
    expect(tab.find(".unsaved")).to_have_count(0)
    tab.page.get_by_role("tab", name="Tables").click()
    start_typing("Lamps", "Bulbs")
    tab.page.evaluate("location.hash = ''")
    route = next_held(tab, held)
    tab.page.go_back()
    route.continue_()
    expect(tab.find("td.reviewed")).to_have_text(["Card", "Ink", "Chairs", "Bulbs"])


def test_leaving_an_item_or_the_review_saves_what_was_typed_and_back_closes_it(tab, service, clerk):
    clerk.other = lambda call: table_html([ROWS[0], ["Zeppelin", "72.50"]])
    job = service.ended(service.job(receipts(0, 1), model_only=True, max_retries=0, stitch=False))

    def amounts():
        return [table["rows"][1][1] for table in service.result(job)["tables"]]

    tab.open()
    tab.open(job)
    review(tab)
    tab.press("PageDown")
    tab.page.keyboard.type("12.52")
    tab.context.set_offline(True)
    tab.press("PageUp")
    tab.expect_text(".review-panel > .notice", "You typed “12.52”")
    tab.context.set_offline(False)
    tab.press("PageUp")
    tab.expect_text(".review-screen header", "1 of 2")
    tab.page.keyboard.type("12.51")
    tab.context.set_offline(True)
    tab.press("Escape")
    tab.expect_text(".unsaved", "12.51")
    tab.context.set_offline(False)
    assert amounts() == ["72.50", "12.52"]
    review(tab)
    tab.page.keyboard.type("12.53")
    tab.page.go_back()
    expect(tab.find(".review-screen")).to_have_count(0)
    until(lambda: amounts() == ["12.53", "12.52"])
    expect(tab.find(".unsaved")).to_have_count(0)


def test_a_labelled_value_points_to_its_place_and_the_page_rotates_and_hides_its_marks(tab, service, valid_job):
    result = service.result(valid_job)
    page, field = result["pages"][0], next(field for field in result["fields"] if field["label"] == "Invoice number")
    tab.open(valid_job)
    tab.page.get_by_role("tab", name="Fields").click()
    tab.cell("A-4711").click()
    assert tab.highlighted_box(page) == pytest.approx(field["bbox"], abs=STROKE_POINTS)
    tab.button("Rotate").click()
    tab.cell("Invoice number").click()
    image, (x0, y0, x1, y1) = tab.find(".paper img").bounding_box(), field["bbox"]
    scale = image["height"] / page["width"]
    assert image["width"] == pytest.approx(page["height"] * scale, abs=2)
    tab.page.mouse.move(image["x"] + image["width"] - (y0 + y1) / 2 * scale, image["y"] + (x0 + x1) / 2 * scale)
    expect(tab.find(".is-highlighted")).to_have_text("A-4711")
    for label, opacity in (("Hide marks", "0"), ("Show marks", "1")):
        tab.button(label).click()
        expect(tab.find(".paper svg")).to_have_css("opacity", opacity)


def change_the_total_unseen(service, job):
    cells = [{"row": 5, "col": 1, "text": "9,999.00"}]
    service.http.patch(f"/v1/jobs/{job['id']}/tables/t1", json={"cells": cells}).raise_for_status()


def test_the_viewer_approves_no_total_that_it_has_not_shown(tab, service):
    job = service.ended(service.job(invoice("1,170.05"), mode="native"))
    tab.open(job)
    expect(tab.cell("1,170.05")).to_be_visible()
    change_the_total_unseen(service, job)
    tab.button("Approve").click()
    tab.expect_text("#notifications", "changed since you read it")
    expect(tab.cell("9,999.00")).to_be_visible()
    assert not service.now(job)["review"]["approved_at"]
    tab.button("Approve").click()
    tab.expect_text(".approval", "Approved")


def test_the_review_screen_starts_again_when_someone_else_has_changed_the_job(tab, service):
    job = service.ended(service.job(invoice("1,770.05"), mode="native"))
    tab.open(job)
    review(tab)
    tab.press("PageDown")
    change_the_total_unseen(service, job)
    tab.button("Approve", "dialog.review-screen").first.click()
    tab.expect_text("dialog.review-screen [role=alert]:not([hidden])", "changed since you read it")
    expect(tab.find(".question [data-choice]").first).to_have_value("9,999.00")
    assert not service.now(job)["review"]["approved_at"]
