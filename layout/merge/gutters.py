"""Columns that neither a rule nor the first reading parted, though a gutter runs down between their numbers."""

from itertools import pairwise

from layout.boxes import Box, lines
from layout.matching.readings import Fragment, Reading
from layout.merge.cells import Cells, is_number
from layout.page.grids import Slot

WIDE_GAP = 1.5  # glyphs: more than a space, even in typewriter type
MOST_ROWS = 0.7  # of a column's cells must be parted at the gutter
LEAST_ROWS = 4


def split_at_gutters(cells: Cells, glyph: float) -> tuple[Cells, list[float]]:
    """The cells, and where the new boundaries are."""
    cuts, col = list[float](), 0
    while col < max(slot.col + slot.col_span for slot in cells):
        column = [fragments for slot, fragments in cells.items() if (slot.col, slot.col_span) == (col, 1) and fragments]
        if (x := _gutter([[r for f in fragments for r in f.readings] for fragments in column], glyph)) is None:
            col += 1
        else:
            cells, cuts = _split(cells, col, x, glyph), [*cuts, x]
    return cells, cuts


def _gutter(column: list[list[Reading]], glyph: float) -> float | None:
    gaps = [gap for readings in column for gap in _gaps_before_numbers(readings, glyph)]
    stack = max(([other for other in gaps if other.x0 <= gap.x0 < other.x1] for gap in gaps), key=len, default=[])
    if len(stack) < max(LEAST_ROWS, MOST_ROWS * len(column)):
        return None
    return (max(gap.x0 for gap in stack) + min(gap.x1 for gap in stack)) / 2


def _gaps_before_numbers(readings: list[Reading], glyph: float) -> list[Box]:
    found = lines(readings, lambda reading: reading.box)
    ends_in_figures = len(found) == 1 and not found[0][-1].text.strip().isalpha()  # "3 -  5 years" is one label
    pairs = pairwise(found[0]) if ends_in_figures else ()
    return [
        Box(a.box.x1, 0, b.box.x0, 0)
        for a, b in pairs
        if is_number(b.text.strip()) and not b.text.startswith("(") and any(map(str.isalnum, a.text))
        if b.box.x0 - a.box.x1 > WIDE_GAP * glyph or ("," in a.text.strip(", ") and is_number(a.text.strip()))
    ]


def _split(cells: Cells, col: int, x: float, glyph: float) -> Cells:
    result: Cells = {}
    for slot, fragments in cells.items():
        if slot.col > col:
            result[slot._replace(col=slot.col + 1)] = fragments
        elif slot.col + slot.col_span <= col:
            result[slot] = fragments
        elif slot.col_span > 1 or _runs_across(fragments, x, glyph):
            result[slot._replace(col_span=slot.col_span + 1)] = fragments
        else:
            for side in (False, True):
                shares = ([r for r in f.readings if (r.box.cx > x) == side] for f in fragments)
                parts = [Fragment(f.entry, share) for f, share in zip(fragments, shares, strict=True) if share]
                result[Slot(slot.row, col + side, slot.row_span)] = parts
    return result


def _runs_across(fragments: list[Fragment], x: float, glyph: float) -> bool:
    """Whether words, such as a heading over both columns, are written through the gutter."""
    for line in lines((r for fragment in fragments for r in fragment.readings), lambda reading: reading.box):
        for a, b in pairwise(line):
            close = b.box.x0 - a.box.x1 <= WIDE_GAP * glyph
            if a.box.cx <= x < b.box.cx and close and not is_number(b.text.strip()):
                return True
    return False
