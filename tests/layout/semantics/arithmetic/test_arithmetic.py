"""Totals, balances and products: what is found, and what is doubted."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from layout.extraction.document import Document
from layout.extraction.rows import item_rows
from layout.semantics.arithmetic.grid_score import share_explained
from tests.support.ledgers import audited, doubted, invoice, statement, written
from tests.support.results import table

SEEDED = settings(derandomize=True, deadline=None, max_examples=60)
SEEDS = st.integers(0, 10**6).map(random.Random)
LINES = "Item|Qty|Price|Amount; Bolt|3|14.37|43.11; Nut|7|112.09|784.63"
VALID = {
    "nested": "|2023; Cash|53,888; Stock|34,405; Total current|88,293; Plant|186,715; Total assets|275,008",
    "costs": "|EUR; a|912.40; b|33.17; Total|945.57; c|210.05; d|398.12; Total|608.17; Profit|337.40",
    "less": "Item|Sum; Bolt|43.11; Nut|784.63; Subtotal|827.74; Discount|41.39; VAT|157.27; Total|943.62",
    "total of taxes": "Item|Sum; Bolt|43.11; Nut|784.63; Total tax|165.55; Total|993.29",
    "a rate among amounts": "Item|Sum; a|720.10; b|719.90; Subtotal|1,440.00; Tax rate|7.00%; Total tax|100.80; "
    "Balance due|1,540.80",
    "a rate under a count": "Item|Price|VAT Quantity|Amount; a|49.99|21 %|49.99; b|0.00|21 %|0.00; Total|||49.99",
    "tax included": "Item|Sum; Bolt|43.11; Nut|784.63; Subtotal|827.74; incl. VAT|137.96; Total|827.74",
    "prices with tax": "Item|Sum; Bolt|43.11; Nut|784.63; Total net|689.78; VAT|137.96; Total|827.74",
    "rounded": "Part|Sum; a|33.33; b|33.33; c|33.33; Total|100.00",
    "rounded thousands": "|2023; a|1,204; b|377; c|2,950; d|86; Total|4,619",
    "first": "|n|m; Total|39,695|19,002; a|5,701|3,100; b|33,994|15,902; Total|812|411; a|500|207; b|312|204",
    "across": "|North|South|Total; a|1,204|377|1,581; b|2,950|86|3,036; c|17|—|17; Total|4,171|463|4,634",
    "outer column": "|£|£; Rent|210.05|; Pay|398.12|; Total||608.17",
    "side by side": "Pay|Sum|Tax|Sum; Basic|2,104.17|Fed|210.05; Bonus|312.50|State|98.12; Total|2,416.67|City|7.31; "
    "||Total|315.48",
    "credits less debits": "Date|Text|Débit|Crédit; |Ancien solde||912.40; 15/01|Loyer|210.05|; 16/01|Prime||33.17; "
    "|Nouveau solde||735.52",
    "a strip": "Opening balance|Paid in|Paid out|Closing balance; 912.40|33.17|210.05|735.52",
    "discounts": "Item|Qty|Price|Disc.|Amount; a|5 Unit(s)|4,55 €|10%|-20,48 €; b|10 Liter(s)|19,80 €||-198,00 €",
    "bare rate": "Item|Qty|Price|VAT %|Amount; a|3|14.37|20|51.73; b|7|112.09|5|823.86; c|2|9.99|20|23.98",
    "a mean beside": "|Count|Mean; a|1,204|37.5; b|2,950|41.2; Total|4,154|40.1",
    "carried": "Item|Sum; a|43.11; b|784.63; Carried forward|827.74; Brought forward|827.74; c|5.19; Total|832.93",
}  # fmt: skip


def changed(text, chance):
    """In one digit before its cents."""
    at = chance.choice([n for n, character in enumerate(text[:-3]) if character.isdigit()])
    return text[:at] + chance.choice([digit for digit in "123456789" if digit != text[at]]) + text[at + 1 :]


def lines(chance, count):
    return [(chance.randint(2, 9), chance.randint(1001, 99_999)) for _ in range(count)]


def changes(chance, count):
    return [chance.choice([-1, 1]) * chance.randint(1001, 99_999) for _ in range(count)]


@pytest.mark.parametrize("name", VALID)
def test_right_arithmetic_is_found_and_not_doubted(name):
    parsed = audited(VALID[name])
    sums, last = parsed.tables[0].sums, parsed.tables[0].n_rows - 1
    assert (parsed.doubts, all(relation.holds for relation in sums)) == ([], True)
    assert last in {row for relation in sums for row, _ in (relation.cell, *relation.of)}


def test_sums_name_their_cells():
    found = audited(f"{LINES}; Subtotal|||827.74; Discount|||41.39; Total|||786.35").tables[0].sums
    assert [relation.model_dump() for relation in found[1:]] == [
        {"kind": "product", "holds": True, "cell": (2, 3), "of": [(2, 1), (2, 2)], "minus": []},
        {"kind": "total", "holds": True, "cell": (3, 3), "of": [(1, 3), (2, 3)], "minus": []},
        {"kind": "total", "holds": True, "cell": (5, 3), "of": [(3, 3), (4, 3)], "minus": [(4, 3)]},
    ]


def test_a_total_that_fails_is_a_doubt_in_the_documents_own_figures():
    parsed = audited("Posten|Betrag; Miete|1.200,00; Strom|489,80; Summe|1.589,80")
    (doubt,), (found,) = parsed.doubts, parsed.tables
    assert doubt.detail.startswith("The lines add up to 1.689,80, and the total says 1.589,80.")
    assert (doubted(parsed), found.needs_review, parsed.review.needed, parsed.status) == (
        [("t1", 3, 1)],
        True,
        True,
        "clean",
    )
    assert (found.sums[0].holds, found.rows[3][1], found.cells[-1].value) == (False, "1.589,80", 1589.8)


@pytest.mark.parametrize(
    ("block", "place"),
    [("Subtotal|827.74; VAT 20%|165.55; Total|993.29", []), ("Subtotal|827.74; VAT 20%|165.55; Total|903.29", [(2, 1)]),
     ("Subtotal|887.74; VAT 20%|165.55; Total|993.29", [(0, 1)]),
     ("Subtotal|651.18; VAT|130.24; Total|781.42", [(0, 1)]),
     ("Subtotal|827.74; VAT 20%|165.55; Total|871.06", [(2, 1)])],
)  # fmt: skip
def test_a_block_of_totals_is_checked_against_the_lines_in_the_table_or_under_it(block, place):
    assert doubted(audited(LINES, written(block, header_rows=0))) == [("t2", *cell) for cell in place]
    rows = "; ".join(f"||{row}" for row in block.split("; "))
    assert doubted(audited(f"{LINES}; {rows}")) == [("t1", row + 3, 3) for row, _ in place]


def test_a_total_may_be_of_a_table_that_was_not_stitched():
    assert audited("Item|Sum; a|43.11; b|300.00", "Item|Sum; c|784.63; d|5.19; Total|1,132.93").doubts == []


def test_a_difference_that_floats_would_miss_is_found():
    sums = audited("Item|Sum; Wipes|1.95; Total|1.95; Cash|2.00; Change|0.05").tables[0].sums
    assert (sums[-1].cell, sums[-1].minus, sums[-1].holds) == ((4, 1), [(2, 1)], True)


def test_a_lost_minus_is_doubted():
    assert doubted(audited("Date|Sum; 01/15|943.11; 01/16|84.63; 01/17|505.19; Total|1,363.67")) == [("t1", 4, 1)]


def test_a_form_with_random_amounts_is_quiet():
    form = "Line|Sum; Wages|8,963.00; Tips|; Rent|2,198.13; Fees|; Other|; Total. Add lines and put it in here|9,870.12"
    assert audited(form).tables[0].sums == audited(form).doubts == []


@SEEDED
@given(SEEDS, st.integers(3, 20), st.sampled_from([",.", ".,", " ,", "'."]))
def test_one_changed_digit_of_an_invoice_gets_one_doubt_on_its_row(chance, count, marks):
    rows = invoice(lines(chance, count), marks)
    assert audited(rows).doubts == []
    row = chance.randint(1, count)
    rows[row][3] = changed(rows[row][3], chance)
    assert doubted(audited(rows)) == [("t1", row, 3)]


@SEEDED
@given(SEEDS, st.integers(4, 20), st.booleans(), st.booleans())
def test_one_changed_balance_gets_one_doubt_on_its_row(chance, count, is_signed, is_newest_first):
    rows = statement(changes(chance, count), is_signed, is_newest_first)
    parsed = audited(rows)
    assert ([relation.kind for relation in parsed.tables[0].sums], parsed.doubts) == (["balance"] * count, [])
    row = chance.randint(2, count)
    rows[row][-1] = changed(rows[row][-1], chance)
    assert doubted(audited(rows)) == [("t1", row, len(rows[0]) - 1)]


@SEEDED
@given(SEEDS, st.integers(2, 25), st.integers(1, 8), st.sampled_from([(50, 1), (999, 1), (99_999, 2)]))
def test_random_figures_raise_no_doubt(chance, height, width, scale):
    most, places = scale
    body = [["x", *(f"{chance.randint(0, most) / 10**places:.{places}f}" for _ in range(width))] for _ in range(height)]
    assert audited([["h"] * (width + 1), *body]).doubts == []


CELLS = [
    "", "", "0", "1", "2", "3", "1.50", "3.00", "-1.50", "4.50", "104.50", "10%", "—", "01/15", "x", "Total", "Tax",
    "Net", "Discount", "Opening balance", "Closing balance", "Qty", "Price", "Amount", "Balance", "1,234",
]  # fmt: skip


@settings(SEEDED, max_examples=200)
@given(SEEDS)
def test_any_grid_has_sums_of_its_own_cells_and_keeps_its_texts(chance):
    grids = []
    for _ in range(chance.randint(1, 3)):
        width, height = chance.randint(1, 5), chance.randint(1, 9)
        grids.append([[chance.choice(CELLS) for _ in range(width)] for _ in range(height)])
    parsed = audited(*(table(rows, header_rows=chance.randint(0, 1)) for rows in grids))
    assert [grid.rows for grid in parsed.tables] == grids
    for grid in parsed.tables:
        assert all(grid.rows[row][col] for found in grid.sums for row, col in (found.cell, *found.of))
        assert 0 <= share_explained(grid.rows, grid.header_rows) <= 1


def test_the_witness_prefers_the_grid_whose_figures_are_in_their_places():
    rows = invoice(lines(random.Random(1), 6))
    shifted = [[*row[:3], below[3]] for row, below in zip(rows, [rows[0], *rows[2:], rows[1]], strict=True)]
    assert (share_explained(rows, 1), share_explained(shifted, 1), share_explained([], 0)) == (1, 0, 0)


@pytest.mark.parametrize(
    ("rows", "items"),
    [(invoice([(2, 1437), (7, 11209)]), 2), ("Opis|Kwota; a|12,50; b|7,25; c|30,00; Razem|49,75", 3),
     ("Item|Sum; a|4.99; b|4.99; c|9.98; d|1.20", 4), ("Item|Sum; a|12.53; b|7.25; c|19.78; d|1.20; Total|40.76", 4)],
)  # fmt: skip
def test_a_row_that_sums_others_is_no_item_in_any_language(rows, items):
    assert len(item_rows(Document(audited(rows)).grids[0])) == items
