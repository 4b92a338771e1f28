"""What a digital page says by its drawing, and not by its text: fractions, ticks and the choice in a list box."""

import pymupdf
import pytest

from tests.support.glyphs import blank, lines_of, words_of, write

TICK, CROSS = [[(0, 5), (3.5, 9), (10, 0)]], [[(0, 0), (9, 9)], [(0, 9), (9, 0)]]
OTHERS = [
    [[(0, 0), (5, 9), (10, 0)]],  # a V
    [[(0, 5), (10, 5)], [(5, 0), (5, 10)]],  # a plus
    [[(0, 0), (6, 5), (0, 10)]],  # a chevron
    [[(0, 9), (9, 0)], [(3, 0), (9, 0), (9, 6)]],  # an arrow
    [[(0, 9), (5, 0), (10, 9), (0, 9)]],  # a triangle
]


def stack(page, x, y, top, bottom, size, overhang=0):
    width = pymupdf.get_text_length(bottom, fontsize=size)
    page.insert_text((x + (width - pymupdf.get_text_length(top, fontsize=size)) / 2, y - 5), top, fontsize=size)
    page.insert_text((x, y - 3 + size), bottom, fontsize=size)
    page.draw_line((x - overhang, y - 3.5), (x + width + overhang, y - 3.5), width=0.6)


@pytest.mark.parametrize("size", [7, 11])
def test_a_stacked_fraction_is_written_on_its_line(tmp_path, size):
    document, page = blank()
    write(page, 100, "Cut 12")
    stack(page, 94, 100, "5", "16", size)
    page.insert_text((97 + 1.1 * size, 100), "inches")
    words = sorted(words_of(document, tmp_path), key=lambda word: word.box.x0)
    assert [word.text for word in words] == ["Cut", "12", "5/16", "inches"]


def test_the_last_rows_of_a_sum_are_no_fraction(tmp_path):
    document, page = blank()
    write(page, 95, "Pears")
    stack(page, 200, 100, "25", "60", 11)
    write(page, 108, "Total")
    assert {"25", "60"} <= set(lines_of(document, tmp_path))


def draw_strokes(page, x, y, strokes, scale=1, **pen):
    for stroke in strokes:
        page.draw_polyline([(x + scale * dx, y + scale * dy) for dx, dy in stroke], closePath=False, **pen)


def test_drawn_ticks_and_crosses_are_read_bare_or_in_a_circle(tmp_path):
    document, page = blank()
    for y, strokes in ((100, TICK), (130, CROSS)):
        write(page, y + 9, "Cover")
        draw_strokes(page, 150, y, strokes, width=1)
        draw_strokes(page, 200, y, strokes, width=2.2, color=(0, 0.6, 0))
        for x, fill, colour in ((250, (0.8, 0, 0), (1, 1, 1)), (300, None, (0, 0, 0))):
            page.draw_circle((x + 3.3, y + 4), 7, fill=fill, color=fill or colour)
            draw_strokes(page, x, y + 1, strokes, 0.7, width=1.3, color=colour)
    assert sorted(lines_of(document, tmp_path)) == ["Cover"] * 2 + ["✓"] * 4 + ["✗"] * 4


def test_a_cross_in_a_small_cell_of_a_form_is_a_ticked_box(tmp_path):
    document, page = blank()
    for area in ((150, 96, 450, 130), (150, 96, 167, 113), (150, 113, 167, 130)):
        page.draw_rect(area, width=0.6)
    page.insert_text((172, 109), "Direct bill")
    draw_strokes(page, 154, 100, CROSS, width=1)
    assert sorted(filter(None, lines_of(document, tmp_path))) == ["Direct bill", "☒"]


def test_other_shapes_and_the_markers_of_a_chart_are_no_ticks(tmp_path):
    document, page = blank()
    write(page, 109, "Cover")
    for n, strokes in enumerate(OTHERS):
        draw_strokes(page, 150 + 40 * n, 100, strokes, width=1.3)
    for n in range(3):
        write(page, 209 + 30 * n, str(30 - 10 * n))
        draw_strokes(page, 150 + 40 * n, 200 + 30 * n, CROSS, width=1)
    assert not {"✓", "✗"} & {word.text for word in words_of(document, tmp_path)}


@pytest.mark.parametrize(("value", "text"), [("(b)", "25.00"), ("[(a) (c)]", "10.00; 50.00"), ("null", "☐")])
def test_a_list_box_gives_only_what_is_chosen(tmp_path, value, text):
    document, page = blank()
    widget, area = pymupdf.Widget(), pymupdf.Rect(60, 100, 200, 150)
    widget.field_type, widget.field_name, widget.rect = pymupdf.PDF_WIDGET_TYPE_LISTBOX, "gift", area
    widget.choice_values, widget.text_fontsize = [("a", "10.00"), ("b", "25.00"), ("c", "50.00")], 11
    document.xref_set_key(page.add_widget(widget).xref, "V", value)
    assert lines_of(document, tmp_path) == [text]
