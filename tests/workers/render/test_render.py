import os
import threading
import time

import numpy as np
import pymupdf
import pytest
from PIL import Image

from layout.answers.images import pieces
from layout.answers.images.masks import white_out
from layout.boxes import Box
from layout.errors import Cancelled, RenderFailed
from layout.page.grids import find_grids
from tests.support.documents import Layout, draw, five_tables, photograph, rendered_page, scan
from workers.render import jobs
from workers.render.processes import Renderers
from workers.render.source import identify

pytestmark = pytest.mark.slow

NOTES = Layout(notes=["Received with thanks from the claimant", "Amount 1,234.50", "Signed for the treasurer"])


def texts(rendered):
    return " ".join(word.text for word in rendered.words)


def placed(rendered, text):
    return rendered.frame.place(next(word.box for word in rendered.words if word.text == text))


def dark(image, box, scale):
    return np.asarray(image.convert("L"))[Box(*(side * scale for side in box)).pixels].min() < 110


@pytest.mark.parametrize("degrees", [-3.5, 0.4, 2])
def test_a_skewed_scan_is_straightened_and_its_boxes_land_on_the_original(tmp_path, degrees):
    document = draw(five_tables())
    rendered = rendered_page(scan(document, degrees), tmp_path)
    assert [(len(grid.ys) - 1, len(grid.xs) - 1) for grid in find_grids(rendered.rules, rendered.glyph)] == [(6, 3)] * 5
    straight, turn = Box(*document[0].search_for("Bookkeeping")[0]), np.radians(degrees)
    x, y = straight.cx - 306, straight.cy - 396
    expected = 306 + x * np.cos(turn) + y * np.sin(turn), 396 - x * np.sin(turn) + y * np.cos(turn)
    box = placed(rendered, "Bookkeeping")
    assert (box.cx, box.cy) == pytest.approx(expected, abs=1.5)


@pytest.mark.parametrize("name", ["page.png", "page.jpg"])
def test_an_image_is_measured_in_its_own_pixels(tmp_path, name):
    image = photograph(draw(NOTES), 0).resize((1020, 1320), Image.Resampling.LANCZOS)
    image.save(tmp_path / name)
    rendered = jobs.render(identify(tmp_path / name), 1)
    assert (rendered.frame.width, rendered.frame.height, rendered.frame.unit) == (1020, 1320, "px")
    assert Box(*(side * 1020 / 612 for side in draw(NOTES)[0].search_for("1,234.50")[0])).contains_centre(
        placed(rendered, "1,234.50")
    )


def test_a_rotated_and_cropped_page_has_boxes_where_a_viewer_shows_them(tmp_path):
    document = pymupdf.open()
    page = document.new_page(width=612, height=792)
    page.insert_text((200, 600), "Upright once turned", rotate=90)
    page.set_cropbox((40, 30, 600, 780))
    page.set_rotation(90)
    rendered, pixmap = rendered_page(document, tmp_path), page.get_pixmap(dpi=144)
    assert (rendered.frame.width, rendered.frame.height, texts(rendered)) == (750, 560, "Upright once turned")
    assert dark(Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples), placed(rendered, "once"), 2)


@pytest.mark.parametrize(("band", "ink"), [(0.1, 1), (0.68, 1), (0.5, 0)])
def test_writing_on_a_band_and_pale_labels_are_writing(tmp_path, band, ink):
    document = draw(NOTES)
    document[0].draw_rect((40, 200, 560, 222), fill=(band,), width=0)
    document[0].insert_text((50, 215), "Payment details", color=(ink,), fontname="hebo")
    document[0].insert_text((50, 260), "Account holder", color=(0.7, 0.7, 0.7))
    assert texts(rendered_page(scan(document), tmp_path)).endswith("Payment details Account holder")


def test_leaders_are_erased_and_decimal_points_are_not(tmp_path):
    rendered = rendered_page(scan(draw(Layout(notes=["Total due" + "   ." * 20 + "   12.50", *NOTES.notes]))), tmp_path)
    assert [leader.dots for leader in rendered.leaders] == [20]
    image = white_out(rendered, [], [])
    assert image[rendered.leaders[0].box.pixels].min() == 255
    assert all((image[word.box.pixels] == rendered.image[word.box.pixels]).all() for word in rendered.words)


@pytest.mark.parametrize("fill", [None, (0.2, 0.3, 0.7)])
def test_an_empty_tick_box_or_a_solid_bullet_is_not_writing(tmp_path, fill):
    document = draw(NOTES)
    document[0].draw_rect((50, 200, 58, 208), width=0.6, fill=fill)
    assert [word.text for word in rendered_page(document, tmp_path).words if not word.mark] == " ".join(
        NOTES.notes
    ).split()


def test_a_garbled_text_layer_gives_way_to_ocr(tmp_path):
    document = draw(Layout())
    document[0].insert_image(document[0].rect, pixmap=draw(NOTES)[0].get_pixmap(dpi=200))
    for line in range(3):
        document[0].insert_text((50, 40 + 26 * line), "qzxj" * 12, fontsize=10, fill_opacity=0)
    assert texts(rendered_page(document, tmp_path)) == " ".join(NOTES.notes)


@pytest.mark.parametrize("parts", [1, 6])
@pytest.mark.parametrize("tight", [False, True])
def test_strips_show_every_word_once_and_whole(five_table_scan, parts, tight):
    rendered = five_table_scan
    strips = pieces.strips(rendered, rendered.image, rendered.words, parts, tight)
    assert sorted(id(word) for strip in strips for word in strip.words) == sorted(map(id, rendered.words))
    for strip in strips:
        assert len(set(strip.ys)) <= rendered.box.height / 5
        for word in strip.words:
            rows, columns = word.box.pixels
            assert set(np.r_[rows]) <= set(strip.ys)
            assert set(np.r_[columns]) <= set(strip.xs)


@pytest.mark.parametrize(
    ("job", "argument", "seconds", "code"),
    [(os._exit, 9, 60, "render_crashed"), (time.sleep, 600, 5, "render_timeout"), (int, "x", 60, "render_failed")],
)
def test_a_renderer_that_dies_or_hangs_is_replaced(job, argument, seconds, code):
    renderers = Renderers(1, seconds)
    try:
        with pytest.raises(RenderFailed) as failure:
            renderers.run(job, argument)
        assert (failure.value.code, renderers.run(abs, -2)) == (code, 2)
    finally:
        renderers.close()


def test_a_stop_ends_a_render_that_hangs():
    renderers, stop = Renderers(1, 600), threading.Event()
    threading.Timer(0.5, stop.set).start()
    with pytest.raises(Cancelled):
        renderers.run(time.sleep, 600, stop=stop)
    renderers.close()
