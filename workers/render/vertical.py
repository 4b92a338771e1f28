"""Makes a line of each column of Chinese, Japanese or Korean that is set vertically."""

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise
from statistics import median

from layout.boxes import Box, bounding_box
from workers.render.letters import LayerLine

MIN_LETTERS = 3  # of a column, unless most of the page's letters are in such columns
# Lengths are in a letter's width.
MAX_USUAL_GAP, MAX_GAP = 0.3, 2.2  # from one letter to the next: the rows of a table are usually further apart
MAX_WIDTH = 1.3  # of a figure that is set across the column
_CJK = re.compile("[\u3001-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe48\uff01-\uff60]")
# The sign that each vertical form stands for. Unicode gives the comma and the like as ASCII, so those are widened.
_FROM_VERTICAL_FORM = {
    form: sign + 0xFEE0 * (sign < 0x7F)
    for form in (*range(0xFE10, 0xFE1A), *range(0xFE30, 0xFE45), 0xFE47, 0xFE48)
    for sign in [int(unicodedata.decomposition(chr(form)).split()[-1], 16)]
}


def join_columns(lines: list[LayerLine]) -> list[LayerLine]:
    """Returns the lines with each column as one. Browsers draw a column letter by letter, each as a line of its own."""
    if not (total := _count_letters(lines)):
        return lines
    runs = [lines[:1]]
    for a, b in pairwise(lines):
        if _is_under(b, a):
            runs[-1].append(b)
        else:
            runs.append([b])
    columns = [run for run in runs if _may_be_in_column(run[0]) and _count_letters(run)]
    sure = [run for run in columns if _is_surely_column(run)]
    found = {id(run) for run in (columns if 2 * sum(map(_count_letters, sure)) > total else sure)}
    return [line for run in runs for line in ([_as_one_line(run)] if id(run) in found else run)]


def _count_letters(lines: list[LayerLine]) -> int:
    return len(_CJK.findall("".join([letter.text for line in lines for letter in line.letters])))


def _box(line: LayerLine) -> Box:
    return bounding_box(letter.box for letter in line.letters)


def _may_be_in_column(line: LayerLine) -> bool:
    """Returns whether a line is one upright letter, a short figure, or a run of letters that goes down the page."""
    return line.angle == 90 or (not line.angle and (box := _box(line)).width < MAX_WIDTH * box.height)


def _is_upright(line: LayerLine) -> bool:
    return not line.angle or line.letters[0].style.vertical


def _is_under(line: LayerLine, before: LayerLine) -> bool:
    """Returns whether a line goes on from the one before it, straight down."""
    if not (_may_be_in_column(line) and _may_be_in_column(before) and (_is_upright(line) or _is_upright(before))):
        return False
    a, b = _box(before), _box(line)
    width = max(a.width, b.width)
    are_figures = before.letters[-1].text.isdecimal() and line.letters[0].text.isdecimal()  # a gap makes them two
    reach = MAX_USUAL_GAP if are_figures else MAX_GAP
    return abs(a.cx - b.cx) < width / 2 and b.cy > a.cy and b.y0 - a.y1 < reach * width


def _is_surely_column(run: list[LayerLine]) -> bool:
    """Returns whether a run is in a font for vertical writing, or has several letters that are set close."""
    if any(line.letters[0].style.vertical for line in run):
        return True
    gaps = [(b.y0 - a.y1) / max(a.width, b.width) for a, b in pairwise(map(_box, run))]
    return _count_letters(list(filter(_is_upright, run))) >= MIN_LETTERS and median(gaps or [1]) < MAX_USUAL_GAP


def _as_one_line(run: list[LayerLine]) -> LayerLine:
    letters = [
        letter._replace(text=letter.text.translate(_FROM_VERTICAL_FORM), style=replace(letter.style, vertical=True))
        for line in run
        for letter in line.letters
    ]
    return LayerLine(letters, 90)
