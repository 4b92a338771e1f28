"""In a long document a correction is worked out from an excerpt, and must give what the entire document would."""

import pytest

from layout.result import LabelledValue, PageResult
from layout.semantics import excerpts
from layout.semantics.corrections import ElementCorrection, TableChanges, TableCorrection, corrected
from layout.storage.packed import unpack
from layout.storage.stored import pack_result, unpack_result
from layout.structure.assemble import assemble
from tests.support.big import statement
from tests.support.ledgers import money
from tests.support.results import page, result, table

PAGES = 24


@pytest.fixture
def correct(monkeypatch):
    """Gives the corrected result, which it checks, and whether an excerpt was enough for it."""
    sizes, interpret = [], excerpts.interpret
    monkeypatch.setattr(excerpts, "interpret", lambda part, *rest: sizes.append(part.pages) or interpret(part, *rest))

    def run(now, original, correction):
        monkeypatch.setattr(excerpts, "MIN_PAGES", PAGES + 2)
        entire = corrected(now, correction, original, None)
        monkeypatch.setattr(excerpts, "MIN_PAGES", 0)
        quick = corrected(now, correction, original, None)
        assert pack_result(quick) == pack_result(entire)
        return unpack_result(pack_result(quick)), len(sizes[-1]) < len(now.pages)

    return run


def cell(table_id, row, col, text):
    return TableCorrection(table_id, TableChanges(cells=[{"row": row, "col": col, "text": text}]))


def amounts(number):
    return [10_007 + 313 * number + 1_709 * n for n in range(4)]


def expenses(number, total=None):
    rows = [["Item", "Amount"], *([f"Part {'ABCD'[n]}", money(cents)] for n, cents in enumerate(amounts(number)))]
    return page(table(rows + [["Total", money(total)]] * bool(total)), ("text", "Thank you."), number=number)


@pytest.mark.parametrize(("stitch", "table_id", "row"), [(True, "t1", 600), (True, "t1", 1200), (False, "t12", 7)])
@pytest.mark.slow
def test_a_balance_is_mistyped_and_put_right(correct, stitch, table_id, row):
    now = original = unpack_result(pack_result(statement(PAGES, stitch).assembled()))
    right = next(grid for grid in original.tables if grid.id == table_id).rows[row][5]
    for text, is_doubted in (("1.00", True), ("33.7S", True), (right, False)):
        now, was_quick = correct(now, original, cell(table_id, row, 5, text))
        assert (was_quick, now.review.needed) == (True, is_doubted)


def test_fields_follow_and_disputes_nearby_stay(correct):
    pages = statement(PAGES)
    parts = list(unpack(PageResult, *pages.pages))
    for part in (parts[3], parts[15]):
        grid = part.tables[0]
        payee, unsure = grid.cells[6 * 9 + 2], grid.cells[6 * 10 + 5]
        part.fields = [LabelledValue(label="Payee", value=payee.text, page=part.page.number, bbox=payee.bbox)]
        unsure.check, grid.needs_review = "disputed", True
    now = original = assemble(pages.file, pages.engine, parts)
    for row, text in ((3 * 50 + 9, "12.50"), (15 * 50 + 9, "2021-03-15")):
        now, was_quick = correct(now, original, cell("t1", row, 2, text))
        assert was_quick
    assert [field.typed for field in now.fields] == [12.5, "2021-03-15"]


def test_a_total_far_below_still_binds_the_lines_of_earlier_tables(correct):
    total = sum(sum(amounts(number)) for number in range(1, PAGES + 1))
    original = result(*(expenses(number, total * (number == PAGES)) for number in range(1, PAGES + 1)))
    now, was_quick = correct(original, original, cell("t12", 1, 1, "999.99"))
    assert (was_quick, [(doubt.kind, doubt.page) for doubt in now.doubts]) == (False, [("sum", PAGES)])


def test_each_page_with_its_own_total_is_corrected_from_an_excerpt(correct):
    original = result(*(expenses(number, sum(amounts(number))) for number in range(1, PAGES + 1)))
    now, was_quick = correct(original, original, cell("t12", 1, 1, "999.99"))
    assert (was_quick, [(doubt.kind, doubt.page) for doubt in now.doubts]) == (True, [("sum", 12)])
    assert correct(now, original, ElementCorrection(12, 1, "Thanks."))[1]
    assert not correct(now, original, TableCorrection("t12", TableChanges(header_rows=0)))[1]
