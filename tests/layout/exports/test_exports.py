"""Each export is read back with another library's parser."""

import csv
import io
import json
import re
import tempfile
from html import escape
from html.parser import HTMLParser

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from layout.exports.batch_workbook import summarise, summarise_missing, to_batch_workbook
from layout.exports.formats import EXPORTS, OF_DATA, with_only_table
from layout.exports.messages import why_not_complete
from layout.exports.overlay import CAPTION_HEIGHT, LOOPED, overlay
from layout.exports.presentation import printable
from layout.extraction.status import summary
from layout.result import Extraction, Flag, Problem
from layout.semantics.doubt_index import DoubtIndex
from layout.structure.report.page import failed_page
from tests.support.results import BOX, MARGIN, doubt, doubtful, line, page, result, table

CLAIM = table(
    [["Item", "Amount", None], [None, "Net", "Tax"], ["Café", "1,234.50", "(200.00)"], [""] * 3, ["007", "9", "5%"]],
    title="Claim", header_rows=2, spans={(0, 0): (2, 1), (0, 1): (1, 2)}, disputed=[(2, 1)],
)  # fmt: skip
PLAIN = table([["Item", "Amount"], ["Taxi", "-12.50"]])
HOSTILE = [
    "=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "{=1}", "<script>alert(1)</script>", '"><img src=x onerror=y>',
    "[a](javascript:b)", "![a](b)", "a|b", "a\\|b", "**a** _b_ `c` ~d~ ~~ e ~~", "# a #", "1. a", "- a", "---",
    "> a", "&lt;", "<r><t>a</t></r>", "http://example.com", "a\nb", 'a,"b"', "$1 and $2", "<!-- a", "```", "[a]: b",
]  # fmt: skip


NOTES = [
    "Table t1, row 2, column 2: A second reading of the page differs from this. "
    "The other reading is “12.50”. Check it.",
    "Table t1, row 3, column 2: It may be 4.484.83.",
    "Table t1: The header could be two rows.",
    "In “Pay within 80 days.”: It may be 8O.",
    "At (560, 700, 600, 720), in pt from the top left: These figures are in no table.",
]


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
        if tag in ("p", "h1", "li", "td", "th"):
            self._open = True
            self.texts.append("")
        elif tag == "br":
            self.handle_data("\n")

    def handle_endtag(self, tag):
        self._open &= tag == "strong"

    def handle_data(self, data):
        if self._open:
            self.texts[-1] += data


def test_csv_of_one_table_is_its_grid_as_excel_wants_it():
    assert export("csv", page(("text", "Dear Sir"), PLAIN)) == b"\xef\xbb\xbfItem,Amount\r\nTaxi,-12.50\r\n"


def test_csv_sets_several_tables_apart():
    rows = csv_rows(export("csv", page(CLAIM), page(PLAIN, number=2)))
    assert rows == [["Table t1, page 1: Claim"], *CLAIM.rows, [], ["Table t2, page 2"], *PLAIN.rows]


@given(st.lists(st.lists(st.text('a1 ;,"\t\r\n=+-@', max_size=6), min_size=3, max_size=3), min_size=1, max_size=3))
def test_csv_starts_no_formula_whichever_mark_a_spreadsheet_splits_it_at(rows):
    text = export("csv", page(table(rows))).decode("utf-8-sig")
    for delimiter in ",;\t":
        cells = [cell.strip() for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for cell in row]
        assert [cell for cell in cells if re.match(r"[=+@]|-[-=+@a]", cell)] == []


def test_csv_guards_only_what_follows_a_semicolon_or_a_line_break_and_could_run():
    rows = [["a;=1+1", "b; -5", "10.00\n-5.00"], ["-1", "5+HYPERLINK(A1)", "-2"], ["-3", "Refund (part)", "c;d"]]
    assert csv_rows(export("csv", page(table(rows)))) == [
        ["a;'=1+1", "b; -5", "10.00\n-5.00"], ["'-1", "5+HYPERLINK(A1)", "-2"], rows[2],
    ]  # fmt: skip


def test_a_big_workbook_needs_no_temporary_file(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    content = export("xlsx", page(table([["12.50"] * 10] * 2100)))
    assert openpyxl.load_workbook(io.BytesIO(content), read_only=True).worksheets[0].max_row == 2100


def test_csv_starts_no_formula_and_leaves_negative_numbers_alone():
    formulas, others = [*HOSTILE[:6], "-1-cmd|' /C x'!A0", "\n=1"], ["-1.234,50", "-$5", "-", "a=b", 'a,"b"\nc']
    rows = csv_rows(export("csv", page(table([formulas + others]))))
    assert rows == [[f"'{text}".replace("\t=", "\t'=").replace("\n=", "\n'=") for text in formulas] + others]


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
        "page_fields": {},
        "file": "claim.pdf", "sha256": "0" * 64, "status": "clean", "pages_left_out": 0,
        "table_id": "t1", "title": "Claim", "page": 1,
        "row": 2, "header": False, "cells": CLAIM.rows[2], "disputed": ["Amount / Net"], "needs_review": True,
        "values": {"Item": "Café", "Amount / Net": "1,234.50", "Amount / Tax": "(200.00)"},
        "numbers": {"Amount / Net": 1234.5, "Amount / Tax": -200}, "other_values": {}, "doubts": [], "page_doubts": [],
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
        parts = page(("heading", text), ("text", text), ("list_item", f"• {text}"), table([[text], [text]]))
        found = Shown(name, export(name, parts, name=text))
        return [tag for tag in found.tags if tag[0] != "br"], [text.split() for text in found.texts[-5:]]

    text = text if printable(text).strip() else "blank"
    tags, texts = shown(text)
    assert [tag for tag, _ in tags] == [tag for tag, _ in shown("plain")[0]]
    assert texts == [printable(text).split()] * 5


@pytest.mark.parametrize("name", [name for name in EXPORTS if name not in OF_DATA])
def test_a_partial_result_does_not_look_whole(name):
    lost = failed_page(2, (612, 792), "pt", Problem(code="render_failed", detail="It broke."))

    def says(*pages):
        if name == "xlsx":
            return str([list(sheet.values) for sheet in workbook(*pages)])
        return export(name, *pages).decode()

    sign = '"partial"' if name in ("json", "jsonl", "chunks") else "Incomplete: some writing on pages 1, 2 was not read"
    assert (sign in says(page(PLAIN, unread=True), lost), sign[:9] in says(page(PLAIN))) == (True, False)
    if name in ("xlsx", "html", "md"):
        assert all(words in says(page(unread=True), lost) for words in ("(10, 20, 30, 40) budget", "It broke."))


@pytest.mark.parametrize("name", ["xlsx", "csv", "html", "md", "jsonl", "chunks", "sheet"])
def test_a_result_with_only_some_of_its_files_pages_says_so(name):
    def says(document):
        is_sheet = name == "sheet"
        content = to_batch_workbook([summarise("a.pdf", document)]) if is_sheet else EXPORTS[name].write(document)
        if is_sheet or name == "xlsx":
            return str([list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(content))])
        return content.decode().replace('": ', '":')

    signs = dict.fromkeys(("jsonl", "chunks"), '"pages_left_out":2') | {"sheet": "clean, only 4 of 6 pages"}
    sign = signs.get(name, "only 4 of 6 pages (pages 1-3, 5)")
    some = result(*(page(PLAIN, number=number) for number in (1, 2, 3, 5)))
    assert "only" not in says(some) + says(with_only_table(some.tables[0], some))
    some.file.page_count = 6
    assert (some.status, sign in says(some), sign in says(with_only_table(some.tables[0], some))) == (
        "clean",
        True,
        True,
    )


def test_a_workbooks_messages_have_no_pointers_and_no_advice_for_programmers():
    flag = Flag(pointer="/items/2/unit_price", code="unsure", detail="Check it.")
    extraction = Extraction(status="partial", flags=[flag], error=summary([flag]))
    assert why_not_complete(extraction) == "items, row 3, unit price: Check it."
    locked = summarise_missing("a.pdf", "The PDF needs a password. Give it with `password`.")
    assert locked.documents[0].about["Review"].note == "The PDF needs a password."


def test_one_table_keeps_only_the_gaps_that_may_be_its_own():
    whole = result(page(PLAIN, ("text", "Dear Sir")), page(PLAIN, number=2), page(number=3, unread=True))
    first, second = (EXPORTS["md"].write(with_only_table(one, whole)).decode() for one in whole.tables)
    assert first == "<!-- page 1 -->\n\n| Item | Amount |\n| --- | --- |\n| Taxi | -12.50 |\n"
    assert "Page 3 was read only in part" in second


def test_xlsx_marks_each_doubt_where_it_is_and_lists_them_all():
    book = workbook(doubtful())
    marked = {
        (sheet.title, cell.value): cell.comment.text
        for sheet in book
        for row in sheet
        for cell in row
        if cell.fill.fill_type
    }
    assert marked == {
        ("t1", 72.5): NOTES[0].partition(": ")[2],
        ("t1", 4484.83): "It may be 4.484.83.",
        ("Text", "Pay within 80 days."): "It may be 8O.",
    }
    assert [row[1:] for row in book["Review"].values][1:] == [
        ("claim.pdf", "Disputed cells, which are marked: 1. Doubts, which are marked: 4."),
        ("Table t1, page 1, cell B2", "Disputed: 72.50\nThe other reading is “12.50”."),
        ("Table t1, page 1, cell B3", "It may be 4.484.83."),
        ("Table t1, page 1", "The header could be two rows."),
        *(tuple(note.split(": ")) for note in NOTES[3:]),
    ]


def test_html_marks_each_doubt_and_says_why_at_the_foot_of_its_page():
    content = export("html", doubtful())
    marked = [
        (tag, attrs["title"]) for tag, attrs in Shown("html", content).tags if "disputed" in attrs.get("class", "")
    ]
    details = [note.partition(": ")[2] for note in NOTES]
    assert marked == [("table", details[2]), ("td", details[0]), ("td", details[1]), ("p", details[3])]
    assert re.findall("<aside>(.*)</aside>", content.decode()) == NOTES


def test_markdown_marks_each_doubt_and_says_why_at_the_foot_of_its_page():
    texts = Shown("md", export("md", doubtful())).texts
    assert [text for text in texts if text.endswith("(?)")] == ["72.50 (?)", "4,484.83 (?)", "Pay within 80 days. (?)"]
    assert texts[-5:] == [f"(?) {note}" for note in NOTES]


def test_jsonl_gives_a_row_the_doubts_of_its_cells_its_table_and_its_page():
    *lines, clear = map(json.loads, export("jsonl", doubtful(), page(PLAIN, number=2)).splitlines())
    assert (lines[1]["disputed"], lines[1]["other_values"]) == (["Amount"], {"Amount": "12.50"})
    assert lines[2]["doubts"][0] == {
        "kind": "text",
        "detail": "It may be 4.484.83.",
        "column": "Amount",
        "bbox": [*BOX],
    }
    assert [[one["column"] for one in row["doubts"]] for row in lines[1:4]] == [[None], ["Amount", None], [None]]
    assert [one["detail"] for one in lines[2]["page_doubts"]] == ["It may be 8O.", "These figures are in no table."]
    assert (lines[2]["disputed"], clear["doubts"], clear["page_doubts"]) == ([], [], [])


def test_the_overlay_draws_each_doubt():
    whole = result(doubtful())
    (first,) = whole.pages
    drawn = overlay(Image.new("RGB", (612, 792), "white"), first, whole.tables, DoubtIndex(whole).on_page(first))
    assert {drawn.getpixel((one.bbox[0] + 1, one.bbox[1] + 1 + CAPTION_HEIGHT)) for one in whole.doubts} == {LOOPED}


def test_a_doubt_marks_the_merged_cell_that_covers_it_and_every_text_in_its_box():
    doubts = [doubt("Merged.", "t1", 0, 2), doubt("Columns.", bbox=(*line(1)[:2], *line(2)[2:]))]
    whole = result(page(CLAIM, ("text", "a 1"), ("text", "b 2"), ("text", "c"), doubts=doubts))
    index, (claim,) = DoubtIndex(whole), whole.tables
    marked = [cell for cell in claim.cells if index.of_cell(claim, cell)]
    marked += filter(index.of_element, whole.pages[0].elements)
    assert [part.text for part in marked] == ["Amount", "1,234.50", "a 1", "b 2"]


@pytest.mark.parametrize("name", ["html", "md"])
def test_a_doubt_is_shown_on_a_page_with_nothing_else(name):
    assert b"A stamp." in export(name, page(doubts=[doubt("A stamp.", bbox=MARGIN)]))


@pytest.mark.parametrize("text", HOSTILE)
def test_a_doubts_detail_stays_text(text):
    def doubted(detail):
        return page(PLAIN, doubts=[doubt(detail, "t1", 1, 1)])

    for name in ("html", "md"):
        hostile, plain = (Shown(name, export(name, doubted(detail))).tags for detail in (text, "plain"))
        assert [tag for tag, _ in hostile if tag != "br"] == [tag for tag, _ in plain]
    book = workbook(doubted(text))
    assert (book["t1"]["B2"].comment.text, book["Review"]["C3"].value) == (text, text)


def test_one_table_keeps_only_its_own_doubts():
    whole = result(doubtful(), page(PLAIN, number=2))
    first, second = (
        EXPORTS["md"].write(with_only_table(one.model_copy(deep=True), whole)).decode() for one in whole.tables
    )
    assert ([note in first for note in NOTES], "(?)" in second) == ([True] * 3 + [False] * 2, False)


@pytest.mark.parametrize("name", ["html", "md"])
@pytest.mark.parametrize(
    ("text", "struck"),
    [("~~8.40~~ 7.15", ["8.40"]), ("a~~(b)~~c ~~d e~~", ["(b)", "d e"]), ("~~a~~~~b~~", ["a", "b"]), ("~~~5~~", ["~5"]),
     ("~~<b>*a*\\~~", ["<b>*a*\\"]), ("~~a\nb~~", ["a b"]), ("~~a", []), ("~~~~~~", []), ("a ~~ b ~~ c", [])],
)  # fmt: skip
def test_a_pair_of_double_tildes_is_shown_as_struck_out(name, text, struck):
    content = export(name, page(("heading", text), ("text", text), table([[text], [text]]))).decode()
    html = MarkdownIt().enable(["table", "strikethrough"]).render(content) if name == "md" else content
    found = [inner.replace("<br>", " ") for _, inner in re.findall(r"<(s|del)>(.*?)</\1>", html)]
    assert found == [escape(one) for one in struck] * 4
    assert ("~~" in html) == (not struck)
