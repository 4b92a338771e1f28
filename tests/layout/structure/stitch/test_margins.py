"""The lines that may stand between the two parts of a table, in each language."""

import pymupdf
import pytest

from tests.support.answers import natively
from tests.support.documents import save

HEADER = ["Tag", "Item", "Price"]
FIRST = [["E1", "Tent", "7,50"], ["E2", "Stove", "14,50"], ["E3", "Water can", "23,10"], ["E4", "Map case", "8,00"]]
MORE = [["F1", "Rope", "9,25"], ["F2", "Paddle", "18,75"], ["F3", "Dry bag", "27,30"], ["F4", "Whistle", "3,15"]]


def tables(path, under_first, over_second=""):
    """Returns the rows of each table of two pages, which have a line of text at the break."""
    document = pymupdf.open()
    for rows, top, line, y in ((FIRST, 440, under_first, 575), (MORE, 200, over_second, 170)):
        page = document.new_page(width=612, height=792)
        page.insert_text((64, y), line, fontsize=10)
        for row, texts in enumerate([HEADER, *rows]):
            for col, text in enumerate(texts):
                x0, y0 = 60 + 120 * col, top + 20 * row
                page.draw_rect((x0, y0, x0 + 120, y0 + 20), width=0.6)
                page.insert_text((x0 + 4, y0 + 14), text, fontsize=10, fontname="helv" if row else "hebo")
    return [table.rows for table in natively(save(document, path / "a.pdf")).tables]


@pytest.mark.parametrize(
    "lines",
    [
        ["Carried forward 53.10"],
        ["Übertrag 53,10"],
        ["Suma y sigue 53,10"],
        ["À reporter 53,10"],
        ["Suma y sigue 53,10", "Suma anterior 53,10"],
        ["À reporter 53,10", "Report 53,10 EUR"],
        ["Página 1 de 2", "Página 2 de 2"],
    ],
    ids=", ".join,
)
def test_a_carried_balance_or_a_page_number_does_not_part_a_table(tmp_path, lines):
    assert tables(tmp_path, *lines) == [[HEADER, *FIRST, *MORE]]


@pytest.mark.parametrize("line", ["Deposit 53,10", "Report 2021", "Transport of goods 53,10", "Suite 200"])
def test_another_line_parts_it(tmp_path, line):
    assert tables(tmp_path, line) == [[HEADER, *FIRST], [HEADER, *MORE]]
