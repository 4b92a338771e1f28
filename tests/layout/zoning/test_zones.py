"""Our own layout model, and when the large one is asked."""

import random
from dataclasses import replace

import pymupdf
import pytest

from layout.boxes import Box
from layout.result import Doubt, Proposal
from layout.structure.report import native
from layout.structure.report.native import is_unsure, native_page_result
from layout.zoning.zones import own_zones
from tests.support.documents import rendered_page
from tests.support.results import page

SENTENCE = "The survey of the {} valley was made in spring, and it counted every orchard that still bore any fruit. "


@pytest.fixture(scope="module")
def article(tmp_path_factory):
    document = pymupdf.open()
    sheet = document.new_page()
    sheet.insert_text((60, 90), "Orchards of the north", fontname="hebo", fontsize=16)
    for name, left, top in (("upper", 60, 110), ("lower", 60, 240), ("east", 305, 110), ("west", 305, 240)):
        sheet.insert_textbox((left, top, left + 232, top + 115), SENTENCE.format(name) * 4, fontsize=10, align=3)
    sheet.insert_text((295, 810), "7", fontsize=9)
    return rendered_page(document, tmp_path_factory.mktemp("zones"))


def test_columns_of_prose_are_read_without_the_large_model(article):
    elements = native_page_result(article, 1, lambda _: pytest.fail("it was asked")).page.elements
    texts = [(SENTENCE.format(name) * 4).strip() for name in ("upper", "lower", "east", "west")]
    wanted = [("heading", "Orchards of the north"), *(("text", text) for text in texts), ("furniture", "7")]
    assert [(element.kind, element.text) for element in elements] == wanted


def test_any_of_a_page_s_words_get_zones_that_lie_among_them(article):
    chance = random.Random(29)
    for count in (0, 1, 2, 3, 10, 60):
        kept = set(chance.sample(article.words, count))
        zones = own_zones(replace(article, words=tuple(word for word in article.words if word in kept)))
        assert len(zones) <= count
        assert all(any(zone.box.contains_centre(word.box) for word in kept) for zone in zones)


def test_a_font_whose_name_is_not_valid_unicode_is_read(tmp_path):
    document = pymupdf.open()
    document.new_page().insert_text((60, 90), text := "Payment is due within thirty days")
    document.xref_set_key(document[0].get_fonts()[0][0], "BaseFont", "/A#5Cud800B")
    result = native_page_result(rendered_page(document, tmp_path), 1, lambda _: ())
    assert [element.text for element in result.page.elements] == [text]


def test_a_doubt_about_a_table_or_a_good_grid_for_half_of_one_makes_a_page_unsure():
    def unsure(*proposals, kind="sum"):
        result = page(doubts=[Doubt(kind=kind, detail="", page=1, bbox=(0, 0, 1, 1))])
        result.page.proposals = [
            Proposal(source="whitespace", bbox=Box(0, 0, width, 90), score=score, chosen=not n)
            for n, (width, score) in enumerate([(500, 0.8), *proposals])
        ]
        return is_unsure(result)

    assert (unsure(kind="structure"), unsure((240, 0.7))) == (True, True)
    assert (unsure(), unsure((240, 0.3)), unsure((480, 0.79))) == (False, False, False)


def test_an_unsure_page_keeps_its_own_reading_if_the_large_model_gives_nothing(article, monkeypatch):
    sure, asked = native_page_result(article, 1, lambda _: ()), []
    monkeypatch.setattr(native, "is_unsure", lambda result: True)
    assert (native_page_result(article, 1, lambda rendered: asked.append(rendered) or ()), len(asked)) == (sure, 1)


@pytest.mark.parametrize(
    ("foot", "kind"),
    [("1 The count leaves out the trees of the coast.", "footnote"), ("12 Orchard Review", "furniture")],
)
def test_a_note_at_the_foot_of_a_page_is_no_footer(tmp_path, foot, kind):
    document = pymupdf.open()
    sheet = document.new_page()
    sheet.insert_textbox((60, 90, 530, 700), SENTENCE.format("upper") * 30, fontsize=11)
    sheet.insert_text((60, 790), foot, fontsize=8)
    last = native_page_result(rendered_page(document, tmp_path), 1, lambda _: ()).page.elements[-1]
    assert (last.kind, last.text) == (kind, foot)
