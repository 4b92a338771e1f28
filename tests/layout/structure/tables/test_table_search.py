"""Finding grids among words that are laid out here."""

import gc
import weakref

from hypothesis import given, settings
from hypothesis import strategies as st

from layout.structure.tables.lanes import Lanes
from layout.structure.tables.selection import search
from layout.structure.tables.sources.vision_model import from_vision_model
from tests.support.answers import ledger_of, merged
from tests.support.grids import LABELS, ROWS, page_of, texts_of
from tests.support.simulated_qwen import table_html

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


def test_a_range_and_a_footnote_mark_stay_in_their_cells():
    rows = [["Item", "Size", "Tax"], ["Rent", "8.0 - 15.0", "180.00"], ["Paper", "2.5 - 4.0", "2.90 ¹"], ROWS[3]]
    page = page_of(rows)
    narrow = [word for word in page.words if word.text in ("15.0", "4.0", "¹")]
    (table,) = search(page).chosen
    assert [table.places[word].col for word in narrow] == [1, 1, 2]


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
    (own,) = from_vision_model(passages, Lanes(page))
    assert {own.contents[slot].text: slot.col for slot in own.rows[3]} == {"Refund": 0, "167.00": 1}
    assert answered(page, said).tables[0].rows == STATEMENT


def test_a_model_that_takes_the_lines_over_a_header_into_its_table_is_not_trusted():
    above = [["Guest Alex Morgan", "515.00", "Clerk MVB"], ["Arrive 27 March", "Time 05:02", "Folio 77A"]]
    page = page_of([*above, ["", "", ""], ["", "", ""], *ROWS], width=400)
    table = answered(page, [*above, *ROWS]).tables[-1]
    assert (table.rows, table.header_rows) == (ROWS, 1)


def test_neither_a_cache_nor_a_cycle_keeps_a_pages_image_or_words():
    page = page_of([["Invoice", "4711"], [], *ROWS[:2], ["paid late"], *ROWS[2:], [], ["Total", "945.70", "189.14"]])
    references = [*map(weakref.ref, (page.rendered, *page.words))]
    gc.disable()
    try:
        found = search(page)
        assert found.chosen
        del page, found
        assert not any(reference() for reference in references)
    finally:
        gc.enable()
