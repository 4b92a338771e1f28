"""Reshaping, adding and removing tables, and typing what was not read."""

import random
from collections import Counter

import pytest

from layout.errors import BadOption
from layout.exports.formats import EXPORTS, OF_DATA
from layout.exports.options import DEFAULT_EXPORT_OPTIONS
from layout.result import Extraction, LabelledValue, Problem, Proposal, Region, Unread
from layout.semantics.corrections import DoubtAcceptance
from layout.semantics.doubt_index import covered_places
from layout.structure.edits.tables import TableRemoval
from layout.structure.report.page import failed_page
from tests.support.big import statement
from tests.support.ledgers import doubted
from tests.support.results import doubt, page, result
from tests.support.reviewing import Reviewed, in_place, ruled
from tests.support.typed_pages import INVOICE, element, flags, typed

FARES = "Item|Qty|Amount; Taxi|1|72.50; Grand hotel|1|484.83; Bus|1|12.35; Total||569.68"
LINES = (30, 165, 450, 210)  # the box of the lines of `INVOICE`


def fares(text=FARES, doubts=(), **about):
    return result(in_place(page(("text", "Claim"), ruled(text, **about), ("text", "Thank you."), doubts=doubts)))


def box(row, col, last_row=None, last_col=None):
    return (50 + 90 * col, 200 + 14 * row, 140 + 90 * (last_col or col), 214 + 14 * (last_row or row))


def cells(now):
    return {(cell.row, cell.col): cell for cell in now.tables[0].cells}


def texts(now):
    return [one.text or one.table_id for one in now.pages[0].elements]


def words(now):
    own = [one.text or "" for sheet in now.pages for one in sheet.elements]
    return Counter(" ".join([*own, *(cell.text for table in now.tables for cell in table.cells)]).split())


def test_cells_keep_their_boxes_when_rows_and_columns_move_come_and_go():
    now = Reviewed(fares()).reshape("Amount|Item|Qty; 12.35|Bus|1; 9.00|Tip|1; 72.50|Taxi|1; 93.85|Total|")
    found = cells(now)
    assert [found[at].bbox for at in ((1, 0), (1, 2), (3, 2), (4, 0))] == [box(3, 2), box(3, 1), box(1, 1), box(4, 2)]
    assert [found[row, 0].source for row in range(5)] == ["model", "model", "reviewer", "model", "reviewer"]
    assert (found[2, 0].value, now.doubts, now.tables[0].header_rows) == (9, [], 1)


def test_joined_cells_have_the_joined_box_and_split_ones_their_part():
    job = Reviewed(fares())
    joined = cells(job.reshape("Item Qty|Amount; Taxi 1 Grand hotel 1|72.50 484.83; Bus 1|12.35; Total|569.68"))
    assert [joined[at].bbox for at in ((1, 0), (1, 1), (2, 0))] == [box(1, 0, 2, 1), box(1, 2, 2), box(3, 0, 3, 1)]
    assert {cell.source for cell in joined.values()} == {"model"}
    split = cells(job.reshape(FARES))
    assert all(cell.bbox == box(*at) for at, cell in split.items())
    parts = cells(job.reshape("Item||Amount; Grand|hotel|484.83"))
    assert (parts[1, 0].bbox[0], parts[1, 1].bbox[2], parts[1, 1].source) == (50, 140, "model")


def test_a_glued_word_is_split_and_a_broken_one_joined():
    job = Reviewed(fares("Date|Amount|; 27Mar2128Mar21|1,2|34.50"))
    found = cells(job.reshape("Date||Amount; 27Mar21|28Mar21|1,234.50"))
    assert [found[1, col].bbox[::2] for col in range(3)] == [(50, 95), (95, 140), (140, 320)]
    assert {found[1, col].source for col in range(3)} == {"model"}


def test_a_merged_cell_grows_with_a_column_that_is_added_under_it():
    table = ruled("Fares|; a|b", spans={(0, 0): (1, 2)})
    del table.cells[1]
    job = Reviewed(result(in_place(page(table))))
    assert cells(job.reshape("Fares||; a|new|b"))[0, 0].col_span == 3
    assert cells(job.reshape("Fares||Tips; a|new|b"))[0, 0].col_span == 2


def test_structure_doubts_end_and_text_doubts_and_disputes_follow_their_cells():
    doubts = [doubt("Unclear.", "t1", kind="structure"), doubt("Blurred.", "t1", 1, 0, bbox=box(1, 0))]
    doubts.append(doubt("Faint.", "t1", 3, 0))
    original = fares("Item|Amount; Taxi|72.50; Hotel|4.10; Bus|2.00", doubts, disputed=[(2, 1)])
    original.tables[0].cells[5].other_text = "4.70"
    job = Reviewed(original)
    now = job.reshape("Hotel 4.10|; Taxi|72.50; Tram|2.00", header_rows=0)
    assert [(one.detail, one.row, one.col) for one in now.doubts] == [("Blurred.", 1, 0)]
    assert (cells(now)[0, 0].check, cells(now)[0, 0].other_text) == ("disputed", "Hotel 4.70")
    now = job.apply(TableRemoval("t1"))
    assert texts(now) == ["Claim", "Hotel 4.10", "Taxi 72.50", "Tram 2.00", "Thank you."]
    assert [(one.table_id, one.readings) for one in now.doubts] == [(None, []), (None, ["Hotel 4.10", "Hotel 4.70"])]
    job.reword("Taxi 72.50", "Taxi 72.50")
    assert not job.reword("Hotel 4.10", "Hotel 4.70").review.needed


def test_sums_slips_and_fields_are_right_after_reshaping():
    original = fares(FARES.replace("; Bus|1|12.35", ""))
    original.fields = [LabelledValue(label="Total", value="569.68", page=1, bbox=box(3, 2))]
    job = Reviewed(original)
    assert (doubted(original), job.reshape(FARES).doubts) == ([("t1", 3, 2)], [])
    assert doubted(job.cell(1, 2, "9,000,000.00")) == [("t1", 4, 2)]
    now = job.reshape("Item|Amount; Taxi|72.5O; Total|72.50")
    assert [(one.kind, one.row, one.col) for one in now.doubts] == [("text", 1, 1)]
    assert [field.typed for field in now.fields] == [72.5]


def test_a_model_s_value_is_stale_only_if_its_text_changed_or_went():
    original = fares()
    cited = {"/taxi": box(1, 2), "/hotel": box(2, 0), "/bus": box(3, 2)}
    original.extraction = Extraction(
        status="complete",
        data={"taxi": 72.5, "hotel": "Grand hotel", "bus": 12.35},
        citations={pointer: Region(page=1, bbox=bbox) for pointer, bbox in cited.items()},
    )
    job = Reviewed(original, {"properties": {"taxi": {}, "hotel": {}, "bus": {}}})
    assert job.reshape("Item||Qty Amount; Bus||1 12.35; Taxi||1 72.50; Grand|hotel|1 484.83").extraction.flags == []
    assert job.apply(TableRemoval("t1")).extraction.flags == []
    job.revert(1)
    now = job.reshape("Item|Amount; Taxi|12.50; Grand hotel|484.83").extraction
    assert (now.data["taxi"], flags(now)) == (12.5, {("/bus", "stale")})
    job.revert(1)
    assert flags(job.reshape(f"{FARES}; Tip|1|3.00").extraction) == {("", "stale")}


def test_a_table_is_made_of_the_words_in_a_box():
    original = typed(INVOICE)
    original.doubts = [
        doubt("Blurred.", bbox=element(original, "Anvil").bbox),
        doubt("In no table.", bbox=LINES, kind="structure"),
    ]
    job = Reviewed(original)
    now = job.add_table(LINES)
    assert now.tables[0].rows == [
        ["Description", "Qty", "Unit price", "Amount"],
        ["Anvil", "2", "40.00", "80.00"],
        ["Climbing rope", "4", "5.00", "20.00"],
    ]
    assert (now.tables[0].header_rows, words(now), job.told[0][0]) == (1, words(original), "/tables/0")
    assert texts(now)[10:14] == ["20095 Hamburg", "t1", "Subtotal", "100.00"]
    assert [(one.table_id, one.row, one.col) for one in now.doubts] == [("t1", 1, 0)]
    with pytest.raises(BadOption, match="belongs to table t1"):
        job.add_table((30, 180, 450, 300))
    now = job.add_table((30, 40, 200, 80), rows=[["Acme Tools GmbH", "Hill Road 7"]])
    assert ([table.id for table in now.tables], texts(now)[:2]) == (["t2", "t1"], ["t2", "10115 Berlin"])
    assert [cell.source for cell in now.tables[0].cells] == ["text_layer", "reviewer"]


def test_a_rival_grid_is_cut_from_the_words_there():
    original = fares(
        "Claim 7|; Item|Qty Amount; Taxi|1 72.50; to town|; Bus|2 12.35", doubts=[doubt("?", "t1", kind="structure")]
    )
    rival = {"bbox": (50, 214, 230, 270), "columns": [140, 165], "rows": [228, 256], "header_rows": 1}
    original.pages[0].proposals = [Proposal(source="whitespace", score=0.4, chosen=False, **rival)]
    now = Reviewed(original).reshape(proposal={"page": 1, "index": 0})
    assert now.tables[0].rows == [["Item", "Qty", "Amount"], ["Taxi to town", "1", "72.50"], ["Bus", "2", "12.35"]]
    assert (texts(now), now.doubts) == (["Claim", "Claim 7", "t1", "Thank you."], [])
    assert now.pages[0].proposals[0].chosen


def test_a_table_over_several_pages_keeps_each_cell_s_page():
    original = statement(3).assembled()
    job, rows = Reviewed(original), original.tables[0].rows
    now = job.reshape([row[1:] for row in (*rows[:1], *rows[51:120], ["", "", "Added", "", "", ""], *rows[120:])])
    pages = {cell.row: cell.page for cell in now.tables[0].cells}
    assert ([pages[row] for row in (0, 1, 50, 51, 70)], len(now.tables[0].regions)) == ([1, 2, 2, 3, 3], 3)
    plain = job.apply(TableRemoval("t1"))
    assert ([len(one.elements) for one in plain.pages], words(plain)) == ([1, 50, 51], words(now))


def test_a_rival_grid_for_one_page_leaves_the_rows_of_the_others():
    original = statement(3).assembled()
    region, rows = original.tables[0].regions[1], original.tables[0].rows
    tops = sorted({cell.bbox[1] for cell in original.tables[0].cells if cell.page == 2})
    original.pages[1].proposals = [Proposal(source="rules", bbox=region.bbox, score=0.4, chosen=False, rows=tops[2::2])]
    now = Reviewed(original).reshape(proposal={"page": 2, "index": 0})
    assert (now.tables[0].rows[:51], now.tables[0].rows[76:]) == (rows[:51], rows[101:])
    assert (words(now), now.tables[0].header_rows) == (words(original), 1)


def test_a_revision_has_no_blocks_of_the_tables_after_one_that_is_removed():
    job = Reviewed(statement(3, stitch=False).assembled())
    assert [table.id for table in job.apply(TableRemoval("t1")).tables] == ["t2", "t3"]
    assert [name for name in job.revisions[-1] if "cells" in name] == []


def test_typed_writing_is_in_reading_order_and_ends_the_unread_regions_that_it_covers():
    original = fares()
    regions = [(48, 118, 202, 132), (400, 600, 420, 610), (232, 258, 300, 269)]
    original.pages[0].status, original.pages[0].unread = (
        "partial",
        [Unread(bbox=at, reason="illegible") for at in regions],
    )
    job = Reviewed(original)
    assert len(job.type((50, 120, 100, 130), "Half").pages[0].unread) == 3
    job.revert(1)
    assert texts(job.type((50, 120, 200, 130), "Paid in cash")) == ["Claim", "Paid in cash", "t1", "Thank you."]
    assert job.type(regions[1], "").status == "partial"
    with pytest.raises(BadOption, match="covers none"):
        job.type(regions[1], "")
    now = job.cell(4, 2, "569.68")
    assert (now.status, now.review.needed, len(now.pages[0].elements)) == ("clean", False, 4)


def test_a_failed_page_can_be_typed():
    job = Reviewed(result(failed_page(1, (612, 792), "pt", Problem(code="render_failed", detail=""))))
    assert job.type((50, 50, 200, 60), "Receipt").status == "partial"
    now = job.type((0, 0, 612, 792), "")
    assert (now.status, now.pages[0].error, now.pages[0].coverage) == ("clean", None, 1)


def test_an_accepted_sum_stays_ended_until_its_figures_change():
    job = Reviewed(fares(FARES.replace("569.68", "569.88"), [doubt("No layout.", kind="layout")]))
    job.apply(DoubtAcceptance(0))
    assert not job.apply(DoubtAcceptance(0)).review.needed
    now = job.reshape("Item|Amount; Taxi|72.50; Inn|484.83; Bus|12.35; Total|569.88")
    assert (now.doubts, now.tables[0].needs_review) == ([], False)
    assert [one.kind for one in now.accepted_doubts] == ["layout", "sum"]
    assert doubted(job.cell(1, 1, "12.50")) == [("t1", 4, 1)]


def regrouped(rows, pick):
    """The same words, with two rows joined, a row split or moved, or a blank one added; or likewise its columns."""
    is_turned = pick.random() < 0.5
    rows = [list(line) for line in (zip(*rows, strict=True) if is_turned else rows)]
    row = rows.pop(at := pick.randrange(len(rows)))
    how = pick.choice(["join", "split", "move", "add"])
    if how == "join" and at < len(rows):
        rows[at] = [" ".join(pair).strip() for pair in zip(row, rows[at], strict=True)]
    elif how == "split":
        rows[at:at] = [[text.partition(" ")[part] for text in row] for part in (0, 2)]
    else:
        rows.insert(pick.randint(0, len(rows)) if how == "move" else at, row)
        rows[at:at] = [[""] * len(row)] * (how == "add")
    return [list(line) for line in (zip(*rows, strict=True) if is_turned else rows)]


@pytest.mark.parametrize("seed", range(8))
def test_no_reshaping_loses_a_word_and_every_revision_is_restored_exactly(seed):
    pick = random.Random(seed)
    job = Reviewed(original := typed(INVOICE) if seed % 2 else fares())
    seen = [original]
    for _ in range(10):
        if not job.now.tables:
            x, y = pick.uniform(0, 110), pick.uniform(90, 170)
            now = job.add_table((x, y, x + pick.uniform(200, 500), y + pick.uniform(110, 200)))
        elif pick.random() < 0.2:
            now = job.apply(TableRemoval(job.now.tables[0].id))
        else:
            now = job.reshape(rows := regrouped(job.now.tables[0].rows, pick), job.now.tables[0].id)
            assert now.tables[0].rows == rows
        for table in now.tables:
            places = [place for cell in table.cells for place in covered_places(cell)]
            assert len(places) == len(set(places)) == table.n_rows * table.n_cols
            assert [cell.text for cell in table.cells if cell.source == "reviewer" and cell.text] == []
        assert words(now) == words(original)
        seen.append(now)
    assert all(EXPORTS[name].write(job.now, DEFAULT_EXPORT_OPTIONS) is not None for name in EXPORTS.keys() - OF_DATA)
    for number in pick.sample(range(1, len(seen) + 1), 4):
        assert job.revert(number).model_dump_json() == seen[number - 1].model_dump_json()
