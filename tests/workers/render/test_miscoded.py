"""A figure is what the page shows, whatever codes its font gives the glyphs."""

import string

import pytest

from tests.support.documents import save
from tests.support.glyphs import blank, lines_of, recode, words_of, write
from workers.render import fonts
from workers.render.pdf import rasterise
from workers.render.source import identify

MINUS = ("-", "symb")


@pytest.mark.parametrize("code", ["2", "K", "\xc0"])
def test_a_minus_with_the_code_of_a_digit_or_a_letter_is_a_minus(tmp_path, code):
    document, page = blank()
    write(page, 100, "March ", MINUS, "0.62 and April 20.48")
    write(page, 130, "Net ", MINUS, "$14.50 or ", MINUS, " 3.75")
    write(page, 160, "May ", MINUS, " June")
    recode(document, "symb", {"-": code})
    assert lines_of(document, tmp_path) == ["March -0.62 and April 20.48", "Net -$14.50 or - 3.75", "May - June"]


def test_other_signs_with_the_codes_of_digits_are_what_they_show(tmp_path):
    document, page = blank()
    write(page, 100, "Change ", ("+", "symb"), "0.62 where p ", ("=", "symb"), " 0.04")
    write(page, 130, "Mean ", ("4", "tiro"), " ", ("\xb1", "symb"), " 0.62 where p ", ("<", "symb"), " 0.04")
    write(page, 160, "So x ", ("= -", "symb"), "7")
    recode(document, "symb", {"-": "2", "+": "1", "=": "5", "\xb1": "6", "<": ","})
    assert lines_of(document, tmp_path) == ["Change +0.62 where p = 0.04", "Mean 4 ± 0.62 where p < 0.04", "So x = -7"]


@pytest.mark.parametrize(("font", "swap", "size"), [("tiro", "16", 11), ("hebo", "38", 8), ("cour", "09", 9)])
def test_digits_that_have_each_others_codes_are_read_from_the_pixels(tmp_path, font, swap, size):
    document, page = blank()
    lines = ["Ashgrove has 16 schools", "Brindle has 8,247 pupils", "Carrick pays 3,095.60"]
    for n, line in enumerate(lines):
        write(page, 100 + 30 * n, (line, font), size=size)
    recode(document, font, dict(zip(swap, swap[::-1], strict=True)))
    assert sorted(word.text for word in words_of(document, tmp_path)) == sorted(" ".join(lines).split())


def test_digits_that_look_like_themselves_cost_no_ocr(tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "_is_miscoded", None)
    document, page = blank()
    for n, font in enumerate(("tiro", "tibo", "hebo", "cour")):
        write(page, 100 + 30 * n, ("Paid 12,345.60 of 789", font), size=7 + 2 * n)
    assert {word.source for word in words_of(document, tmp_path)} == {"text_layer"}


def test_fonts_whose_letters_look_like_themselves_cost_no_ocr(tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "_agrees_with_ocr", None)
    document, page = blank()
    for n, font in enumerate(("tiro", "tibo", "hebo", "cour")):
        write(page, 100 + 30 * n, ("Payment is due within thirty days", font), size=8 + n)
    assert {word.source for word in words_of(document, tmp_path)} == {"text_layer"}


@pytest.mark.parametrize("codes", [string.ascii_letters[7:] + "abcdefg", "".join(map(chr, range(0x2200, 0x2234)))])
def test_right_digits_do_not_vouch_for_a_font_whose_letters_are_garbled(tmp_path, codes):
    document, page = blank()
    write(page, 100, ("Hedge 1234567890 Lawns 1234567890 Gravel", "tiro"))
    recode(document, "tiro", dict(zip(string.ascii_letters, codes, strict=True)))
    assert rasterise(identify(save(document, tmp_path / "page.pdf")), 1).plain_fonts == {"Helvetica"}


def test_no_letter_or_digit_that_stands_alone_is_taken_for_a_sign(tmp_path):
    document, page = blank()
    characters, faces = string.ascii_letters + string.digits + ",.", ("hebo", "heit", "tiro", "tibi", "cour")
    shape = page.new_shape()
    for row, font in enumerate(faces):
        for n, character in enumerate(characters):
            shape.insert_text((50 + 16 * (n % 32), 100 + 40 * row + 20 * (n // 32)), character, fontname=font)
    shape.commit()
    words = rasterise(identify(save(document, tmp_path / "page.pdf")), 1).words
    assert "".join(word.text for word in words).endswith(characters * len(faces))
