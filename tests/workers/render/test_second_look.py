"""Writing that is hard to see is read or reported, and what is not writing raises no flag."""

import cv2
import numpy as np
import pymupdf
import pytest

from layout.boxes import Box
from layout.page.ink import find_ink
from layout.page.marks import mark_struck_words
from layout.page.noise import clear_false_dashes, clear_texture
from layout.page.rendered import Rules, Word
from layout.page.rules import find_rules
from layout.page.separators import fix_separators
from tests.support.cameras import pixels_of, saved
from workers.render import jobs
from workers.render.ocr.figures import _lacks_point, _restore_minus
from workers.render.ocr.networks import Character
from workers.render.source import identify

SCALE = 200 / 72
NO_RULES = Rules((), ())


def row(n):
    return Box(10 * SCALE, (19 + 20 * n) * SCALE, 230 * SCALE, (35 + 20 * n) * SCALE)


def ledger(rows, height):
    document = pymupdf.open()
    page = document.new_page(width=400, height=height)
    for n, (name, price) in enumerate(rows):
        page.insert_text((16, 30 + 20 * n), name, fontsize=9)
        page.insert_text((190, 30 + 20 * n), price, fontsize=9)
    return document


def rendered(image, folder):
    page = jobs.render(identify(saved(image, folder / "page.png")), 1)
    unread = [page.frame.place(word.box) for word in page.words if not (word.text or word.mark)]
    return sorted(word.text for word in page.words if word.text), unread


@pytest.mark.slow
def test_shaded_and_faint_rows_are_read_a_blurred_one_is_unread_and_print_from_the_back_is_neither(tmp_path):
    rows = [("Timber", "25.00"), ("Gross", "452.43"), ("Screws", "1.80"), ("Varnish", "12.50"), ("Battens", "35.70")]
    image = pixels_of(ledger([*rows, ("Delivery", "47.25"), ("Hinges", "24.60"), ("Brackets", "9.95")], 190))
    image[row(1).pixels] = np.minimum(image[row(1).pixels], 30)
    image[row(2).pixels] = 255 - (255 - image[row(2).pixels]) * 0.06
    image[row(3).pixels] = cv2.GaussianBlur(image[row(3).pixels], (0, 0), 5)
    image[row(5).pixels] = 255 - (255 - image[row(5).pixels][:, ::-1]) * 0.06
    image[row(7).pixels] = 0
    texts, unread = rendered(image, tmp_path)
    assert texts == sorted(["Hinges", "24.60", *rows[0], *rows[1], *rows[2], *rows[4]])
    assert [row(3).contains_centre(box) for box in unread] == [True, True]


@pytest.mark.slow
def test_a_huge_figure_is_read_and_a_heading_in_an_unknown_script_is_unread(tmp_path):
    document = ledger([("Flat white coffee", "3.40"), ("Almond croissant", "2.95")], 340)
    document[0].insert_htmlbox((16, 60, 300, 100), "합계", css="* {font: 20px sans-serif}")
    document[0].insert_text((16, 325), "7.5", fontsize=280, fontname="tiro")
    texts, unread = rendered(pixels_of(document), tmp_path)
    assert "7.5" in texts
    assert [Box(16 * SCALE, 60 * SCALE, 80 * SCALE, 100 * SCALE).contains_centre(box) for box in unread] == [True]


def test_grain_is_no_writing_and_gives_no_dash():
    grey = np.full((200, 400), 250, np.uint8)
    grey[:, 200:] = np.random.default_rng(0).integers(90, 250, (50, 50)).repeat(4, 0).repeat(4, 1)
    cv2.putText(grey, "word", (40, 60), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 0, 2)
    illegible = [Word(Box(40, 40, 105, 62), 300), Word(Box(260, 40, 325, 62), 300)]
    assert [word.mark for word in clear_texture(illegible, grey, 20)] == [False, True]
    dashes = [Word(Box(x, y, x + 12, y + 3), 36, "-") for x, y in ((40, 120), (300, 120), (110, 170))]
    for dash in dashes:
        grey[dash.box.pixels] = 60
    kept = clear_false_dashes(dashes, grey, Rules((Box(0, 170, 104, 173),), ()), 20)
    assert [word.text for word in kept] == ["-", "", ""]


def test_specks_between_decimal_points_are_no_dotted_rule():
    grey = np.full((300, 300), 255, np.uint8)
    for n, y in enumerate(range(20, 280, 9)):
        x = 100 + (0, 3, 6, 3)[n % 4]
        grey[y : y + 4, x : x + 4] = grey[y : y + 4, 200:204] = 0
    rules, _, _ = find_rules(find_ink(grey, 20), [])
    assert [round(rule.cx) for rule in rules.vertical] == [202]


@pytest.mark.parametrize(("y", "is_struck"), [(20, True), (16, False)], ids=["strike", "letters joined at their tops"])
def test_a_strike_halves_the_letters(y, is_struck):
    ink = np.zeros((40, 100), np.uint8)
    ink[16:30, 10:70:8] = ink[10:30, 10] = ink[y, 10:70] = 1
    (word,), _ = mark_struck_words([Word(Box(10, 10, 70, 30), 200, "from", "ocr")], ink, NO_RULES, 16)
    assert word.style.struck == is_struck


@pytest.mark.parametrize(("others", "is_struck"), [((), True), ((60, 90), False)], ids=["alone", "one of a table's"])
def test_a_rule_that_a_row_has_slipped_onto_is_no_strike(others, is_struck):
    ink = np.zeros((100, 300), np.uint8)
    ink[20, 5:295] = 1
    words = [Word(Box(x, 10, x + 60, 30), 200, "12.50", "text_layer") for x in (10, 230)]
    rules = Rules(tuple(Box(5, y, 295, y + 1) for y in (20, *others)), ())
    assert {word.style.struck for word in mark_struck_words(words, ink, rules, 16)[0]} == {is_struck}


def characters(text, pitch=14):
    return [Character(char, 26 + pitch * n, 1, {}) for n, char in enumerate(text)]


def test_the_bar_of_a_broken_4_is_no_minus():
    digits = [Box(26, 0, 32, 20), Box(35, 0, 46, 20)]
    assert _restore_minus(characters("41"), [Box(20, 12, 26, 14), *digits]) == "41"
    assert _restore_minus(characters("41"), [Box(10, 10, 18, 12), *digits]) == "-41"


def test_a_crumb_of_broken_type_is_a_lost_point_only_before_the_cents():
    halves = [Box(22 + 14 * n, y, 30 + 14 * n, y + height) for n in range(5) for y, height in ((0, 5), (6, 14))]
    assert not _lacks_point(characters("40300"), [*halves, Box(31, 17, 34, 20)])
    assert _lacks_point(characters("40300"), [*halves, Box(59, 17, 62, 20)])


def column(*texts):
    return [Word(Box(0, 30 * n, 80, 30 * n + 20), 1, text, "ocr", confidence=0.99) for n, text in enumerate(texts)]


def test_the_pages_thousands_settle_an_unsure_comma_and_put_a_stray_point_in_doubt():
    faint = Word(Box(200, 0, 280, 20), 1, "18.121", "ocr", unsure=True, other_text="18,121")
    *_, stray, settled = fix_separators([*column("3,846", "19,987", "80,159", "7,739", "1,870", "3.545"), faint])
    assert (settled.text, settled.unsure) == ("18,121", False)
    assert (stray.text, stray.unsure, stray.other_text) == ("3.545", True, "3,545")
    assert fix_separators([*column("3.80", "19.95", "8.10"), faint])[-1].unsure  # it may be a weight


def test_a_rate_with_three_decimals_is_not_settled_by_the_pages_thousands():
    amounts = column("3,846", "19,987", "80,159", "7,739", "1,870")
    rate = Word(Box(200, 0, 280, 20), 1, "3.875", "ocr", confidence=0.99)
    for text, over in (("4.125%", []), ("4.125", [rate])):
        faint = Word(Box(200, 30, 280, 50), 1, text, "ocr", unsure=True, other_text=text.replace(".", ","))
        assert fix_separators([*amounts, *over, faint])[-1] == faint


@pytest.mark.parametrize(
    ("groups", "top", "is_unsure"),
    [(["10", "00"], 90, False), (["45", "67", "89"], 90, True), (["12", "34"], 400, True)],
    ids=["an amount", "the end of a phone number", "far from the amounts"],
)
def test_a_point_is_put_back_with_no_doubt_only_among_amounts(groups, top, is_unsure):
    boxes = [Box(56 - 34 * n, top, 80 - 34 * n, top + 20) for n in reversed(range(len(groups)))]
    words = [Word(box, 1, text, "ocr", confidence=0.99, line=5) for box, text in zip(boxes, groups, strict=True)]
    joined = fix_separators([*column("3.80", "19.95", "8.10"), *words])[-1]
    assert (joined.text, joined.unsure) == (".".join(groups[-2:]), is_unsure)


def test_a_figure_is_in_doubt_if_the_dash_that_was_cleared_before_it_may_be_its_minus():
    grey = np.full((100, 200), 250, np.uint8)
    dash = Word(Box(42, 50, 54, 53), 36, "-")
    figures = [Word(Box(62, y, 130, y + 20), 300, "12.50", "ocr") for y in (40, 70)]
    _, beside, under = clear_false_dashes([dash, *figures], grey, Rules((), (Box(39, 0, 41, 100),)), 20)
    assert (beside.unsure, beside.other_text, under.unsure) == (True, "-12.50", False)
