"""The text layer of right-to-left, shaped and vertical scripts comes out in the order in which it is read."""

import re

import pymupdf
import pytest

from layout.page.direction import word_from_letters
from tests.support.answers import natively, prose_of
from tests.support.documents import save
from tests.support.glyphs import blank, lines_of, recode, tag_last, words_of, write


def noto(script):
    return pymupdf.Font(script=getattr(pymupdf.mupdf, f"UCDN_SCRIPT_{script}"))


def write_clusters(document, font, clusters):
    """Draws from the left. Each cluster is its glyphs, and the text that they stand for or else None."""
    x = 60
    for glyphs, text in clusters:
        writer = pymupdf.TextWriter(document[0].rect)
        x = writer.append((x, 100), glyphs, font, 14)[1].x
        writer.write_text(document[0])
        if text:
            tag_last(document, text)


def test_a_ligature_of_lam_and_alef_keeps_its_order(tmp_path):
    document, _ = blank()
    peace = [("\ufee1", None), ("\ufefc", "\u0644\u0627"), ("\ufeb4", None), ("\ufedf", None), ("\ufe8d", None)]
    write_clusters(document, noto("ARABIC"), [*peace, (" \ufefb", None)])
    assert lines_of(document, tmp_path) == ["لا السلام"]


def test_each_sign_of_an_indic_syllable_comes_out_once_and_after_its_consonant(tmp_path):
    document, _ = blank()
    clusters = [("िक", "कि"), ("रा", "रा"), ("या", "या"), (" ", None), ("कु", "कु"), ("ल", None)]
    write_clusters(document, noto("DEVANAGARI"), clusters)
    assert lines_of(document, tmp_path) == ["किराया कुल"]


def test_arabic_digits_keep_their_order_and_their_layer(tmp_path):
    document, _ = blank()
    amounts = ["٤٬٢٣٦٫٥٠", "۹۱۵٬۵۰۰", "٢٨٥٫٧٥", "۷۳٬۲۰۰"]  # noqa: RUF001
    write_clusters(document, noto("ARABIC"), [("  ".join(amounts), None)])
    assert {(word.text, word.source) for word in words_of(document, tmp_path)} == {(x, "text_layer") for x in amounts}


def test_a_direction_mark_is_no_part_of_a_figure(tmp_path):
    document, page = blank()
    write(page, 100, "Balance ", (" ", "tiro"), "-476.75")
    recode(document, "tiro", {" ": "\u200e"})
    assert lines_of(document, tmp_path) == ["Balance -476.75"]


@pytest.mark.parametrize(
    ("shown", "text"),
    [(".450", "450."), ("%5", "5%"), ("-3.50", "-3.50"), ("(12)", "(12)"), (")12(", "(12)"), ("(םש)", "(שם)")],
)
def test_the_signs_around_a_word_of_a_right_to_left_line_are_put_in_order(shown, text):
    assert word_from_letters(list(shown), is_line_backwards=True) == text


def write_letters(page, places):
    writer, font = pymupdf.TextWriter(page.rect), pymupdf.Font("cjk")
    for place, letter in places:
        writer.append(place, letter, font, 12)
    writer.write_text(page)


def test_vertical_columns_are_read_downwards_and_from_the_right(tmp_path):
    page = (document := pymupdf.open()).new_page()
    columns = ["今年も町内の広場で収穫祭", "を開きます。会費は三千五", "百円です。", "　雨の場合は中止します。"]
    places = [((500 - 22 * n, 100 + 12 * m), x) for n, column in enumerate(columns) for m, x in enumerate(column)]
    write_letters(page, [(place, letter) for place, letter in places if letter.strip()])
    document.subset_fonts()
    result = natively(save(document, tmp_path / "page.pdf"))
    assert (prose_of(result), result.tables) == (["".join(columns[:3]), columns[3].strip()], [])


def test_a_font_for_vertical_writing_is_read_to_the_ends_of_its_columns(tmp_path):
    page = (document := pymupdf.open()).new_page()
    page.insert_font("japan")
    document.xref_set_key(page.get_fonts()[0][0], "Encoding", "/UniJIS-UTF16-V")
    columns = ["会費は三千五", "百円です。"]
    drawn = (
        f"BT /japan 14 Tf {500 - 24 * n} 700 Td <{x.encode('utf-16-be').hex()}> Tj ET" for n, x in enumerate(columns)
    )
    page.draw_line((0, 0), (0, 0), width=0, color=(1, 1, 1))
    document.update_stream(page.get_contents()[0], " ".join(drawn).encode())
    assert sorted(lines_of(document, tmp_path)) == sorted(columns)


def test_cells_of_one_letter_that_are_drawn_down_a_table_stay_apart(tmp_path):
    document, page = blank()
    write_letters(page, [((60, 100 + 18 * n), letter) for n, letter in enumerate("甲乙丙丁")])
    document.subset_fonts()
    assert lines_of(document, tmp_path) == list("甲乙丙丁")


def test_figures_under_a_vertical_heading_stay_apart(tmp_path):
    document, page = blank()
    heading = [((60, 100 + 12 * n), letter) for n, letter in enumerate("本月数量")]
    write_letters(page, [*heading, ((60, 156), "12"), ((60, 176), "35")])
    document.subset_fonts()
    assert re.findall(r"\d+", " ".join(sorted(lines_of(document, tmp_path), reverse=True))) == ["12", "35"]
