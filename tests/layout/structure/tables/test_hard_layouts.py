"""Layouts that are easy to get wrong, from a PDF to the result."""

import pymupdf
import pytest

from tests.support.answers import natively, prose_of
from tests.support.documents import save

TYPED = [["Claimant", "Status", "Paid"], ["Some LLC", "CLOSED", "25,121.19"], ["Adjusting", "OPEN", "425.20"]]
SALES = [["North", "1,204", "1,187", "3,530", "3,498"], ["South", "980", "1,022", "2,871", "3,004"]]
SALES += [["West", "413", "398", "1,240", "1,166"], ["Total", "2,597", "2,607", "7,641", "7,668"]]


@pytest.fixture
def page():
    return pymupdf.open().new_page()


def parsed(page, folder):
    return natively(save(page.parent, folder / "page.pdf"))


def write(page, x, y, text, align=0, font="helv"):
    """`align` is the share of the text's width that lies left of x."""
    page.insert_text((x - align * pymupdf.get_text_length(text, font, 10), y), text, fontsize=10, fontname=font)


def test_a_wrapped_heading_over_several_columns_spans_them(page, tmp_path):
    for x, period in ((265, "Three months"), (425, "Nine months")):
        write(page, x, 100, period, 0.5, "hebo")
        write(page, x, 112, "ended 30 June", 0.5, "hebo")
    for row, texts in enumerate([["Region", "2024", "2023", "2024", "2023"], *SALES]):
        for col, text in enumerate(texts):
            write(page, 157 + 80 * col if col else 60, 128 + 16 * row, text, bool(col), "helv" if row else "hebo")
    (table,) = parsed(page, tmp_path).tables
    assert (table.header_rows, table.rows[2:]) == (2, SALES)
    top = [(cell.text, cell.col, cell.col_span) for cell in table.cells if cell.row == 0 and cell.col]
    assert top == [("Three months ended 30 June", 1, 2), ("Nine months ended 30 June", 3, 2)]


@pytest.mark.parametrize("bar", [" | ", "|"])
def test_typed_bars_part_the_columns_and_are_in_no_cell(page, tmp_path, bar):
    for row, (name, status, paid) in enumerate(TYPED):
        write(page, 60, 100 + 13 * row, f"{name:12}{bar}{status:6}{bar}{paid:>10}", font="cour")
    result = parsed(page, tmp_path)
    assert ([table.rows for table in result.tables], prose_of(result), result.status) == ([TYPED], [], "clean")


@pytest.mark.parametrize(
    ("lines", "font"),
    [
        (["If |x| < |y| then stop", "If |x| = |y| then swap", "If |x| > |y| then go on"], "helv"),
        (["x = |a| + |d|", "y = |b| - |e|", "z = |c| + |f|"], "cour"),
        (["cat a.txt | sort | uniq", "cat b.txt | head | uniq"], "cour"),
    ],
)
def test_bars_in_formulas_and_programs_stay_text(page, tmp_path, lines, font):
    for row, line in enumerate(lines):
        write(page, 60, 100 + 13 * row, line, font=font)
    assert " ".join(prose_of(parsed(page, tmp_path))) == " ".join(lines)


def test_a_quantity_that_is_a_space_from_its_item_has_its_own_column(page, tmp_path):
    items = [["2 Garden chairs", "$98.00"], ["3 Garden lamps", "$45.00"], ["1 Folding table", "$210.00"]]
    for row, (item, price) in enumerate(items):
        write(page, 60, 100 + 14 * row, item)
        write(page, 260, 100 + 14 * row, price, 1)
    (table,) = parsed(page, tmp_path).tables
    assert table.rows == [[*item.split(" ", 1), price] for item, price in items]


def test_a_double_rule_makes_no_blank_column(page, tmp_path):
    for y in range(100, 181, 20):
        page.draw_line((60, y), (420, y), width=0.5)
    for x in (60, 180, 187, 300, 420):
        page.draw_line((x, 100), (x, 180), width=0.5)
    for row, texts in enumerate(rows := [*TYPED, ["Legal fees", "OPEN", "1,900.00"]]):
        for x, text in zip((64, 191, 304), texts, strict=True):
            write(page, x, 114 + 20 * row, text)
    assert [table.rows for table in parsed(page, tmp_path).tables] == [rows]


def test_a_bar_chart_is_no_table(page, tmp_path):
    write(page, 90, 80, "Figure 1. Visitors by year, in thousands")
    for n in range(6):
        write(page, 85, 303 - 40 * n, str(20 * n), 1)
        page.draw_line((90, 300 - 40 * n), (450, 300 - 40 * n), width=0.3)
    for n, value in enumerate([42, 55, 57, 83, 85]):
        page.draw_rect((105 + 70 * n, 300 - 2 * value, 145 + 70 * n, 300), fill=(0.2, 0.4, 0.7), width=0)
        write(page, 125 + 70 * n, 296 - 2 * value, str(value), 0.5)
        write(page, 125 + 70 * n, 314, str(2019 + n), 0.5)
    result = parsed(page, tmp_path)
    assert not result.tables
    assert {"83", "2021"} <= {*" ".join(prose_of(result)).split()}


def test_a_table_over_two_pages_has_the_lower_of_their_confidences(tmp_path):
    document = pymupdf.open()
    for top, rows in ((720, SALES[:2]), (70, SALES)):
        page = document.new_page()
        for row, texts in enumerate([["Region", "Q1", "Q2", "Q3", "Q4"], *rows]):
            for col, text in enumerate(texts):
                write(page, 157 + 80 * col if col else 60, top + 16 * row, text, bool(col), "helv" if row else "hebo")
    (joined,) = parsed(page, tmp_path).tables
    parts = []
    for number in range(2):
        (alone := pymupdf.open()).insert_pdf(document, from_page=number, to_page=number)
        parts += [table.confidence for table in parsed(alone[0], tmp_path).tables]
    assert len(set(parts)) == 2
    assert joined.confidence == min(parts)
