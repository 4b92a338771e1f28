"""Pages read from their own text and OCR: in native and auto modes, and as the last resort."""

import gc
import os
import random
import time
import weakref
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import pymupdf
import pytest

from layout.answers.matching.ledger import Ledger
from layout.answers.matching.page_text import fill_from_page
from layout.page.zones import Zone
from layout.structure.assemble import needs_review
from layout.structure.report import native
from layout.structure.report.page import page_result
from tests.support.answers import merged, natively, prose_of
from tests.support.documents import Layout, Table, draw, five_tables, rendered_page, save, scan
from tests.support.faults import after_restart
from tests.support.model_server import Refuse
from tests.support.simulated_qwen import SimulatedQwen, table_html
from tests.support.statements import by_line, expected, statement, transactions
from workers.engines.native import NoModel
from workers.engines.profiles import PROFILES
from workers.pipeline.pages import read_file_page
from workers.recovery.reader import Reader
from workers.render import jobs
from workers.render.processes import LateFailure, Renderers
from workers.render.source import identify

pytestmark = pytest.mark.slow

LAYOUT = five_tables()
TRUTH = [table.rows for table in LAYOUT.tables]


def sources(tables):
    return {cell.source for table in tables for cell in table.cells if cell.text}


@pytest.mark.parametrize(("made", "source"), [(lambda document: document, "text_layer"), (scan, "ocr")])
def test_native_mode_reads_sparse_tables_with_their_blank_rows(tmp_path, made, source):
    result = natively(save(made(draw(LAYOUT)), tmp_path / "page.pdf"))
    assert [table.rows for table in result.tables] == TRUTH
    assert (result.status, result.pages[0].attempts, sources(result.tables)) == ("clean", [], {source})


def test_a_renderer_keeps_no_word_of_a_page_that_it_has_read(tmp_path, monkeypatch):
    source = identify(save(draw(LAYOUT), tmp_path / "page.pdf"))
    pages = [jobs.render(source, 1)]
    words = weakref.WeakSet(pages[0].words)
    monkeypatch.setattr(jobs, "render", lambda *_: pages.pop())
    assert len(jobs.read_natively(source, 1).tables) == len(TRUTH)
    gc.collect()
    assert not words


def test_auto_mode_sends_no_page_that_is_read_with_no_doubt(read, five_table_page, five_table_scan):
    for rendered, source in ((five_table_page, "text_layer"), (five_table_scan, "ocr")):
        result, calls = read(rendered, SimulatedQwen(LAYOUT), mode="auto", model_only=False)
        assert ([table.rows for table in result.tables], sources(result.tables), calls) == (TRUTH, {source}, [])


@pytest.mark.parametrize(("total", "requests"), [("422.00", 0), ("432.00", 1)])
def test_auto_mode_sends_a_page_whose_total_does_not_add_up(read, tmp_path, total, requests):
    rows = [["Item", "Amount"], ["Hedges", "228.00"], ["Lawn", "149.00"], ["Gravel", "45.00"], ["Total", total]]
    layout = Layout([Table("", rows)])
    result, calls = read(rendered_page(draw(layout), tmp_path), SimulatedQwen(layout), mode="auto", model_only=False)
    assert (result.tables[0].rows, len(calls)) == (rows, requests)


def test_auto_mode_keeps_its_own_result_if_the_model_gives_nothing(read, tmp_path, monkeypatch):
    rows = [["Item", "Amount"], ["Hedges", "228.00"], ["Lawn", "149.00"], ["Gravel", "45.00"], ["Total", "432.00"]]
    monkeypatch.setattr("workers.recovery.loop.page_result", None)  # which would build it again
    rendered = rendered_page(draw(Layout([Table("", rows)])), tmp_path)
    result, calls = read(rendered, lambda call: "", mode="auto", model_only=False)
    assert (result.tables[0].rows, len(result.page.attempts)) == (rows, len(calls))
    assert (result.page.status, result.page.fallback.code) == ("recovered", "model_empty")


def test_auto_mode_does_not_ask_the_large_layout_model_for_a_result_that_it_keeps(read, tmp_path, monkeypatch):
    monkeypatch.setattr(native, "is_unsure", lambda result: False)
    rows = [["Item", "Amount"], ["Hedges", "228.00"], ["Lawn", "149.00"], ["Gravel", "45.00"], ["Total", "432.00"]]
    notes = [f"Payment for the {work} is due within thirty days" for work in ("hedges", "lawn", "gravel", "rest")]
    rendered, asked = rendered_page(draw(Layout([Table("", rows)], notes=notes)), tmp_path), []
    result, calls = read(
        rendered, lambda call: "", mode="auto", model_only=False, find_zones=lambda page: asked.append(page) or ()
    )
    assert (result.tables[0].rows, bool(calls), asked) == (rows, True, [])


def test_auto_mode_sends_a_page_with_writing_that_ocr_cannot_read(read, five_table_scan):
    first, *others = five_table_scan.words
    blotted = replace(five_table_scan, words=(first.without_text(), *others))
    result, calls = read(blotted, SimulatedQwen(LAYOUT), mode="auto", model_only=False)
    assert (result.page.status, len(calls), sources(result.tables)) == ("clean", 1, {"model"})


@pytest.mark.parametrize("fault", [partial(int, "x"), partial(time.sleep, 60), os.abort])
def test_a_page_that_breaks_the_layout_model_is_still_read(tmp_path, monkeypatch, caplog, fault):
    monkeypatch.setattr(jobs, "read_natively", partial(after_restart, fault))
    source = identify(save(draw(LAYOUT), tmp_path / "page.pdf"))
    with closing(Renderers(1, 8)) as renderers:
        result = read_file_page(
            renderers, source, 1, Reader(NoModel(), PROFILES["qwen"], mode="native", model_only=False)
        )
    assert [table.rows for table in result.tables] == TRUTH
    assert ([doubt.kind for doubt in result.doubts], needs_review(result, None)) == (["layout"], True)
    assert "page 1 is read without the layout model" in caplog.text
    assert "invalid literal" not in caplog.text  # an exception's message may quote the document


@pytest.mark.parametrize("get_layout", [lambda *_, **__: 1 / 0, lambda *_, **__: None], ids=["broken", "missing"])
def test_a_failure_that_pymupdf_swallows_is_told_in_every_mode(tmp_path, monkeypatch, get_layout):
    class InThisProcess:
        def run(self, function, *args, stop):
            try:
                return function(*args)
            except RuntimeError:
                raise LateFailure("render_failed", "It broke.") from None

    monkeypatch.setattr(pymupdf.Page, "get_layout", get_layout)
    monkeypatch.setattr(native, "is_unsure", lambda result: True)
    source = identify(save(draw(LAYOUT), tmp_path / "page.pdf"))
    for mode in ("native", "auto"):
        result = read_file_page(
            InThisProcess(), source, 1, Reader(NoModel(), PROFILES["qwen"], mode=mode, model_only=False)
        )
        assert [doubt.kind for doubt in result.doubts] == ["layout"]


@pytest.mark.parametrize(("page", "source"), [("five_table_page", "text_layer"), ("five_table_scan", "ocr")])
def test_what_the_retries_leave_is_supplied_and_marked(read, request, page, source):
    model = SimulatedQwen(LAYOUT, lambda call, number, whole: "skip" if number == 4 else None)
    result, _ = read(request.getfixturevalue(page), model, model_only=False, max_retries=1)
    assert ([table.rows for table in result.tables], result.page.status) == (TRUTH, "recovered")
    assert (sources(result.tables[:4]), sources(result.tables[4:])) == ({"model"}, {source})


def test_a_model_that_refuses_everything_is_not_covered_up(read, five_table_page):
    def model(call):
        raise Refuse(400, "no images here")

    result, _ = read(five_table_page, model, model_only=False)
    assert (result.page.status, result.page.error.code) == ("failed", "model_refused")


def add_widget(page, kind, rect, value):
    widget = pymupdf.Widget()
    widget.field_type, widget.rect, widget.field_value = kind, pymupdf.Rect(rect), value
    widget.field_name, widget.text_fontsize = f"f{rect[1]}", 9
    page.add_widget(widget)


def test_values_and_ticks_in_widgets_come_out(tmp_path):
    document = draw(Layout(notes=["      Paid by card", "      Paid in cash", "Name of the claimant"]))
    for top, is_ticked in ((31, True), (57, False)):
        document[0].draw_rect((50, top, 60, top + 10), width=0.6)
        add_widget(document[0], pymupdf.PDF_WIDGET_TYPE_CHECKBOX, (50, top, 60, top + 10), is_ticked)
    add_widget(document[0], pymupdf.PDF_WIDGET_TYPE_TEXT, (160, 81, 400, 97), "Ada Quill")
    text = " ".join(prose_of(natively(save(document, tmp_path / "form.pdf"))))
    assert all(part in text for part in ("☒ Paid by card", "☐ Paid in cash", "Ada Quill")), text


def test_ticks_on_a_scan_come_out(tmp_path):
    document = draw(Layout(notes=["      Paid by card", "      Paid in cash", "Signed for the treasurer"]))
    for top in (31, 57):
        document[0].draw_rect((50, top, 60, top + 10), width=0.7)
    document[0].draw_polyline([(50, 31), (60, 41), (50, 41), (60, 31)], width=0.7)
    text = " ".join(prose_of(natively(save(scan(document), tmp_path / "form.pdf"))))
    assert "☒ Paid by card ☐ Paid in cash" in text


def test_a_label_and_its_amount_share_a_row_across_a_leader(tmp_path):
    rows = [["Wages and tips", "41,200.00"], ["Interest received", "312.45"], ["Total income", "41,512.45"]]
    document = draw(Layout())
    for n, (label, amount) in enumerate(rows):
        document[0].insert_text((50, 100 + 16 * n), label + "   ." * 28, fontsize=9)
        document[0].insert_text((560 - pymupdf.get_text_length(amount, fontsize=9), 100 + 16 * n), amount, fontsize=9)
    assert [table.rows for table in natively(save(document, tmp_path / "form.pdf")).tables] == [rows]


@pytest.mark.parametrize("style", [{}, {"repeat_header": False, "gap": 0}, {"figures_last": True}])
def test_a_bank_statement_is_one_table_with_one_transaction_a_row(tmp_path, style):
    rows = transactions(45)
    (table,) = natively(save(statement(rows, **style), tmp_path / "statement.pdf")).tables
    assert (table.rows, [region.page for region in table.regions]) == (expected(rows), [1, 2])


def test_a_model_that_takes_each_line_for_a_row_gives_transactions_too(tmp_path):
    rows = transactions(12)
    result = merged(rendered_page(statement(rows), tmp_path), table_html(by_line(rows)), corrects=True)
    assert [table.rows for table in result.tables] == [expected(rows)]


def long_table(header, count, start=0, title=""):
    rows = [[f"Part {n}", f"{n * 7 + 3}", f"{n * 3 + 1}.50"] for n in range(start, start + count)]
    return Table(title, [header, *rows] if header else rows, pitch=30)


HEADER = ["Item", "Count", "Price"]


@pytest.mark.parametrize("header", [HEADER, None])
def test_a_table_that_runs_on_is_joined_unless_asked_not_to_be(tmp_path, header):
    document = draw(Layout([long_table(header, 4, 22)]), draw(Layout([long_table(HEADER, 22)])))
    path = save(document, tmp_path / "parts.pdf")
    result = natively(path)
    assert [table.rows for table in result.tables] == [long_table(HEADER, 26).rows]
    assert [element.table_id for page in result.pages for element in page.elements] == ["t1", "t1"]
    assert [cell.page for cell in result.tables[0].cells if cell.col == 0] == [1] * 23 + [2] * 4
    assert len(natively(path, stitch=False).tables) == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (long_table(HEADER, 22), long_table(["Depot", "Bay", "Rent"], 4)),
        (long_table(HEADER, 22, title="Order 17"), long_table(HEADER, 4, title="Order 18")),
        (long_table(HEADER, 5), long_table(None, 4)),
    ],
    ids=["another header", "another title", "the first ended early"],
)
def test_two_different_tables_stay_apart(tmp_path, first, second):
    result = natively(save(draw(Layout([second]), draw(Layout([first]))), tmp_path / "two.pdf"))
    assert [table.rows for table in result.tables] == [first.rows, second.rows]


def test_each_line_of_a_form_keeps_its_own_amount():
    rows = natively(Path(__file__).parents[3] / "samples/expense_claim.pdf").tables[-1].rows
    assert [(row[0].split()[0], row[2]) for row in rows] == [
        ("8", "850.80"),
        ("9", "250.00"),
        ("10", ""),
        ("11", "600.80"),
    ]


def test_a_table_that_rules_only_its_head_into_columns_keeps_them(tmp_path):
    rows = [
        ["Region", "Staff", "Budget", "Spent"],
        *([f"Area {c}", f"{n}1", f"{n},250", f"{n}80"] for n, c in enumerate("BCDEFG", 2)),
    ]
    document = draw(Layout([Table("", rows, "rows")]))
    for x in (50, 178, 306, 434, 562):
        document[0].draw_line((x, 48), (x, 48 + 17 * (7 if x in (50, 562) else 1)), width=0.6)
    assert [table.rows for table in natively(save(document, tmp_path / "page.pdf")).tables] == [rows]


def test_an_engraving_is_a_picture_and_not_unread_writing(tmp_path):
    document, rng = draw(LAYOUT), random.Random(1)
    for _ in range(500):
        x, y = rng.uniform(450, 520), rng.uniform(735, 775)
        document[0].draw_line((x, y), (x + rng.uniform(-4, 4), y + rng.uniform(-4, 4)), width=0.7)
    result = natively(save(scan(document, 0), tmp_path / "page.pdf"))
    assert (result.status, sum(element.kind == "picture" for element in result.pages[0].elements)) == ("clean", 1)


def test_a_sparse_table_that_the_analyser_takes_for_a_picture_is_still_a_table(five_table_page):
    ledger = Ledger(five_table_page, corrects=True)
    fill_from_page(ledger, [Zone("picture", five_table_page.box)])
    assert [table.rows for table in page_result(ledger, 1, [], "illegible").tables] == TRUTH


def test_amounts_stay_apart_where_an_upright_is_broken(tmp_path):
    rows = [["Item", "Net", "Tax"], ["Paper", "10.00", "2.00"], ["Ink", "30.00", "6.00"], ["Pens", "5.00", "1.00"]]
    document = draw(Layout([Table("", rows)]))
    document[0].draw_rect((388, 83, 394, 98), color=None, fill=(1, 1, 1))
    assert [table.rows for table in natively(save(document, tmp_path / "page.pdf")).tables] == [rows]
