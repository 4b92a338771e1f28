"""Each export is read back with another library's parser."""

import csv
import io
import json
from html.parser import HTMLParser

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from layout.exports.formats import EXPORTS, only
from layout.exports.numbers import numbers
from layout.exports.reading import printable
from layout.report import failed_page
from layout.result import Problem
from tests.support.results import page, result, table

CLAIM = table(
    [["Item", "Amount", None], [None, "Net", "Tax"], ["Café", "1,234.50", "(200.00)"], [""] * 3, ["007", "9", "5%"]],
    title="Claim", header_rows=2, spans={(0, 0): (2, 1), (0, 1): (1, 2)}, disputed=[(2, 1)],
)  # fmt: skip
PLAIN = table([["Item", "Amount"], ["Taxi", "-12.50"]])
HOSTILE = [
    "=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "{=1}", "<script>alert(1)</script>", '"><img src=x onerror=y>',
    "[a](javascript:b)", "![a](b)", "a|b", "a\\|b", "**a** _b_ `c` ~~d~~", "# a #", "1. a", "- a", "---", "> a", "&lt;",
    "<r><t>a</t></r>", "http://example.com", "a\nb", 'a,"b"', "$1 and $2", "<!-- a", "```", "[a]: b",
]  # fmt: skip


def export(name, /, *pages, **about):
    return EXPORTS[name].write(result(*pages, **about))


def csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def workbook(*pages):
    return openpyxl.load_workbook(io.BytesIO(export("xlsx", *pages)))


class Shown(HTMLParser):
    """The tags of a page, and the text of each block in it."""

    def __init__(self, name, content):
        super().__init__()
        self.tags, self.texts, self._open = [], [], False
        markdown = MarkdownIt().enable(["table", "strikethrough"])
        self.feed(markdown.render(content.decode()) if name == "md" else content.decode())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        if tag in ("p", "h2", "li", "td", "th"):
            self._open = True
            self.texts.append("")
        elif tag == "br":
            self.handle_data("\n")

    def handle_endtag(self, tag):
        self._open &= tag == "strong"

    def handle_data(self, data):
        if self._open:
            self.texts[-1] += data


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12.50", 12.5), ("12,50", 12.5), ("1,234.50", 1234.5), ("1.234,50", 1234.5), ("1\xa0234,50", 1234.5),
        ("1'234.50", 1234.5), ("1,23,456.00", 123456), ("1,234,567", 1234567), ("0.125", 0.125), ("0", 0), ("−7", -7),
        ("(200.00)", -200), ("$(200)", -200), ("($5.00)", -5), ("-$5", -5), ("12.50-", -12.5), ("12,50 €", 12.5),
        ("12.5%", 0.125), ("1,234", None), ("1.234", None), ("007", None), ("00.5", None), ("(1)", None), ("1-", None),
        ("1234567890", None), ("1,234,567,890,123,456", None), ("555 123", None), ("1.2.2026", None), ("1e5", None),
        ("1,23.4", None), ("(5.00", None), ("-(5.00)", None), ("$5%", None), ("+49", None), ("1.", None), ("-", None),
        ("١٢", None), ("nan", None), ("2026-01", None), ("(5.00-", None),
    ],
)  # fmt: skip
def test_a_cell_is_a_number_only_if_it_can_be_no_other(text, value):
    found = numbers(table([[text]], header_rows=0)).get((0, 0))
    assert (found and float(found.value)) == value


@pytest.mark.parametrize(
    ("column", "values"),
    [(["1,234", "5.50"], [1234, 5.5]), (["1,234", "5,50"], [1.234, 5.5]), (["1,234", "5,50", "5.50"], [5.5, 5.5]),
     (["01067", "10115"], [])],
)  # fmt: skip
def test_the_rest_of_the_table_settles_what_a_cell_leaves_open(column, values):
    found = numbers(table([["2026"], *([text] for text in column)]))
    assert [float(number.value) for number in found.values()] == values


def test_csv_of_one_table_is_its_grid_as_excel_wants_it():
    assert export("csv", page(("text", "Dear Sir"), PLAIN)) == b"\xef\xbb\xbfItem,Amount\r\nTaxi,-12.50\r\n"


def test_csv_sets_several_tables_apart():
    rows = csv_rows(export("csv", page(CLAIM), page(PLAIN, number=2)))
    assert rows == [["Table t1, page 1: Claim"], *CLAIM.rows, [], ["Table t2, page 2"], *PLAIN.rows]


def test_csv_starts_no_formula_and_leaves_negative_numbers_alone():
    formulas, others = [*HOSTILE[:6], "-1-cmd|' /C x'!A0", "\n=1"], ["-1.234,50", "-$5", "-", "a=b", 'a,"b"\nc']
    rows = csv_rows(export("csv", page(table([formulas + others]))))
    assert rows == [[f"'{text}" for text in formulas] + others]


def test_xlsx_has_real_numbers_merged_cells_and_marked_doubts():
    book = workbook(page(("heading", "Expenses"), CLAIM, PLAIN))
    sheet = book["t1 Claim"]
    assert (book.sheetnames, book.active.title) == (["t1 Claim", "t2", "Text", "Review"], "Review")
    assert list(sheet.values)[2:] == [("Café", 1234.5, -200), (None, None, None), ("007", 9, 0.05)]
    assert [sheet[name].number_format for name in ("B3", "C3", "C5")] == ["#,##0.00", "0.00;(0.00)", "0%"]
    assert sorted(map(str, sheet.merged_cells.ranges)) == ["A1:A2", "B1:C1"]
    assert [cell.coordinate for row in sheet for cell in row if cell.comment and cell.fill.fill_type] == ["B3"]
    assert list(book["Text"].values)[1:] == [(1, "heading", "Expenses")]
    assert list(book["Review"].values)[-1] == (1, "Table t1, page 1: Claim, cell B3", "Disputed: 1,234.50")


def test_xlsx_keeps_text_as_text():
    book = workbook(page(*(("text", text) for text in HOSTILE), table([[*HOSTILE, "a\0\x1b\uffff"]])))
    cells = [*book["t1"][1], *book["Text"]["C"][1:]]
    assert [cell.value for cell in cells] == [*HOSTILE, "a\ufffd\ufffd\ufffd", *HOSTILE]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_any_title_makes_a_sheet_name():
    titles = ["a/b\\c[d]:e*?\0", "History", "History", "'" * 40, "😀" * 40]
    names = workbook(page(*(table([["a"]], title) for title in titles))).sheetnames
    assert names == ["t1 a b c d e \ufffd", "t2 History", "t3 History", "t4", "t5 " + "😀" * 14]


def test_xlsx_loses_nothing_of_a_text_too_long_for_a_cell():
    text = "".join(map(str, range(12_000)))
    book = workbook(page(table([[text]])))
    assert ("".join(row[2] for row in list(book["Text"].values)[1:]), "…" in book["t1"]["A1"].value) == (text, True)


def test_jsonl_has_each_row_with_its_names_and_doubts():
    twins = table([["a", "a", ""], ["1", "x\u2028y", "3"]])
    lines = list(map(json.loads, export("jsonl", page(CLAIM), page(twins, number=2)).decode().splitlines()))
    assert [line["cells"] for line in lines] == CLAIM.rows + twins.rows
    assert lines[2] == {
        "file": "claim.pdf", "sha256": "0" * 64, "status": "clean", "table_id": "t1", "title": "Claim", "page": 1,
        "row": 2, "header": False, "cells": CLAIM.rows[2], "disputed": ["Amount / Net"], "needs_review": True,
        "values": {"Item": "Café", "Amount / Net": "1,234.50", "Amount / Tax": "(200.00)"},
        "numbers": {"Amount / Net": 1234.5, "Amount / Tax": -200},
    }  # fmt: skip
    assert (lines[-1]["page"], lines[-1]["values"]) == (2, {"a": "1", "a_2": "x\u2028y", "column_3": "3"})


def test_html_and_markdown_have_the_prose_and_the_tables_in_order():
    parts = page(("heading", "Expenses"), CLAIM, ("list_item", "Signed"))
    html, markdown = (Shown(name, export(name, parts)) for name in ("html", "md"))
    assert html.texts[2:] == ["Expenses", *(cell.text for cell in CLAIM.cells), "Signed"]
    assert [attrs for tag, attrs in html.tags if tag == "th"][:2] == [{"rowspan": "2"}, {"colspan": "2"}]
    assert [tag for tag, attrs in html.tags if attrs.get("class") == "disputed"] == ["td"]
    assert markdown.texts[1:7] == ["Expenses", "Item", "Amount / Net", "Amount / Tax", "Café", "1,234.50 (?)"]


@pytest.mark.parametrize("name", ["html", "md"])
@given(st.sampled_from(HOSTILE) | st.lists(st.sampled_from([*HOSTILE, *"\\*_#-+=|[]()<>&!1. \r\0"])).map("".join))
def test_no_text_becomes_markup(name, text):
    def shown(text):
        parts = page(("heading", text), ("text", text), ("list_item", text), table([[text], [text]]))
        found = Shown(name, export(name, parts, name=text))
        return [tag for tag in found.tags if tag[0] != "br"], [text.split() for text in found.texts[-5:]]

    text = text if printable(text).strip() else "blank"
    tags, texts = shown(text)
    assert [tag for tag, _ in tags] == [tag for tag, _ in shown("plain")[0]]
    assert texts == [printable(text).split()] * 5


@pytest.mark.parametrize("name", EXPORTS)
def test_a_partial_result_does_not_look_whole(name):
    lost = failed_page(2, (612, 792), "pt", Problem(code="render_failed", detail="It broke."))

    def says(*pages):
        if name == "xlsx":
            return str([list(sheet.values) for sheet in workbook(*pages)])
        return export(name, *pages).decode()

    sign = '"partial"' if name.startswith("json") else "Incomplete: some writing on pages 1, 2 was not read"
    assert (sign in says(page(PLAIN, unread=True), lost), sign[:9] in says(page(PLAIN))) == (True, False)
    if name in ("xlsx", "html", "md"):
        assert all(words in says(page(unread=True), lost) for words in ("(10, 20, 30, 40) budget", "It broke."))


def test_one_table_keeps_only_the_gaps_that_may_be_its_own():
    whole = result(page(PLAIN, ("text", "Dear Sir")), page(PLAIN, number=2), page(number=3, unread=True))
    first, second = (EXPORTS["md"].write(only(one, whole)).decode() for one in whole.tables)
    assert first == "<!-- page 1 -->\n\n| Item | Amount |\n| --- | --- |\n| Taxi | -12.50 |\n"
    assert "Page 3 was read only in part" in second
