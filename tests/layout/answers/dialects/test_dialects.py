import html
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from layout.answers.dialects.answer import Answer
from layout.answers.dialects.doctags import DocTagsParser
from layout.answers.dialects.markdown import MarkdownParser
from layout.boxes import Box


def parse(parser, *chunks, stop=True):
    answer, parser = Answer(), parser()
    for event in [event for chunk in chunks for event in parser.push(chunk)] + (parser.finish() if stop else []):
        answer.add(event)
    return answer


def summary(answer):
    def content(block):
        if block.kind != "table":
            return block.entries[0].text
        return [
            [entry.text for entry in block.entries if entry.row == row]
            for row in sorted({e.row for e in block.entries})
        ]

    return [(block.kind, block.box, content(block)) for block in answer.blocks]


BOX = Box(0.1, 0.2, 0.3, 0.4)
AT = 'data-bbox="100 200 300 400"'
GRID = [["a", "b"], ["1", ""]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'```html\n<html><body><div class="text" {AT}>A &amp; B</div></body></html>\n```', [("text", BOX, "A & B")]),
        (f"<div {AT}>\n<h2>Title</h2></div>", [("heading", BOX, "Title")]),
        ('<p data-bbox="[100, 200, 300, 400]">one<br>two <b>3</b></p>', [("text", BOX, "one two 3")]),
        ('<p data-bbox="1 2">x < 5</p>', [("text", None, "x < 5")]),
        (f'<div class="image" {AT}></div>', [("picture", BOX, "")]),
        (f'<div class="image" {AT}><img></div>', [("picture", BOX, "")]),
        (f'<div class="table" {AT}><table><tr><th>a<th>b<tr><td>1<td></table></div>', [("table", BOX, GRID)]),
        (
            f"<table {AT}><tr><td>a</td><td>b</td></tr><tr><td>1</td></tr></table>",
            [("table", BOX, [["a", "b"], ["1"]])],
        ),
        (f'<div class="table" {AT}>\n| a | b |\n|---|:---:|\n| 1 | |\n</div>', [("table", BOX, GRID)]),
        (
            "# Title\n| a | b |\n| 1 | |\nEnd",
            [("heading", None, "Title"), ("table", None, GRID), ("text", None, "End")],
        ),
        ("| a \\| b | - |\n", [("table", None, [["a | b", "-"]])]),
        ("One\ntwo\n\nThree", [("text", None, "One two"), ("text", None, "Three")]),
        ("<table><caption>T</caption><tr><td>a</table>", [("text", None, "T"), ("table", None, [["a"]])]),
        ("<table><tr><td>a<table><tr><td>b</td></tr></table></td><td>c</table>", [("table", None, [["a b", "c"]])]),
        (f"<table><tr><td>a</td></tr><div {AT}>b</div>", [("table", None, [["a"]]), ("text", BOX, "b")]),
        ('<style>td {}</style><li><input type="checkbox" checked>Yes</li>', [("list_item", None, "☒ Yes")]),
        ("<p>Fee . . . .50</p><p>Card ----1234</p>", [("text", None, "Fee .50"), ("text", None, "Card ----1234")]),
        ("<p>1,250<sup>3</sup></p><p># of units</p>", [("text", None, "1,250³"), ("text", None, "# of units")]),
        ("<ol start=4><li>a</li><li>b</li></ol>", [("list_item", None, "4. a"), ("list_item", None, "5. b")]),
        ("| **Date** | 0.5** |\n|:--|--:|\n", [("table", None, [["Date", "0.5**"]])]),
        ("<p>Total . . . . . 12.50</p>", [("text", None, "Total 12.50")]),
    ],
)
def test_qwen_answers(text, expected):
    assert summary(parse(MarkdownParser, text)) == expected
    assert summary(parse(MarkdownParser, *text)) == expected


LOC = "<loc_50><loc_100><loc_150><loc_200>"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"<doctag><text>{LOC}x < 5</text>\n</doctag>", [("text", BOX, "x < 5")]),
        (f"<section_header_level_2>{LOC}Title</section_header_level_2>", [("heading", BOX, "Title")]),
        ("<text>Dear <name></text>", [("text", None, "Dear <name>")]),
        ("<page_footer>7</page_footer>", [("furniture", None, "7")]),
        (f"<checkbox_selected>{LOC}Yes</checkbox_selected>", [("checkbox", BOX, "☒ Yes")]),
        (f"<otsl>{LOC}<ched>a<ched>b<nl><fcel>1<ecel><nl></otsl>", [("table", BOX, GRID)]),
        (f"<otsl>{LOC}<caption>T</caption></otsl>", [("table", BOX, []), ("text", None, "T")]),
    ],
)
def test_doctags_answers(text, expected):
    assert summary(parse(DocTagsParser, text)) == expected
    assert summary(parse(DocTagsParser, *text)) == expected


@pytest.mark.parametrize(
    ("parser", "text"),
    [
        (DocTagsParser, "<otsl><fcel>a<lcel><fcel>b<nl><ucel><xcel><fcel>c<nl></otsl>"),
        (MarkdownParser, "<table><tr><td rowspan=2 colspan=2>a<td>b<tr><td>c</table>"),
    ],
)
def test_spans_place_the_cells_after_them(parser, text):
    cells = [(e.text, e.row, e.col, e.row_span, e.col_span) for e in parse(parser, text).blocks[0].entries]
    assert cells == [("a", 0, 0, 2, 2), ("b", 0, 2, 1, 1), ("c", 1, 2, 1, 1)]


def test_the_box_of_the_failure_point_is_known_and_half_an_amount_is_dropped():
    answer = parse(MarkdownParser, f"<p>ok</p><table {AT}><tr><td>Taxi</td><td>9,009.9", stop=False)
    answer.drop_partial_word()
    assert answer.unfinished.box == BOX
    assert summary(answer)[1][2] == [["Taxi", ""]]


CELL = st.text("ab1&<é,", max_size=6)


@given(st.lists(st.lists(CELL, min_size=1, max_size=4), min_size=1, max_size=4))
def test_any_html_grid_comes_back(rows):
    text = "".join("<tr>" + "".join(f"<td>{html.escape(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    assert summary(parse(MarkdownParser, f"<table>{text}</table>")) == [("table", None, rows)]


TAGS = ["table", "/table", "tr", "td", "/td", "div", "/div", "otsl", "/otsl", "fcel", "ucel", "nl", "text", "loc_9"]
ODDS = ["<td colspan=99999999999>", f"<p {AT}>", "<![x", "|", "---", "\n", "```", "# ", "a", "1 ", "<", ">", "&amp;"]
SOUP = st.sampled_from([*(f"<{tag}>" for tag in TAGS), *ODDS])


@pytest.mark.parametrize("parser", [MarkdownParser, DocTagsParser])
@given(parts=st.lists(SOUP, max_size=25), cuts=st.sets(st.integers(0, 200)))
def test_any_soup_parses_the_same_however_it_is_split(parser, parts, cuts):
    text = "".join(parts)
    chunks = [text[a:b] for a, b in pairwise([0, *sorted(cuts), None])]
    assert summary(parse(parser, *chunks)) == summary(parse(parser, text))
