"""Lines that only carry on another's text go back into its row, so that a statement has one transaction a row."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from layout.boxes import Box, lines
from layout.matching.readings import Fragment
from layout.merge.cells import Cells, box_of, filled_rows, folded, is_number, row_box, text_of

LINE_GAP = 1.3  # glyphs of paper between two lines of one cell, at most
ODD = 0.2
FIGURES = 0.6  # of a column's cells: it is one of numbers
_FIGURE = re.compile(r"[-−$€£]?[\d.,]+")


def unwrapped(cells: Cells, rules: Sequence[Box], glyph: float) -> Cells:
    numeric = _numeric_columns(cells)
    while fold := _next_fold(filled_rows(cells), numeric, rules, glyph):
        cells = folded(cells, *fold)
    return _hung_from_keys(cells) if numeric else cells


def unstacked(cells: Cells) -> Cells:
    """The reverse: a row in which each cell has one number over another is two rows, or more."""
    for number, row in reversed(filled_rows(cells).items()):
        found = {slot: lines((r for f in row[slot] for r in f.readings), lambda r: r.box) for slot in row}
        count = len(found[min(row)])
        figures = sum(
            all(len(line) == 1 and _FIGURE.fullmatch(line[0].text.strip()) for line in one) for one in found.values()
        )
        is_plain = all(s.row_span == 1 for s in cells if s.row <= number < s.row + s.row_span) if count > 1 else False
        if is_plain and figures >= max(2, len(row) - 1) and all(len(one) == count for one in found.values()):
            cells = {s._replace(row=s.row + (count - 1) * (s.row > number)): f for s, f in cells.items()}
            for slot, stack in found.items():
                cells |= {
                    slot._replace(row=number + n): [Fragment(row[slot][0].entry, line)] for n, line in enumerate(stack)
                }
    return cells


def _hung_from_keys(cells: Cells) -> Cells:
    """Where texts start on the line of their row's first cell, the odd line above that is the row before's."""
    early, hanging = {}, 0
    for row in filled_rows(cells).values():
        first, *others = row
        for slot in others if first.col == 0 else ():
            own, key = box_of(row[slot]), box_of(row[first])
            hanging += own.y1 > key.y1 + key.height / 2 and own.y0 > key.y0 - key.height / 2
            if own.y0 < key.y0 - key.height / 2 and cells.get(slot._replace(row=slot.row - 1)):
                early[slot] = key.y0
    cells = dict(cells)
    for slot, top in early.items() if ODD * hanging >= len(early) else ():
        upper, lower = (
            [
                Fragment(f.entry, share)
                for f in cells[slot]
                if (share := [r for r in f.readings if (r.box.cy < top) == side])
            ]
            for side in (True, False)
        )
        above = slot._replace(row=slot.row - 1)
        cells[above], cells[slot] = cells[above] + upper, lower
    return cells


def _numeric_columns(cells: Cells) -> set[int]:
    plain = [(slot.col, text_of(found)) for slot, found in cells.items() if found and slot.col_span == 1]
    numbers = Counter(col for col, text in plain if is_number(text))
    totals = Counter(col for col, _ in plain)
    return {col for col in numbers if col and numbers[col] >= FIGURES * (totals[col] - 1)}


def _next_fold(rows: dict[int, Cells], numeric: set[int], rules: Sequence[Box], glyph: float) -> tuple[int, int] | None:
    """A row, and its neighbour that it is part of."""
    for (above, upper), (below, lower) in pairwise(rows.items()):
        if below != above + 1 or not _is_next_line(upper, lower, rules, glyph):
            continue
        has_figures = [any(slot.col in numeric for slot in row) for row in (upper, lower)]
        wraps = [slot for slot in lower if slot.col not in numeric]
        under_text = all(any(slot.col == other.col for other in upper) for slot in wraps)
        is_keyed = min(upper).col == 0 < min(lower).col and bool(numeric)  # as by a date, which the next line lacks
        if is_keyed and under_text and not all(has_figures) and (not has_figures[1] or len(upper) > 1):
            return below, above
        if under_text and wraps and not all(has_figures) and all(_carries_on(text_of(lower[slot])) for slot in wraps):
            return below, above
    return None


def _is_next_line(upper: Cells, lower: Cells, rules: Sequence[Box], glyph: float) -> bool:
    top, bottom = row_box(upper), row_box(lower)
    if any(slot.row_span > 1 for slot in (*upper, *lower)) or bottom.y0 - top.y1 > LINE_GAP * glyph:
        return False
    first = box_of(next(iter(lower.values())))
    return not any(top.y1 - 2 <= rule.cy <= bottom.y0 + 2 and rule.x_overlap(first) > 0 for rule in rules)


def _carries_on(text: str) -> bool:
    return text[:1].islower() and len(text) > 3
