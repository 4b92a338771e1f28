"""Pictures with their labels and captions, lists of contents, and footnotes."""

from functools import partial
from pathlib import Path

import pymupdf
import pytest
from markdown_it import MarkdownIt

from layout.boxes import Box
from layout.exports.formats import EXPORTS
from layout.exports.options import ExportOptions
from layout.exports.pictures import file_link
from layout.page.zones import Zone
from layout.structure.merge import page as merging
from layout.structure.report.native import result_with_zones
from tests.support.answers import natively
from tests.support.documents import save
from tests.support.pictures import CHART_WORDS, PHOTO, PROSE, illustrated
from workers.render import jobs
from workers.render.source import DPI, identify

TITLES = ["Preface", "The harbour", "Its dues", "Dredging", "Pilots", "Lights", "Index"]
LONG = "A long account of all the vessels that were wrecked on the bar between the two wars"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    (path := tmp_path_factory.mktemp("figures") / "report.pdf").write_bytes(illustrated())
    return natively(path)


def elements_of(document, monkeypatch, zones=()):
    """Returns a page's elements and fields as they are where no table is found."""
    monkeypatch.setattr(merging, "fill_tables", lambda chosen, parts, corrects: ([], parts))
    rendered = jobs.render(identify(save(document, Path("page.pdf"))), 1)
    result = result_with_zones(rendered, 1, zones)
    return [(element.kind, element.text) for element in result.page.elements], result.fields


def test_a_photo_and_a_chart_are_whole_and_have_their_captions_and_labels(report):
    elements = report.pages[0].elements
    photo, chart = (element for element in elements if element.kind == "picture")
    assert photo.bbox == pytest.approx(PHOTO, abs=2)
    assert chart.bbox == pytest.approx((90, 411, 400, 576), abs=4)
    captions = [(element.text, element.picture) for element in elements if element.kind in ("caption", "heading")]
    assert captions == [("Figure 1. The inner basin", 1), ("Figure 2: Calls by vessel", 2)]
    assert {element.text for element in elements if (element.kind, element.picture) == ("text", 2)} == set(CHART_WORDS)
    assert report.fields == []


def test_markdown_shows_each_picture_with_its_caption_and_its_labels(report):
    choices = ExportOptions(picture_link=partial(file_link, "a (b)"))
    parts = [part for part in EXPORTS["md"].write(report, choices).decode().split("\n\n") if "council" not in part]
    assert parts[1:] == [
        "![](a%20%28b%29.p1-1.picture.png)",
        "Figure 1. The inner basin",
        "**Figure 2: Calls by vessel**",
        "![](a%20%28b%29.p1-2.picture.png)",
        "410; 275; 130; Ferries; Tugs; Barges",
    ]
    assert MarkdownIt().render("\n\n".join(parts)).count("<img") == 2
    assert EXPORTS["md"].write(report).count(b"<!-- picture -->") == 2


def listing(title, numbers):
    page = (document := pymupdf.open()).new_page()
    page.insert_text((72, 90), title, fontsize=18)
    for n, (text, number) in enumerate(zip(TITLES, numbers, strict=True)):
        y = 130 + 24 * n + 12 * (n > 1)
        if n == 2:
            page.insert_text((72, y - 12), LONG, fontsize=10)
        page.insert_text((72, y), text, fontsize=10)
        page.insert_text((470 - pymupdf.get_text_length(number, fontsize=10), y), number, fontsize=10)
    return document


def test_a_list_of_contents_has_an_item_for_each_entry_and_no_fields(monkeypatch):
    numbers = ["ix", "1", "2", "3", "4", "40", "112"]
    elements, fields = elements_of(listing("Contents", numbers), monkeypatch)
    entries = [f"{text} {number}" for text, number in zip(TITLES, numbers, strict=True)]
    entries[2] = f"{LONG} {entries[2]}"
    assert (elements, fields) == ([("heading", "Contents"), *(("list_item", entry) for entry in entries)], [])


@pytest.mark.parametrize(
    ("numbers", "items"), [("3 7 12 20 20 31 44", 7), ("1 2 3 4 5 6 7", 0), ("12 7 30 2 44 9 15", 0)]
)
def test_with_no_title_only_numbers_that_rise_like_pages_make_a_list(monkeypatch, numbers, items):
    elements, _ = elements_of(listing("Harbour", numbers.split()), monkeypatch)
    assert sum(kind == "list_item" for kind, _ in elements) == items


def test_a_note_under_the_first_column_comes_after_the_second(monkeypatch):
    page = (document := pymupdf.open()).new_page()
    page.insert_textbox((50, 90, 280, 690), PROSE * 4, fontsize=11)
    page.insert_textbox((315, 90, 545, 750), PROSE * 5, fontsize=11)
    page.insert_text((50, 720), "25 Minutes of the harbour board, volume two.", fontsize=8)
    areas = (45, 85, 285, 690), (310, 85, 550, 755), (45, 710, 285, 725)
    zones = [Zone("text", Box(*(side * DPI / 72 for side in area))) for area in areas]
    elements, _ = elements_of(document, monkeypatch, zones)
    assert elements[-1] == ("footnote", "25 Minutes of the harbour board, volume two.")
