"""Scans, photos and screenshots: every word, none invented, and a flag only for writing."""

import math
import random

import cv2
import numpy as np
import pymupdf
import pytest

from layout.boxes import Box
from layout.page.frame import transform_box
from tests.support.answers import natively, prose_of
from tests.support.cameras import curled, on_a_desk, pixels_of, saved
from tests.support.documents import save, scan
from workers.render import jobs
from workers.render.source import identify

pytestmark = pytest.mark.slow

ITEMS = [
    ("Flat white coffee", "3.40"), ("Almond croissant", "2.95"), ("Tomato soup and bread", "6.50"),
    ("Loyalty discount", "-1.25"), ("Sparkling water", "1.80"), ("Cheese and ham toastie", "5.75"),
    ("Lemon drizzle cake", "3.10"), ("Hire of the room", "1,002.00"), ("Total amount to pay", "1,024.25"),
]  # fmt: skip
LINES = [f"{name} {price}" for name, price in ITEMS]


def slip(items=ITEMS, height=220):
    document = pymupdf.open()
    page = document.new_page(width=230, height=height)
    for n, (name, price) in enumerate(items):
        page.insert_text((16, 30 + 15 * n), name, fontsize=9)
        page.insert_text((214 - pymupdf.get_text_length(price, fontsize=9), 30 + 15 * n), price, fontsize=9)
    return document


def lines_of(result):
    return [" ".join(filter(None, row)) for table in result.tables for row in table.rows] + prose_of(result)


def words_of(path):
    return jobs.render(identify(path), 1).words


@pytest.mark.parametrize("degrees", [0, 25, 90, 200])
def test_a_photo_is_read_whole_and_its_boxes_are_on_the_users_own_image(tmp_path, degrees):
    photo, view = on_a_desk(pixels_of(slip()), degrees)
    result = natively(saved(photo, tmp_path / "photo.jpg"))
    assert (lines_of(result), result.review.needed) == (LINES, False)
    cell = next(cell for cell in result.tables[0].cells if cell.text == "1,024.25")
    true = transform_box(Box(*slip()[0].search_for("1,024.25")[0]), view @ np.diag([200 / 72, 200 / 72, 1]))
    assert math.dist((true.cx, true.cy), (Box(*cell.bbox).cx, Box(*cell.bbox).cy)) < 6
    assert 0.9 < cell.confidence <= 1


def test_curled_paper_keeps_each_price_in_its_row(tmp_path):
    path = saved(curled(pixels_of(slip(ITEMS * 2, 330))), tmp_path / "photo.png")
    rendered = jobs.render(identify(path), 1)
    first, price = (next(w.box for w in rendered.words if w.text == text) for text in ("Flat", "3.40"))
    assert abs(first.cy - price.cy) < rendered.glyph / 2
    assert rendered.frame.place(price).cy > rendered.frame.place(first).cy + 20  # as it is in the photo


@pytest.mark.parametrize(
    "shown", [lambda page: 255 - pixels_of(page, 130), lambda page: pixels_of(page, 72)], ids=["dark", "small"]
)
def test_a_screenshot_is_read_whole(tmp_path, shown):
    result = natively(saved(shown(slip()), tmp_path / "screen.png"))
    assert (lines_of(result), result.review.needed) == (LINES, False)


def test_a_long_roll_is_read_to_its_end(tmp_path):
    items = [(f"Article {n}", f"{n * 37 % 90 + 1}.{n % 90 + 10}") for n in range(100, 190)]
    words = words_of(saved(pixels_of(slip(items, 1400), 150), tmp_path / "roll.png"))
    assert sorted(word.text for word in words) == sorted(" ".join(map(" ".join, items)).split())


def test_writing_beside_the_sheet_is_not_cut_off_with_the_desk(tmp_path):
    photo, _ = on_a_desk(pixels_of(slip()))
    cv2.putText(photo, "Table 4471", (30, 50), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2, cv2.LINE_AA)
    assert "4471" in [word.text for word in words_of(saved(photo, tmp_path / "photo.jpg"))]


def test_a_line_turned_in_the_margin_and_one_on_a_banner_are_read(tmp_path):
    document = slip()
    document[0].insert_text((10, 160), "Keep this copy", fontsize=8, rotate=90)
    document[0].draw_rect((12, 175, 218, 200), color=None, fill=(0.1, 0.2, 0.4), radius=0.3)
    document[0].insert_text((24, 191), "Thank you for calling", fontsize=10, color=(1, 1, 1))
    result = natively(save(scan(document), tmp_path / "page.pdf"))
    assert ({"Keep this copy", "Thank you for calling"} <= set(lines_of(result)), result.status) == (True, "clean")


def barcode(page, rng):
    for x in range(20, 130, 3):
        page.draw_rect((x, 175, x + rng.choice([0.6, 1.2, 2]), 200), color=None, fill=0)


def matrix_code(page, rng):
    for x, y in ((x, y) for x in range(20, 62, 2) for y in range(170, 212, 2) if rng.random() < 0.5):
        page.draw_rect((x, y, x + 2, y + 2), color=None, fill=0)


def signature(page, rng):
    turns = np.linspace(0, 38, 300)
    xs, ys = 40 + 2.4 * turns + 6 * np.cos(turns), 190 + (6 + 5 * np.sin(turns / 3.1)) * np.sin(turns)
    page.draw_polyline(list(zip(xs, ys, strict=True)), color=(0, 0, 0.5), width=0.6)


def icons(page, rng):
    page.draw_circle((40, 190), 9, width=1.5)
    page.draw_rect((70, 184, 72, 194), color=None, fill=0)
    page.draw_polyline([(100, 198), (108, 182), (116, 198), (100, 198)], fill=(0.8, 0.2, 0.2))


@pytest.mark.parametrize("made", [lambda document: document, scan], ids=["digital", "scan"])
@pytest.mark.parametrize("picture", [barcode, matrix_code, signature, icons])
def test_a_picture_adds_no_word_and_raises_nothing(tmp_path, made, picture):
    document = slip()
    picture(document[0], random.Random(1))
    result = natively(save(made(document), tmp_path / "page.pdf"))
    assert (lines_of(result), result.review.needed) == (LINES, False)
    assert "picture" in [element.kind for element in result.pages[0].elements]


@pytest.mark.parametrize("blur", [4.0, 5.0], ids=["misread", "cut off at its point"])
def test_a_figure_that_is_smudged_is_flagged(tmp_path, blur):
    image = pixels_of(slip())
    spot = Box(*(side * 200 / 72 for side in slip()[0].search_for("5.75")[0]))
    half = spot._replace(x0=spot.cx).pixels
    image[half] = cv2.GaussianBlur(image[half], (0, 0), blur)
    result = natively(saved(image, tmp_path / "page.png"))
    flags = [doubt.bbox for doubt in result.doubts if doubt.kind != "sum"]
    flags += [region.bbox for region in result.pages[0].unread]
    assert [Box(*box).overlaps(spot) for box in flags] == [True]
    assert result.review.needed


def test_an_amount_that_cannot_be_as_read_is_a_doubt_on_its_cell(tmp_path):
    result = natively(save(scan(slip([*ITEMS, ("Carried over", "4.484.83")])), tmp_path / "page.pdf"))
    (doubt,), (table,) = result.doubts, result.tables
    assert (doubt.kind, table.rows[doubt.row][doubt.col], "4.484.83" in doubt.detail) == ("text", "4,484.83", True)
    assert (result.status, result.review.doubts, table.needs_review) == ("clean", 1, True)


def test_a_coloured_stamp_is_lifted_off_a_scan(tmp_path):
    document = slip()
    document[0].draw_circle((180, 85), 36, color=(0.85, 0.1, 0.1), width=2, stroke_opacity=0.7)
    point = pymupdf.Point(152, 100)
    style = {"fontsize": 24, "fontname": "hebo", "color": (0.85, 0.1, 0.1), "fill_opacity": 0.7}
    document[0].insert_text(point, "PAID", morph=(point, pymupdf.Matrix(15)), **style)
    assert lines_of(natively(saved(pixels_of(document), tmp_path / "page.png")))[: len(LINES)] == LINES


def test_footnote_marks_strikes_and_boxed_digits_on_a_scan(tmp_path):
    document = slip()
    document[0].insert_htmlbox(
        (16, 160, 220, 180), "Stock 455<sup>1</sup> was <s>31.00</s> 27.50", css="* {font: 10px sans-serif}"
    )
    document[0].draw_rect((16, 190, 29, 203), width=0.6)
    document[0].insert_text((20, 200), "4  Hot dogs", fontsize=9)
    text = " ".join(lines_of(natively(save(scan(document), tmp_path / "page.pdf"))))
    assert "Stock 455¹ was ~~31.00~~ 27.50" in text
    assert "4 Hot dogs" in text


@pytest.mark.parametrize("made", [lambda document: document, scan], ids=["digital", "scan"])
def test_characters_in_a_row_of_boxes_are_one_word(tmp_path, made):
    document = slip()
    for n, character in enumerate("48207315"):
        document[0].draw_rect((16 + 15 * n, 180, 31 + 15 * n, 198), width=0.6)
        document[0].insert_text((21 + 15 * n, 193), character, fontsize=9)
    assert "48207315" in [word.text for word in words_of(save(made(document), tmp_path / "page.pdf"))]


@pytest.mark.parametrize("text", ["7", "$5", "42"])
def test_a_short_figure_in_large_type_is_no_picture(tmp_path, text):
    document = slip()
    document[0].insert_text((80, 208), text, fontsize=50)
    assert text in [word.text for word in words_of(save(scan(document), tmp_path / "page.pdf"))]
