"""Pages that are turned, huge or tall."""

import numpy as np
import pymupdf
import pytest

from layout.answers.images.tiles import tiles
from layout.boxes import Box
from layout.errors import RenderFailed
from tests.support.answers import natively
from tests.support.documents import Layout, Table, draw, five_tables, photograph, rendered_page, save
from tests.support.simulated_qwen import row_html
from workers.render import jobs
from workers.render.source import identify

pytestmark = pytest.mark.slow

LAYOUT = Layout(five_tables().tables[:2])
TRUTH = [table.rows for table in LAYOUT.tables]


def placed_on(width, height, turn=0):
    document = pymupdf.open()
    page = document.new_page(width=width, height=height)
    page.show_pdf_page(page.rect, draw(LAYOUT), 0, rotate=turn)
    return document


def shown_at(page, text):
    return Box(*(page.search_for(text)[0] * page.rotation_matrix))


def word_box(rendered, text):
    return rendered.frame.place(next(word.box for word in rendered.words if word.text == text))


@pytest.mark.parametrize(("drawn", "rotate"), [(0, 90), (90, 0), (90, 180), (180, 0), (270, 270)])
def test_a_turned_page_is_read_upright_and_its_boxes_are_where_a_viewer_shows_them(tmp_path, drawn, rotate):
    document = placed_on(*((792, 612) if drawn % 180 else (612, 792)), drawn)
    document[0].set_cropbox(document[0].rect + pymupdf.Rect(12, 20, -8, -5))
    document[0].set_rotation(rotate)
    result = natively(save(document, tmp_path / "page.pdf"))
    assert [table.rows for table in result.tables] == TRUTH
    assert (result.pages[0].width, result.pages[0].height) == tuple(document[0].rect.br)
    cell = next(cell for cell in result.tables[0].cells if cell.text == "Night train")
    assert Box(*cell.bbox).contains_centre(shown_at(document[0], "Night train"))


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_scan_that_lies_on_its_side_or_its_head_is_read_upright(tmp_path, degrees):
    image = photograph(draw(LAYOUT), 0).rotate(degrees, expand=True)
    image.save(tmp_path / "scan.png")
    rendered = jobs.render(identify(tmp_path / "scan.png"), 1)
    assert [word.text for word in rendered.words][:2] == ["Travel", "expenses"]
    twin = placed_on(*(side * 72 / 200 for side in image.size), degrees)
    assert Box(*(side * 200 / 72 for side in shown_at(twin[0], "Night"))).contains_centre(word_box(rendered, "Night"))
    assert np.array_equal(jobs.upright_image(identify(tmp_path / "scan.png"), 1), rendered.image)


def test_a_sideways_note_in_the_margin_keeps_its_order(tmp_path):
    document = draw(LAYOUT)
    document[0].insert_text((30, 400), "Keep this copy for your records", rotate=90)
    result = natively(save(document, tmp_path / "page.pdf"))
    assert "Keep this copy for your records" in [element.text for element in result.pages[0].elements]
    assert result.status == "clean"


def test_a_huge_page_is_drawn_at_the_size_that_its_letters_need(tmp_path):
    document = placed_on(612 * 14, 792 * 14)
    rendered = rendered_page(document, tmp_path)
    assert rendered.box.area < 9e6
    assert shown_at(document[0], "Night").contains_centre(word_box(rendered, "Night"))


@pytest.mark.parametrize("unneeded", ["_draw", "check_type_size"])
def test_a_huge_page_of_small_type_is_refused_by_its_text_layer_or_by_its_pixels(tmp_path, monkeypatch, unneeded):
    monkeypatch.setattr(f"workers.render.pdf.{unneeded}", lambda *_: None)
    document = pymupdf.open()
    page = document.new_page(width=14000, height=14000)
    for line in range(40):
        page.insert_text((50, 50 + 300 * line), "Small print across a very large sheet " * 20, fontsize=10)
    with pytest.raises(RenderFailed, match="megapixels") as refusal:
        rendered_page(document, tmp_path)
    assert refusal.value.code == "page_too_large"


@pytest.fixture(scope="module")
def tall(tmp_path_factory):
    rows = [["Item", "Amount"], *([f"Entry {n}", f"{1000 + 7 * n}.50"] for n in range(100))]
    document = pymupdf.open()
    page = document.new_page(width=400, height=3000)
    for n, row in enumerate(rows):
        for col, text in enumerate(row):
            page.insert_text((54 + 150 * col, 52 + 17 * n), text, fontsize=9)
            page.draw_rect((50 + 150 * col, 40 + 17 * n, 200 + 150 * col, 57 + 17 * n), width=0.6)
    return rendered_page(document, tmp_path_factory.mktemp("tall")), Table("", rows)


def test_tiles_hold_each_word_once_and_whole_and_blank_ones_are_left_out(tall):
    rendered, _ = tall
    found = tiles(rendered)
    assert sorted(id(word) for tile in found for word in tile.words) == sorted(map(id, rendered.words))
    assert all(word.box.clipped(tile.box) == word.box for tile in found for word in tile.words)
    assert found[-1].box.y1 < rendered.box.height


def test_a_tall_page_is_read_in_tiles_that_are_not_shrunk_and_gives_one_table(read, tall):
    rendered, table = tall
    parts = iter(tiles(rendered))

    def model(call):
        texts = {word.text for word in next(parts).words}
        return "<table>" + "".join(row_html(row) for row in table.rows if row[1] in texts) + "</table>"

    result, calls = read(rendered, model, page_tokens=1500)
    assert ([found.rows for found in result.tables], result.page.status) == ([table.rows], "clean")
    assert {attempt.strategy for attempt in result.page.attempts} == {"tile"}
    assert min(call.image.width for call in calls) > 0.8 * rendered.box.width


def test_pages_strung_together_give_one_table(tmp_path):
    rows = [[f"Entry {n}", f"{1000 + 7 * n}.50"] for n in range(12)]
    document = pymupdf.open()
    page = document.new_page(width=612, height=1800)
    for n, part in enumerate(([["Item", "Amount"], *rows[:6]], rows[6:])):
        page.show_pdf_page(pymupdf.Rect(0, 200 * n, 612, 792 + 200 * n), draw(Layout([Table("", part)])))
    assert [table.rows for table in natively(save(document, tmp_path / "page.pdf")).tables] == [
        [["Item", "Amount"], *rows]
    ]


def test_a_typed_stamp_does_not_keep_a_sideways_scan_from_being_turned(tmp_path):
    document = pymupdf.open()
    page = document.new_page(width=792, height=612)
    page.insert_image(page.rect, pixmap=draw(five_tables())[0].get_pixmap(dpi=200), rotate=90)
    page.insert_text((20, 14), "No 1 " * 16, fontsize=7)
    assert "Bookkeeping" in [word.text for word in rendered_page(document, tmp_path).words]
