"""Tables as people print them, read with no model."""

import pymupdf
import pytest

from tests.support.answers import merged, natively
from tests.support.documents import Layout, Table, draw, rendered_page, save

ITEMS = [
    ["Item", "Count", "Price", "Amount"],
    ["Hedge trimming", "6", "38.00", "228.00"],
    ["Lawn care", "2", "74.50", "149.00"],
    ["Gravel", "4", "11.25", "45.00"],
    ["Compost", "3", "8.10", "24.30"],
]
WRAPPED = [
    [["Depot"], ["Serves"], ["Open"]],
    [["Riverside"], ["Mill Lane", "Weir Street", "Tanner Row"], ["Mornings"]],
    [["Upper", "Heath"], ["Gorse Road"], ["Weekdays"]],
    [["Dock", "East gate"], ["Rope Walk", "Salt Wharf"], ["Always"]],
    [["Airfield"], ["Hangar Way"], ["Evenings", "By request"]],
]


def blank():
    document = draw(Layout())
    return document, document[0]


def write(page, rows, xs, top=100, pitch=16, **style):
    """A column whose x is negative ends there."""
    for n, row in enumerate(rows):
        for x, text in zip(xs, row, strict=True):
            left = x if x > 0 else -x - pymupdf.get_text_length(text, fontsize=9)
            page.insert_text((left, top + n * pitch), text, fontsize=9, **style)


def parsed(document, folder):
    return natively(save(document, folder / "page.pdf"))


def assert_whole(result, *tables):
    assert [(table.rows, table.header_rows) for table in result.tables] == [(rows, 1) for rows in tables]
    assert not result.review.needed


@pytest.mark.parametrize(
    "line", [{"width": 0.5}, {"width": 0.5, "dashes": "[3 2] 0"}, {"width": 1.5, "color": (1, 1, 1)}]
)
def test_rules_part_rows_of_several_lines(tmp_path, line):
    (document, page), y = blank(), 90
    if "color" in line:
        page.draw_rect((50, 90, 470, 260), color=None, fill=(0.85, 0.88, 0.92))
    for row in WRAPPED:
        page.draw_line((50, y), (470, y), **line)
        for x, lines in zip((56, 190, 350), row, strict=True):
            write(page, [[text] for text in lines], [x], y + 14, 12)
        y += 10 + 12 * max(map(len, row))
    page.draw_line((50, y), (470, y), **line)
    assert_whole(parsed(document, tmp_path), [[" ".join(lines) for lines in row] for row in WRAPPED])


def test_labels_beside_a_grid_are_its_first_column(tmp_path):
    document, page = blank()
    write(page, ITEMS, (60, -294, -364, -434))
    for row in range(len(ITEMS)):
        for x in (230, 300, 370):
            page.draw_rect((x, 88 + 16 * row, x + 70, 104 + 16 * row), width=0.6)
    assert_whole(parsed(document, tmp_path), ITEMS)


def test_text_that_its_cell_clips_is_not_glued_to_the_next(tmp_path):
    rows = [["Supplier", "Account", "Due"], *([name, f"{n}7 48{n}115", f"{n}4.50"] for n, name in enumerate(
        ["Oak Joinery", "Hammersmith Wholesale Ironmongers", "Kiln Pottery", "Mill Garage", "Town Press"], 1)
    )]  # fmt: skip
    (document, page), (other, source) = blank(), blank()
    write(source, [row[:1] for row in rows], [60])
    edge = 60 + pymupdf.get_text_length("Hammersmith Wholesale Ir", fontsize=9) - 0.2
    page.show_pdf_page(clip := pymupdf.Rect(0, 0, edge, 792), other, clip=clip)
    write(page, [row[1:] for row in rows], (edge + 0.9, -330))
    (table,) = parsed(document, tmp_path).tables
    assert [row[1:] for row in table.rows] == [row[1:] for row in rows]


@pytest.mark.parametrize("turn", [90, 270])
def test_turned_headings_of_two_lines_keep_their_order(tmp_path, turn):
    document, page = blank()
    headings = [["Units", "ordered"], ["Price of", "one"], ["Amount", "due"]]
    write(page, [["Item"]], [56], 150)
    write(page, ITEMS[1:], (56, -244, -294, -344), 172)
    for col, (x0, x1) in enumerate([(50, 200), (200, 250), (250, 300), (300, 350)]):
        for y0, y1 in [(95, 160), *((160 + 16 * n, 176 + 16 * n) for n in range(4))]:
            page.draw_rect((x0, y0, x1, y1), width=0.6)
        for n, text in enumerate(headings[col - 1] if col else ()):
            at = (x0 + 22 + 12 * n, 154) if turn == 90 else (x0 + 28 - 12 * n, 101)
            page.insert_text(at, text, fontsize=9, rotate=turn)
    assert_whole(parsed(document, tmp_path), [["Item", *map(" ".join, headings)], *ITEMS[1:]])


def test_tables_side_by_side_stay_apart_each_after_its_title(tmp_path):
    left = [["Town", "Shops", "Staff"], ["Ely", "4", "31"], ["Hythe", "2", "12"], ["Ripon", "7", "58"]]
    right = [["Van", "Trips", "Miles"], *([f"Van {name}", f"{n}1", f"{n}40"] for n, name in enumerate("ABCDEF", 2))]
    document, page = blank()
    for title, rows, x in (("Shops by town", left, 50), ("Deliveries", right, 330)):
        page.insert_text((x, 80), title, fontsize=11, fontname="hebo")
        write(page, rows, (x + 4, -x - 150, -x - 216))
        for y in (88, 104, 88 + 16 * len(rows)):
            page.draw_line((x, y), (x + 220, y), width=0.6)
    result = parsed(document, tmp_path)
    assert_whole(result, left, right)
    assert [table.title for table in result.tables] == ["Shops by town", "Deliveries"]


def test_a_quantity_that_is_a_space_from_its_item_has_its_own_cell(tmp_path):
    rows = [["2", "Flat white", "6.80"], ["1", "Cheese toastie", "5.75"], ["3", "Lemon cake", "9.30"]]
    document, page = blank()
    write(page, [[f"{count} {name}", price] for count, name, price in rows], (60, -260))
    assert [table.rows for table in parsed(document, tmp_path).tables] == [rows]


def test_a_total_that_is_a_space_from_its_label_has_its_own_cell(tmp_path):
    document, page = blank()
    write(page, [*ITEMS, ["", "", "", "Total 446.30"]], (60, -294, -364, -434))
    (table,) = parsed(document, tmp_path).tables
    assert table.rows[-1][-1] == "446.30"
    assert [one.holds for one in table.sums if one.kind == "total"] == [True]


def test_a_date_stays_in_its_row_under_a_row_with_none(tmp_path):
    rows = [["Date", "Details", "Amount"], ["", "Previous balance", "412.16"], ["02/07", "Payment", "-412.16"]]
    rows += [["03/07", "Bakery", "4.20"], ["06/07", "Bus fare", "1.38"]]
    document, page = blank()
    write(page, rows, (60, 140, -400), pitch=9.8)
    assert [table.rows for table in parsed(document, tmp_path).tables] == [rows]


def test_a_doubt_about_a_grid_names_its_cell(tmp_path, monkeypatch):
    rows = "".join(f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in row)}</tr>" for tag, row in zip(
        ["th", "th", "td", "td", "td"], ITEMS, strict=True))  # fmt: skip
    page = rendered_page(draw(Layout([Table("", ITEMS, "none")])), tmp_path)
    mended = merged(page, f"<table>{rows}</table>")
    assert (mended.tables[0].header_rows, mended.doubts) == (1, [])
    monkeypatch.setattr("layout.structure.report.doubts.MIN_CONFIDENCE", 1)
    result = merged(page, f"<table>{rows}</table>")
    assert [(doubt.kind, doubt.table_id, doubt.row, doubt.col) for doubt in result.doubts] == [
        ("structure", "t1", 1, 1)
    ]
    assert result.tables[0].needs_review


def test_amounts_in_a_column_that_no_table_holds_need_review(tmp_path):
    document, page = blank()
    write(page, [row[3:] for row in ITEMS[1:]], [-300])
    result = parsed(document, tmp_path)
    assert [(doubt.kind, doubt.table_id) for doubt in result.doubts] == [("structure", None)]
    assert (result.status, result.review.needed) == ("clean", True)


def test_a_page_lists_the_grids_that_were_tried(tmp_path):
    result = parsed(draw(Layout([Table("", ITEMS)])), tmp_path)
    page = result.pages[0]
    assert [(one.source, one.bbox) for one in page.proposals if one.chosen] == [
        ("rules", result.tables[0].regions[0].bbox)
    ]
    assert len(page.proposals) > 1
    assert len(page.table_regions) == 1
