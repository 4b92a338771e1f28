"""Tables across a page break: a row that it cuts, and a header that it leaves alone."""

import pymupdf
import pytest

from layout.boxes import Box, bounding_box
from layout.result import Cell, Doubt, Element, EngineInfo, File, Page, PageResult, Region, Table
from layout.structure.assemble import assemble
from tests.support.answers import natively, prose_of
from tests.support.documents import save

EDGES = (60, 130, 330, 420)
HEADER = ["Tag", "Item", "Price"]
FIRST = [["E1", "Tent", "7.50"], ["E2", "Stove", "14.50"], ["E3", "Water can", "23.10"], ["E4", "Map case", "8.00"]]
MORE = [["F1", "Rope", "9.25"], ["F2", "Paddle", "18.75"], ["F3", "Dry bag", "27.30"], ["F4", "Whistle", "3.15"]]
START = "Storm lamp with a spare wick and a leather"
LAMP = ["E5", START, "9.00"]
WHOLE = ["E5", f"{START} carrying case", "9.00"]
REST = ["", "carrying case", ""]
RULES = pytest.mark.parametrize("is_ruled", [True, False])


def placed(rows, at_foot):
    """Each cell's row, column, text and box."""
    heights = [8 + 12 * max(text.count("\n") + 1 for text in row) for row in rows]
    top = 735 - sum(heights) if at_foot else 55
    for row, (texts, height) in enumerate(zip(rows, heights, strict=True)):
        for col, text in enumerate(texts):
            yield row, col, text, Box(EDGES[col], top, EDGES[col + 1], top + height)
        top += height


def ink(text, col, box):
    lines = text.split("\n")
    width = max(pymupdf.get_text_length(line, fontsize=10) for line in lines)
    left = box.x1 - 4 - width if col == 2 else box.x0 + 4
    return Box(left, box.y0 + 6, left + width, box.y0 + 3 + 12 * len(lines))


def printed(path, *pages, is_ruled):
    document = pymupdf.open()
    for number, rows in enumerate(pages, 1):
        rendered = document.new_page(width=612, height=792)
        rendered.insert_text((280, 770), f"Page {number}", fontsize=8)
        for row, col, text, box in placed(rows, at_foot=number == 1):
            font = "hebo" if rows[row] == HEADER else "helv"
            rendered.insert_text((ink(text, col, box).x0, box.y0 + 14), text, fontsize=10, fontname=font)
            if is_ruled:
                rendered.draw_rect(box, width=0.6)
    return save(document, path)


def page(number, rows, header_rows=0, is_ruled=True, at_foot=None):
    """A page with one table, which is at the foot of the first page and at the top of any other."""
    places = list(placed(rows, number == 1 if at_foot is None else at_foot))
    cells = [
        Cell(
            row=row, col=col, text=text.replace("\n", " "), page=number, check="unchecked",
            bbox=ink(text, col, box) if text and not is_ruled else box,
            source="ruling" if is_ruled and not text else "text_layer",
        )
        for row, col, text, box in places
    ]  # fmt: skip
    box = bounding_box(box for *_, box in places)
    table = Table(
        id="t1", regions=[Region(page=number, bbox=box)], title=None, n_rows=len(rows), n_cols=3, cells=cells,
        header_rows=header_rows, needs_review=False, rows=[[text.replace("\n", " ") for text in row] for row in rows],
    )  # fmt: skip
    return PageResult(page=paper(number, Element(kind="table", bbox=box, table_id="t1")), tables=[table])


def paper(number, *elements):
    return Page(number=number, width=612, height=792, unit="pt", status="clean", coverage=1, elements=elements)


def last_line(texts, kind="text", above=(), lefts=EDGES):
    """A first page that ends in a line of texts, as a rule flush left in the columns."""
    line = [
        Element(kind=kind, bbox=(x + 4, 700, x + 30, 709), text=text, source="ocr", confidence=0.9)
        for x, text in zip(lefts, texts, strict=False)
    ]
    return PageResult(page=paper(1, *above, *line))


def stitched(*parts, stitch=True):
    """Also checks that the parts are left as they were, and that each table's cells are its rows."""
    file, engine = File(name="", sha256="", page_count=2), EngineInfo(kind="native", model=None, version="", options={})
    copies = [part.model_copy(deep=True) for part in parts]
    result = assemble(file, engine, parts, stitch)
    assert list(parts) == copies
    for table in result.tables:
        places = [(row, col, text) for row, texts in enumerate(table.rows) for col, text in enumerate(texts)]
        assert [(cell.row, cell.col, cell.text) for cell in table.cells] == places
        assert table.n_rows == len(table.rows)
    return result


def across(upper, lower, is_ruled=True):
    """What becomes of the rows on either side of a break in a longer table."""
    (table,) = stitched(page(1, [HEADER, *FIRST, *upper], 1, is_ruled), page(2, [*lower, *MORE], 0, is_ruled)).tables
    assert (table.rows[:5], table.rows[-4:], table.header_rows) == ([HEADER, *FIRST], MORE, 1)
    return table.rows[5:-4]


def doubt(page, *place, bbox=(0, 0, 1, 1)):
    where = dict(zip(("table_id", "row", "col"), place, strict=False))
    return Doubt(kind="text", detail="Check it.", page=page, bbox=bbox, **where)


@RULES
@pytest.mark.parametrize(
    ("upper", "lower"),
    [([LAMP], [REST]), ([LAMP], [HEADER, REST]), ([["E5", START, ""]], [["", "carrying case", "9.00"]])],
)
def test_a_printed_row_that_a_break_cuts_is_one_row(tmp_path, is_ruled, upper, lower):
    path = printed(tmp_path / "a.pdf", [HEADER, *FIRST, *upper], [*lower, *MORE], is_ruled=is_ruled)
    (table,) = natively(path).tables
    assert (table.rows, table.header_rows) == ([HEADER, *FIRST, WHOLE, *MORE], 1)


@RULES
@pytest.mark.parametrize(
    ("upper", "lower", "whole"),
    [
        (LAMP, ["", "Carrying Case", ""], ["E5", f"{START} Carrying Case", "9.00"]),
        (["E5", "Lamp\nRef 4471", "9.00"], ["", "00451278", ""], ["E5", "Lamp Ref 4471 00451278", "9.00"]),
        (["E5", "Lamp, water-", "9.00"], ["", "proof", ""], ["E5", "Lamp, waterproof", "9.00"]),
        (["Tents and", "Hire", "9.00"], ["Poles", "", ""], ["Tents and Poles", "Hire", "9.00"]),
        (["E5", "Lamp", ""], ["", "Brass", "9.00"], ["E5", "Lamp Brass", "9.00"]),
        (["E5", "Lamp", ""], ["", "", "9.00"], ["E5", "Lamp", "9.00"]),
    ],
)
def test_the_halves_of_a_row_are_joined(is_ruled, upper, lower, whole):
    assert across([upper], [lower], is_ruled) == [whole]


@RULES
@pytest.mark.parametrize(
    ("upper", "lower"),
    [
        ([LAMP], [["Boats", "", ""]]),  # section titles
        ([["E5", "Lamp", "9.00"]], [["", "Boats", ""]]),
        ([LAMP], [["", "Boats:", ""]]),
        ([["", "Lights", ""], LAMP], [["", "Boats", ""]]),
        ([["", "Boats", ""]], [["E5", "Canoe", "9.00"]]),
        ([["Boats", "", ""]], [["", "Brought forward", "53.10"]]),  # balances and totals
        ([LAMP], [["", "Brought forward", "62.10"]]),
        ([["E5", START, ""]], [["", "brought forward", "53.10"]]),
        ([["E5", START, ""]], [["", "Subtotal", "53.10"]]),
        ([LAMP], [["", "(continued)", ""]]),
        ([LAMP], [["E6", "matches", ""]]),  # rows with blanks
        ([LAMP], [["", "matches", "1.00"]]),
        ([["E5", START, ""]], [["E6", "matches", "1.00"]]),
        ([["", "Oil", "2.00"], ["E5", "Lamp", ""]], [["", "Matches", "1.00"]]),
        ([LAMP], [["", "", ""]]),
    ],
)
def test_a_row_of_its_own_is_not_folded(is_ruled, upper, lower):
    assert across(upper, lower, is_ruled) == upper + lower


def test_a_title_after_the_rest_of_a_row_stays():
    assert across([LAMP], [REST, ["", "Boats", ""]]) == [WHOLE, ["", "Boats", ""]]


def test_each_line_of_the_rest_is_folded():
    lower = page(2, [REST, ["", "in brown", ""], *MORE], is_ruled=False)
    lower.tables[0].cells[4].bbox = (134, 73, 175, 82)
    (table,) = stitched(page(1, [HEADER, *FIRST, LAMP], 1, is_ruled=False), lower).tables
    assert table.rows[5:] == [["E5", f"{START} carrying case in brown", "9.00"], *MORE]


def test_a_carried_balance_may_stand_between_the_halves():
    carried, brought = ["", "Carried forward", "62.10"], ["", "Brought forward", "62.10"]
    assert across([LAMP, carried], [brought, REST]) == [WHOLE, carried, brought]


def test_a_joined_cell_is_as_sure_as_its_worse_half_and_doubts_follow_their_cells():
    upper, lower = page(1, [HEADER, *FIRST, LAMP], 1), page(2, [HEADER, REST, *MORE], 1)
    upper.tables[0].cells[-2].check = "confirmed"
    rest = lower.tables[0].cells[4]
    rest.source, rest.check, rest.other_text, rest.confidence = "ocr", "disputed", "carrying cage", 0.7
    lower.doubts = [doubt(2, "t1", 0, 1), doubt(2, "t1", 1, 1), doubt(2, "t1", 2, 2), doubt(2, "t1", 3), doubt(2, "t1")]
    result = stitched(upper, lower)
    cell = result.tables[0].cells[16]
    assert (cell.source, cell.check, cell.confidence, cell.page, cell.bbox) == ("ocr", "disputed", 0.7, 2, rest.bbox)
    assert (cell.text, cell.other_text) == (WHOLE[1], f"{START} carrying cage")
    assert [(one.row, one.col) for one in result.doubts] == [(None, None), (5, 1), (6, 2), (7, None), (None, None)]


def test_each_cell_of_a_cut_row_is_on_the_page_where_it_starts():
    upper, lower = page(1, [HEADER, *FIRST, ["E5", START, ""]], 1), page(2, [["", "carrying case", "9.00"], *MORE])
    _, text, price = stitched(upper, lower).tables[0].cells[15:18]
    assert (text.page, text.bbox) == (1, upper.tables[0].cells[-2].bbox)
    assert (price.page, price.bbox, price.value) == (2, lower.tables[0].cells[2].bbox, 9)


@pytest.mark.parametrize("marked", [1, 2])
def test_rows_that_were_taken_for_a_header_carry_a_table_on(marked):
    (table,) = stitched(page(1, [HEADER, *FIRST], 1), page(2, MORE, marked)).tables
    assert (table.rows, table.header_rows) == ([HEADER, *FIRST, *MORE], 1)


def test_a_header_that_only_the_second_page_saw_is_the_header():
    (table,) = stitched(page(1, [HEADER, *FIRST]), page(2, [HEADER, *MORE], 1)).tables
    assert (table.rows, table.header_rows) == ([HEADER, *FIRST, *MORE], 1)


@RULES
@pytest.mark.parametrize("repeated", [[], [HEADER]])
def test_a_printed_header_alone_heads_the_next_page(tmp_path, is_ruled, repeated):
    result = natively(printed(tmp_path / "a.pdf", [HEADER], [*repeated, *MORE], is_ruled=is_ruled))
    (table,) = result.tables
    assert (table.rows, table.header_rows) == ([HEADER, *MORE], 1)
    assert prose_of(result) == ["Page 1", "Page 2"]


@RULES
@pytest.mark.parametrize("marked", [0, 1])
@pytest.mark.parametrize("alone", [page(1, [HEADER], 0), page(1, [HEADER], 1), last_line(HEADER)])
def test_a_header_alone_heads_all_the_pages_that_follow(is_ruled, marked, alone):
    second = page(2, FIRST, marked, is_ruled, at_foot=True)
    (table,) = stitched(alone, second, page(3, MORE, marked, is_ruled)).tables
    assert (table.rows, table.header_rows) == ([HEADER, *FIRST, *MORE], 1)
    assert [region.page for region in table.regions] == [1, 2, 3]


def test_texts_that_become_a_header_keep_their_title_their_source_and_their_doubts():
    title = Element(kind="heading", bbox=(60, 676, 200, 690), text="Equipment")
    first = last_line(HEADER, above=[title])
    first.doubts = [doubt(1, bbox=(134, 700, 150, 709))]
    result = stitched(first, page(2, MORE))
    (table,), (moved,) = result.tables, result.doubts
    assert [(e.text, e.table_id) for e in result.pages[0].elements] == [("Equipment", None), (None, "t1")]
    assert (table.title, table.cells[1].source, table.cells[1].confidence) == ("Equipment", "ocr", 0.9)
    assert (moved.table_id, moved.row, moved.col, table.needs_review) == ("t1", 0, 1, True)
    assert stitched(first, page(2, MORE), stitch=False).tables[0].rows == MORE


@pytest.mark.parametrize(("right", "rows"), [(416, [HEADER, *MORE]), (130, MORE)])
def test_a_header_read_as_one_text_is_parted_only_if_it_is_spread_over_the_columns(right, rows):
    first = PageResult(page=paper(1, Element(kind="text", bbox=(64, 700, right, 709), text="Tag Item Price")))
    assert [table.rows for table in stitched(first, page(2, MORE)).tables] == [rows]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (last_line(["Name", "Place"]), page(2, MORE)),
        (last_line(["Name:", "Place:", "Date:"]), page(2, MORE)),
        (last_line(["Paid", "Cash", "12.00"]), page(2, MORE)),
        (last_line(["Acme Ltd", "Leeds", "Confidential"], "furniture", lefts=(60, 260, 390)), page(2, MORE)),
        (last_line(["Name", "Place", "Date"]), page(2, [HEADER, *MORE], 1)),
        (last_line(["Name", "Place", "Date"]), page(2, [HEADER, ["F1", "Rope", "Free"]], 1)),
        (last_line(["Name", "Place", "Date"]), page(2, [["Tag", "2025", "2024"], ["F1", "1.50", "2.50"]], 1)),
        (last_line(HEADER), page(3, MORE)),
        (page(1, [["Name", "Place", "Date"]], 1), page(2, [HEADER, *MORE], 1)),
        (page(1, [HEADER], 1, at_foot=False), page(2, MORE)),
    ],
)
def test_another_last_line_heads_nothing(first, second):
    result = stitched(first, second)
    assert [table.rows for table in result.tables] == [table.rows for table in first.tables + second.tables]
    assert result.pages[0] == first.page


def test_a_footer_in_three_parts_does_not_take_a_table_from_its_start():
    first = page(1, [HEADER, *FIRST], 1)
    footer = last_line(["Acme Ltd", "Leeds", "Confidential"]).page.elements
    first.page.elements += [e.model_copy(update={"bbox": (e.bbox[0], 760, e.bbox[2], 769)}) for e in footer]
    assert [table.rows for table in stitched(first, page(2, MORE)).tables] == [[HEADER, *FIRST, *MORE]]
