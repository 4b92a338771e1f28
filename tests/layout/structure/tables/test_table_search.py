"""Finding grids among words that are laid out here, and doubting them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from layout.boxes import Box
from layout.page.frame import Frame
from layout.page.grids import Slot
from layout.page.rendered import RenderedPage, Rules, Style, Word
from layout.page.words import assign_phrases
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.doubts import loose_amount_doubts, structure_doubt
from layout.structure.tables.page_index import PageIndex
from layout.structure.tables.selection import search
from layout.structure.tables.sources.vision_model import from_vision_model
from tests.support.answers import ledger_of, merged
from tests.support.simulated_qwen import table_html

GLYPH, LETTER = 16, 11
LABELS = ["Rent", "Office chairs", "Paper", "Window cleaning", "Postage", "Travel by rail"]
ROWS = [["Item", "Net", "Tax"], ["Rent", "900.00", "180.00"], ["Paper", "14.50", "2.90"], ["Postage", "31.20", "6.24"]]


def page_of(rows, pitch=34, width=260):
    """Labels at the left, and each other column flush right."""
    words = []
    for row, texts in enumerate(rows):
        for col, text in enumerate(texts):
            x, y = 300 + col * width - LETTER * len(text) if col else 60, 60 + row * pitch
            for part in text.split():
                words.append(Word(Box(x, y, x + LETTER * len(part) - 4, y + GLYPH), 50, part, "text_layer", Style(22)))
                x += LETTER * (len(part) + 1)
    image, rules = np.broadcast_to(np.uint8(255), (2200, 1700, 3)), Rules((), ())
    frame = Frame(1700, 2200, "px", np.eye(3))
    rendered = RenderedPage(image, image[..., 0], frame, GLYPH, assign_phrases(words, rules, GLYPH), rules, (), ())
    return PageIndex(rendered, [], [])


def texts_of(table):
    return [[table.contents[slot].text for slot in slots] for slots in table.rows.values()]


def grid(page, places, header_rows=1, score=0.7):
    """`places` has the row and column of each text."""
    cells = {}
    for word in page.words:
        if word.text in places:
            cells.setdefault(Slot(*places[word.text]), []).append(word)
    return Candidate(page, "whitespace", cells, header_rows=header_rows, score=score)


def doubts(page, chosen, *rivals):
    def rivals_of(table, share):
        return [rival for rival in rivals if table.overlap(rival) > share]

    found = [structure_doubt(table, rivals_of, 1, table.places) for table in chosen]
    return [doubt.detail for doubt in (*found, *loose_amount_doubts(chosen, page, set(page.words), 1)) if doubt]


PLACES = {text: (row, col) for row, texts in enumerate(ROWS) for col, text in enumerate(texts)}
AMOUNTS = st.integers(-99_999, 9_999_999).map(lambda cents: f"{cents / 100:,.2f}")


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.data(), st.integers(1, 4), st.integers(2, 9), st.integers(26, 60), st.integers(160, 300))
def test_a_plain_table_is_found_as_it_is_at_any_spacing(data, columns, count, pitch, width):
    row = st.tuples(st.sampled_from(LABELS), *[AMOUNTS] * columns).map(list)
    rows = [
        ["Item", *["Net", "Tax", "Paid", "Owed"][:columns]],
        *data.draw(st.lists(row, min_size=count, max_size=count)),
    ]
    (table,) = search(page_of(rows, pitch, width)).chosen
    assert (texts_of(table), table.header_rows) == (rows, 1)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["", "", "$", "-", "2024", *LABELS]) | AMOUNTS, max_size=5), max_size=12))
def test_no_word_is_in_two_cells_whatever_the_layout(rows):
    words = [word for table in search(page_of(rows)).chosen for cell in table.cells.values() for word in cell]
    assert len(words) == len(set(words))


def test_a_correct_grid_raises_no_doubt():
    page = page_of(ROWS)
    assert doubts(page, [grid(page, PLACES)]) == []


@pytest.mark.parametrize(
    ("changes", "options", "said"),
    [
        ({"180.00": (1, 1)}, {}, "One cell has several figures (900.00 180.00)"),
        ({}, {"header_rows": 2}, "The header has an amount (900.00)"),
        ({}, {"score": 0.05}, "The rows and columns of this table are unclear"),
    ],
)
def test_a_fault_in_the_chosen_grid_is_a_doubt(changes, options, said):
    page = page_of(ROWS)
    (detail,) = doubts(page, [grid(page, PLACES | changes, **options)])
    assert detail.startswith(said)


@pytest.mark.parametrize(("score", "count"), [(0.68, 1), (0.3, 0)])
def test_a_rival_that_moves_a_figure_is_a_doubt_only_if_it_is_close(score, count):
    page = page_of(ROWS)
    rival = grid(page, PLACES | {"14.50": (3, 1), "31.20": (2, 1)}, score=score)
    found = doubts(page, [grid(page, PLACES)], rival)
    assert [detail.split(". ")[0] for detail in found] == ["It is unclear which row 14.50 belongs to"] * count


@pytest.mark.parametrize(
    ("changes", "header_rows", "said", "cell"),
    [
        ({}, 2, "whether 900.00 is data", (1, 1)),
        ({"14.50": (3, 1), "31.20": (2, 1)}, 1, "which row 14.50", (2, 1)),
        ({"14.50": (2, 2), "2.90": (2, 1)}, 1, "which column 14.50", (2, 1)),
    ],
)
def test_a_doubt_names_its_cell_and_says_header_only_if_it_is_about_the_header(changes, header_rows, said, cell):
    page = page_of(ROWS)
    table, rival = grid(page, PLACES), grid(page, PLACES | changes, header_rows)
    doubt = structure_doubt(table, lambda *_: [rival], 3, table.places)
    assert said in doubt.detail
    assert (doubt.kind, doubt.page, doubt.row, doubt.col) == ("structure", 3, *cell)
    assert ("header" in doubt.detail) == (header_rows == 2)


def test_a_range_and_a_footnote_mark_stay_in_their_cells():
    rows = [["Item", "Size", "Tax"], ["Rent", "8.0 - 15.0", "180.00"], ["Paper", "2.5 - 4.0", "2.90 ¹"], ROWS[3]]
    page = page_of(rows)
    narrow = [word for word in page.words if word.text in ("15.0", "4.0", "¹")]
    (table,) = search(page).chosen
    assert [table.places[word].col for word in narrow] == [1, 1, 2]


def test_a_close_rival_that_moves_no_figure_is_no_doubt():
    page = page_of(ROWS)
    shorter = grid(page, {text: place for text, place in PLACES.items() if place[0] < 3}, score=0.7)
    assert doubts(page, [grid(page, PLACES)], shorter) == []


def test_figures_without_their_labels_are_a_doubt():
    page = page_of(ROWS)
    (detail,) = doubts(page, [grid(page, {text: (row, col - 1) for text, (row, col) in PLACES.items() if col})])
    assert "no labels" in detail


def test_each_column_of_amounts_in_no_table_is_a_doubt():
    found = doubts(page_of(ROWS), [])
    assert [detail.split()[0] for detail in found] == ["900.00", "180.00"]


def test_the_sentences_under_a_table_are_no_rows_of_it():
    after = [["The board met in May and"], ["agreed to all of these"], ["costs with no more debate."]]
    (table,) = search(page_of([*ROWS, *after], width=400)).chosen
    assert texts_of(table) == ROWS


STATEMENT = [
    ["Item", "In", "Out"],
    ["Rent", "", "900.00"],
    ["Paper", "", "14.50"],
    ["Refund", "167.00", ""],
    ["Postage", "", "31.20"],
    ["Travel", "", "48.00"],
]


def answered(page, rows):
    return merged(page.rendered, table_html(rows), corrects=True)


def test_a_figure_that_a_model_moves_goes_back_to_the_column_that_it_stands_in():
    page, said = page_of(STATEMENT), [*STATEMENT[:3], ["Refund", "", "167.00"], *STATEMENT[4:]]
    passages = ledger_of(page.rendered, table_html(said)).passages
    (own,) = from_vision_model(passages, page)
    assert {own.contents[slot].text: slot.col for slot in own.rows[3]} == {"Refund": 0, "167.00": 1}
    assert answered(page, said).tables[0].rows == STATEMENT


def test_a_moved_figure_that_cannot_go_back_is_a_doubt():
    page = page_of(STATEMENT)
    places = {text: (row, col) for row, texts in enumerate(STATEMENT) for col, text in enumerate(texts) if text}
    (detail,) = doubts(page, [replace(grid(page, places | {"167.00": (3, 2)}), source="model")])
    assert detail.startswith("167.00 stands in another column")


def test_a_model_that_takes_the_lines_over_a_header_into_its_table_is_not_trusted():
    above = [["Guest Alex Morgan", "515.00", "Clerk MVB"], ["Arrive 27 March", "Time 05:02", "Folio 77A"]]
    page = page_of([*above, ["", "", ""], ["", "", ""], *ROWS], width=400)
    table = answered(page, [*above, *ROWS]).tables[-1]
    assert (table.rows, table.header_rows) == (ROWS, 1)
