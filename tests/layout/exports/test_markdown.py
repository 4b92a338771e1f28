"""A document's structure, from drawn pages to Markdown and chunks."""

import json
import re
from collections import Counter

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from layout.exports.chunks import chunks
from layout.exports.formats import EXPORTS
from layout.exports.inline import inline
from layout.exports.options import ExportOptions
from layout.result import Span
from tests.support.answers import natively
from tests.support.documents import save
from tests.support.results import page, result, table

FILLER = "The council met in the old hall and went through the accounts of the harbour line by line until dark. "
ONE = FILLER * 3 + "It then found that the cost of dredging the inner basin had been entered in two"
TWO = "places, and ordered that one of them be struck out. " + FILLER * 2
LIST = (
    "<ul><li>Boats<ul><li>Ferries of the line</li><li>Tugs of the port</li></ul></li><li>Cranes on the quay</li></ul>"
)
CODE = "def due(net):\n    return net * 1.2"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    document = pymupdf.open()
    for number in (1, 2):
        sheet = document.new_page(width=612, height=792)
        sheet.insert_text((54, 40), "Harbour Review, spring issue", fontsize=8)
        sheet.insert_text((300, 765), str(40 + number), fontsize=8)
    first, second = document
    first.insert_text((54, 110), "Annual Report", fontsize=22, fontname="hebo")
    first.insert_text((54, 150), "1 Accounts", fontsize=15, fontname="hebo")
    first.insert_text((54, 197), "T", fontsize=44, fontname="tiro")
    first.insert_textbox((84, 164, 295, 204), FILLER[1:], fontsize=10, fontname="tiro", lineheight=1.2)
    first.insert_textbox((54, 215, 295, 400), ONE, fontsize=10, fontname="tiro")
    first.insert_textbox((317, 164, 558, 400), TWO, fontsize=10, fontname="tiro")
    second.insert_text((54, 110), "1.1 Equipment", fontsize=12, fontname="hebo")
    link = '<a href="https://example.com/a">the yard</a>'
    styled = f"<p>{FILLER * 2}It bought <b>two cranes</b> and <i>one tug</i> from {link}.</p>"
    second.insert_htmlbox((54, 120, 558, 330), styled + LIST, css="* {font-size: 10px}")
    second.insert_text((54, 350), CODE, fontsize=9, fontname="cour")
    second.insert_text((54, 420), "Closing words", fontsize=10, fontname="hebo")
    second.insert_textbox((54, 430, 558, 500), FILLER * 2, fontsize=10, fontname="tiro")
    document.set_toc([[1, "Accounts", 1], [2, "Equipment", 2], [3, "Closing words", 2]])
    return natively(save(document, tmp_path_factory.mktemp("report") / "report.pdf"))


def markdown(result, **choices):
    return EXPORTS["md"].write(result, ExportOptions(**choices)).decode()


def test_headings_have_their_levels(report):
    headings = re.findall("^#.*", markdown(report), re.M)
    assert headings == ["# Annual Report", "## 1 Accounts", "### 1.1 Equipment", "#### Closing words"]


def test_a_paragraph_that_goes_on_in_the_next_column_is_one(report):
    assert "entered in two places, and ordered" in markdown(report)


def test_a_drop_capital_joins_its_word(report):
    assert f"## 1 Accounts\n\n{FILLER.strip()}" in markdown(report)


def test_emphasis_links_lists_and_code_are_marked(report):
    text = markdown(report)
    assert "**two cranes** and *one tug* from [the yard](https://example.com/a)." in text
    assert "- Boats\n\n    - Ferries of the line\n\n    - Tugs of the port\n\n- Cranes on the quay" in text
    assert f"```\n{CODE}\n```" in text


@pytest.mark.parametrize("name", ["md", "html"])
def test_furniture_is_left_out_only_when_that_is_asked(report, name):
    whole, bare = (EXPORTS[name].write(report, ExportOptions(furniture)).decode() for furniture in (True, False))
    assert [(whole.count(text), bare.count(text)) for text in ("Harbour Review", "41", "42")] == [
        (2, 0),
        (1, 0),
        (1, 0),
    ]


@pytest.mark.parametrize(("length", "right"), [(200, 558), (70, 300)])
def test_a_last_paragraph_that_reaches_into_the_margin_is_no_furniture(tmp_path, length, right):
    sheet = (document := pymupdf.open()).new_page(width=612, height=792)
    sheet.insert_textbox((54, 100, 558, 200), FILLER * 3, fontsize=10)
    sheet.insert_textbox((54, 735, right, 780), ONE[-length:] + " places.", fontsize=10)
    assert "entered in two places" in markdown(natively(save(document, tmp_path / "a.pdf")), furniture=False)


def test_a_sentence_of_one_line_at_the_foot_is_no_furniture(tmp_path):
    sheet = (document := pymupdf.open()).new_page(width=612, height=792)
    sheet.insert_textbox((54, 660, 558, 720), FILLER * 3, fontsize=10)
    sheet.insert_text((54, 735), "Do not take more than two tablets in one day.", fontsize=10)
    assert "two tablets" in markdown(natively(save(document, tmp_path / "a.pdf")), furniture=False)


@pytest.mark.parametrize(
    ("top", "kinds"),
    [
        (lambda n: [("heading", f"202{n} Annual results")], ["heading"]),
        (lambda n: [("text", f"{n * n} Hill Road")], ["text"]),
        (lambda n: [("text", f"{40 + n} Harbour Review")], ["furniture"]),
    ],
)
def test_only_a_number_that_counts_pages_may_differ_in_a_running_head(top, kinds):
    pages = result(*(page(*top(n), number=n) for n in (1, 2, 3))).pages
    assert [one.kind for one in pages[-1].elements] == kinds


def test_a_sentence_that_comes_back_under_each_pages_own_heading_is_body():
    pages = [page(("heading", name), ("text", "It is refused."), number=n) for n, name in enumerate(["Ann", "Bo"], 1)]
    for one in pages:
        one.page.elements[0].bbox, one.page.elements[1].bbox = (50, 70, 200, 85), (50, 95, 200, 110)
    assert markdown(result(*pages), furniture=False).count("It is refused.") == 2


@pytest.mark.parametrize(
    ("end", "start", "joint"),
    [
        ("It was a well-", "known risk", "well-known"),
        ("It was a har-", "bour risk", "harbour risk"),
        ("It was a risk, e.g.", "in the harbour", "e.g. in the"),
        ("Die Kosten für", "Reparaturen", "für Reparaturen"),
    ],
)
def test_a_paragraph_goes_on_over_a_page(end, start, joint):
    made = result(page(("text", FILLER + end)), page(("text", f"{start} {FILLER}"), number=2))
    assert joint in markdown(made)


def test_a_long_listing_is_cut_between_lines_and_each_part_is_fenced():
    code = "\n".join([CODE] * 9)
    parts = [MarkdownIt().parse(one.text) for one in chunks(result(page(("code", code))), 100)]
    assert [[token.type for token in tokens] for tokens in parts] == [["fence"]] * 4
    assert "".join(tokens[0].content for tokens in parts) == code + "\n"


def test_a_chunk_keeps_its_lists_nested(report):
    assert any("- Boats\n\n    - Ferries" in one.text for one in chunks(report, 2000))


def test_a_link_is_kept_unless_its_text_is_its_address():
    link = "https://example.com/pricing"
    texts = [inline(text, [Span(start=0, end=len(text), link=link)]) for text in ("pricing", link[8:])]
    assert texts == [f"[pricing]({link})", link[8:]]


def test_chunks_have_their_headings_pages_and_boxes(report):
    found = [json.loads(line) for line in EXPORTS["chunks"].write(report).splitlines()]
    assert [(one["headings"][-1], len(one["headings"]), one["pages"]) for one in found] == [
        ("1 Accounts", 2, [1]),
        ("1.1 Equipment", 3, [2]),
        ("Closing words", 4, [2]),
    ]
    assert found[-1]["boxes"][-1]["bbox"][1] == pytest.approx(432, abs=4)


WORDS = st.lists(st.sampled_from(["ab", "cde", "Fghij.", "klmnopq", "42"]), min_size=1, max_size=80).map(" ".join)
ROWS = st.lists(st.lists(st.sampled_from(["x", "yz", "7.50"]), min_size=2, max_size=2), min_size=1, max_size=40)
PARTS = (
    st.tuples(st.sampled_from(["text", "list_item", "furniture"]), WORDS)
    | st.tuples(st.just("heading"), st.just("Title"))
    | ROWS
)


@settings(max_examples=60)
@given(st.lists(PARTS, max_size=8), st.integers(100, 400))
def test_every_word_of_the_body_is_in_exactly_one_chunk(parts, most):
    body = [
        text
        for part in parts
        for text in (part[1:] * (part[0] != "furniture") if isinstance(part, tuple) else map(" ".join, part))
    ]
    drawn = [part if isinstance(part, tuple) else table([["Head", "Over"], *part]) for part in parts]
    found = list(chunks(result(page(*drawn)), most))
    words = Counter(re.findall(r"\w+", " ".join(one.text for one in found)))
    headers = sum(bool(one.table_id) for one in found)
    assert words == Counter(re.findall(r"\w+", " ".join(body))) + Counter(Head=headers, Over=headers)
    assert all(len(one.text) <= most for one in found)


@pytest.mark.parametrize("text", ["see [12] and [3]", "p < 0.05 > q", "$5 and $6", "a | b", "~5 km"])
def test_text_that_is_no_markup_is_not_escaped(text):
    assert inline(text) == text


def test_a_models_formula_stays_as_it_is_but_is_never_a_tag():
    assert inline(r"so $a_{i} * \beta$ for $5", has_formulas=True) == r"so $a_{i} * \beta$ for \$5"
    assert "<img" not in inline(r"$\a <img src=x> b$", has_formulas=True)


def test_a_links_address_cannot_end_its_link():
    text = inline("here", [Span(start=0, end=4, link="https://example.com/a) <b>")])
    assert MarkdownIt().renderInline(text) == '<a href="https://example.com/a%29%20%3Cb%3E">here</a>'
