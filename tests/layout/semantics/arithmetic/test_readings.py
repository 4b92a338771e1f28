"""Arithmetic chooses between two readings of a figure, and never makes up a third."""

import pytest

from layout.structure.assemble import assemble
from tests.support.ledgers import audited, doubted, written
from tests.support.results import doubt, page, result


def fares(taxi, hotel="484.83", total="Total|499.46", **about):
    return written(f"Item|Amount; Taxi|{taxi}; Hotel|{hotel}; Bus|2.13; {total}", **about)


def disputed(text, other, **about):
    found = fares(text, disputed=[(1, 1)], **about)
    found.cells[3].other_text = other
    return found


def unsure(*readings, row=1):
    return doubt("Unsure.", "t1", row, 1).model_copy(update={"readings": list(readings)})


@pytest.mark.parametrize("total", ["Total|499.46", "Razem|499.46"])
@pytest.mark.parametrize(
    ("text", "other"), [("72.50", "12.50"), ("12.50", "72.50"), ("12.5.0", "12.50"), ("1250", "12.50")]
)
def test_the_reading_that_adds_up_is_taken(text, other, total):
    for parsed in (
        audited(disputed(text, other, total=total)),
        audited(fares(text, total=total), doubts=[unsure(text, other)]),
    ):
        (found,) = parsed.tables
        assert (found.rows[1][1], found.cells[3].text, found.cells[3].value) == ("12.50", "12.50", 12.5)
        assert (found.cells[3].check, found.cells[3].other_text) == ("confirmed", None)
        assert (parsed.doubts, found.needs_review, parsed.review.needed) == ([], False, False)


def test_if_neither_adds_up_both_doubts_stand():
    parsed = audited(disputed("72.50", "42.50"))
    assert (parsed.tables[0].rows[1][1], parsed.review.disputed_cells, doubted(parsed)) == ("72.50", 1, [("t1", 4, 1)])


def test_if_either_of_two_cells_could_mend_a_sum_neither_is_changed():
    parsed = audited(fares("22.50"), doubts=[unsure("22.50", "12.50"), unsure("484.83", "474.83", row=2)])
    assert ([row[1] for row in parsed.tables[0].rows[1:3]], len(parsed.doubts)) == (["22.50", "484.83"], 3)


def test_an_unsure_figure_is_confirmed_only_by_a_sum_that_is_exact_and_more_than_a_repeat():
    assert audited(fares("12.50"), doubts=[unsure("12.50")]).doubts == []
    assert len(audited(fares("12.51"), doubts=[unsure("12.51")]).doubts) == 1
    assert len(audited("Item|Amount; Taxi|12.53; Total|12.53", doubts=[unsure("12.53")]).doubts) == 1


def test_a_table_with_unread_writing_still_needs_review():
    assert result(page(disputed("72.50", "12.50"), unread=True)).tables[0].needs_review


def test_the_models_text_stays_under_model_only_and_the_pages_are_not_changed():
    part = page(disputed("72.50", "12.50"))
    plain = result(part)
    parsed = assemble(plain.file, plain.engine.model_copy(update={"options": {"model_only": True}}), [part])
    assert (plain.tables[0].rows[1][1], parsed.tables[0].rows[1][1], parsed.review.disputed_cells) == (
        "12.50",
        "72.50",
        1,
    )
