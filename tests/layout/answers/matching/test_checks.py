"""A model's cells against the second reading."""

from dataclasses import replace

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from layout.boxes import Box
from tests.support.answers import merged
from tests.support.documents import Layout, Table, draw, rendered_page, scan
from tests.support.simulated_qwen import table_html

pytestmark = pytest.mark.slow

ROWS = [
    ["Account", "Opening", "Change"],
    ["Wages", "1,204.50", "-45.10"],
    ["Rent", "860.00", "17.25"],
    ["Power", "", "(93.70)"],
    ["Water", "3,377.81", "0.75"],
]
SLIPS = [
    ("1,204.50", "1,284.50"),
    ("1,204.50", "12,045.0"),
    ("-45.10", "45.10"),
    ("17.25", "-17.25"),
    ("(93.70)", "93.70"),
    ("0.75", "075"),
]


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("accounts"), {}
    for rules in ("grid", "none"):
        document = draw(Layout([Table("", ROWS, rules)]))
        found[rules], found[rules, "scan"] = rendered_page(document, folder), rendered_page(scan(document), folder)
    return found


def said(right, wrong):
    return table_html([[wrong if text == right else text for text in row] for row in ROWS])


def doubted(table):
    return [(c.text, c.source, c.check, c.model_text) for c in table.cells if c.check in ("corrected", "disputed")]


@pytest.mark.parametrize("kind", ["grid", "none", ("grid", "scan"), ("none", "scan")])
def test_a_right_answer_is_confirmed_and_every_cell_has_a_box(sheets, kind):
    (table,) = merged(sheets[kind], table_html(ROWS), corrects=True).tables
    assert {cell.check for cell in table.cells if cell.text} == {"confirmed"}
    boxes = {(cell.row, cell.col): Box(*cell.bbox) for cell in table.cells}
    assert boxes[2, 1].cy < boxes[3, 1].cy < boxes[4, 1].cy
    assert boxes[3, 0].cx < boxes[3, 1].cx < boxes[3, 2].cx


@pytest.mark.parametrize("rules", ["grid", "none"])
@pytest.mark.parametrize(("right", "wrong"), [*SLIPS, ("Wages", "Wagas")])
def test_a_text_layer_corrects_the_model(sheets, rules, right, wrong):
    (table,) = merged(sheets[rules], said(right, wrong), corrects=True).tables
    assert (table.rows, table.needs_review) == (ROWS, False)
    assert doubted(table) == [(right, "text_layer", "corrected", wrong)]


@pytest.mark.parametrize("kind", ["grid", ("grid", "scan")])
@pytest.mark.parametrize(("right", "wrong"), SLIPS)
def test_model_only_disputes_and_keeps_the_models_text(sheets, kind, right, wrong):
    (table,) = merged(sheets[kind], said(right, wrong)).tables
    assert (doubted(table), table.needs_review) == ([(wrong, "model", "disputed", None)], True)
    assert [cell.other_text for cell in table.cells if cell.other_text] == [right]


@pytest.mark.parametrize("rules", ["grid", "none"])
@pytest.mark.parametrize(("right", "wrong"), SLIPS)
def test_a_figure_that_ocr_is_sure_of_stands_in_a_dispute(sheets, rules, right, wrong):
    (table,) = merged(sheets[rules, "scan"], said(right, wrong), corrects=True).tables
    assert (doubted(table), table.needs_review) == ([(right, "ocr", "disputed", None)], True)
    assert [cell.other_text for cell in table.cells if cell.other_text] == [wrong]


def test_a_figure_that_ocr_is_unsure_of_gives_way_to_the_model(sheets):
    rendered = sheets["grid", "scan"]
    words = [
        replace(word, text="1,284.50", unsure=True) if word.text == "1,204.50" else word for word in rendered.words
    ]
    (table,) = merged(replace(rendered, words=tuple(words)), table_html(ROWS), corrects=True).tables
    assert doubted(table) == [("1,204.50", "model", "disputed", None)]


def test_someones_invisible_ocr_corrects_nothing(tmp_path):
    document = scan(draw(Layout([Table("", ROWS)])), 0)
    for *box, text, _, _, _ in draw(Layout([Table("", ROWS)]))[0].get_text("words"):
        point = pymupdf.Point(box[0], box[3] - 2.7)
        document[0].insert_text(point, text.replace("860", "360"), fontsize=9, render_mode=3)
    (table,) = merged(rendered_page(document, tmp_path), table_html(ROWS), corrects=True).tables
    assert (table.rows, doubted(table)) == (ROWS, [])


def test_a_paragraph_is_corrected_word_by_word(tmp_path):
    rendered = rendered_page(draw(Layout(notes=["Pay 1,250.00 within thirty days of the invoice"])), tmp_path)
    (element,) = merged(rendered, "<p>Pay 1,350.00 within thirty days of the invoice</p>", corrects=True).page.elements
    assert (element.text, element.source) == ("Pay 1,250.00 within thirty days of the invoice", "text_layer")


@settings(max_examples=40)
@given(st.sampled_from(["grid", "none"]), st.sampled_from([t for row in ROWS[1:] for t in row[1:] if t]), st.data())
def test_no_one_wrong_digit_gets_past_a_text_layer(sheets, rules, right, data):
    at = data.draw(st.sampled_from([n for n, character in enumerate(right) if character.isdigit()]))
    wrong = right[:at] + data.draw(st.sampled_from("0123456789")) + right[at + 1 :]
    assert merged(sheets[rules], said(right, wrong), corrects=True).tables[0].rows == ROWS


def test_a_label_with_its_figures_lined_up_stays_one_cell(tmp_path):
    rows = [["Age", "Share"], *([f"From        {n} years", f"0.{n}5"] for n in range(1, 7))]
    rendered = rendered_page(draw(Layout([Table("", rows, "none")])), tmp_path)
    assert merged(rendered, table_html(rows)).tables[0].n_cols == 2
