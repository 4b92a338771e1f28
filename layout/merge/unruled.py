"""Tables that the page does not rule in full: the model's grid if the ink agrees, or else the ink's."""

from collections import defaultdict
from collections.abc import Callable
from itertools import groupby, pairwise

from layout.boxes import Box, hull
from layout.dialects.answer import Entry
from layout.matching.readings import Fragment
from layout.merge.cells import Cells
from layout.merge.drafts import DraftTable, Part
from layout.merge.fitting import fitted_grid
from layout.merge.gutters import split_at_gutters
from layout.merge.headers import with_settled_head, without_notes
from layout.merge.joining import WIDEST_ROW
from layout.merge.lanes import ink_grid, true_places
from layout.merge.wrapped import unstacked, unwrapped
from layout.page.grids import Slot, blank_rows
from layout.page.sheet import Sheet

MISPLACED = 0.1  # of a table's cells away from their row or column: the model's grid is not kept


def unruled_table(parts: list[Part], sheet: Sheet) -> tuple[DraftTable, list[Fragment]]:
    """The table, and what turned out to be its caption and notes."""
    rules, glyph, head = sheet.rules.horizontal, sheet.glyph, 0
    cells, notes = _model_grid(parts) or ink_grid([part.fragment for part in parts]), list[Fragment]()
    cells, _ = split_at_gutters(cells, glyph)
    if all(part.passage.supplied for part in parts):  # a model knows a head from a note better than these rules do
        cells, notes = without_notes(cells)
        cells, head = with_settled_head(unstacked(cells), rules, glyph)
    cells = unwrapped(cells, rules, glyph)
    box = hull(fragment.box for fragments in cells.values() for fragment in fragments)
    blanks = _blank_bands(box, sheet)
    cells = _completed(_with_blank_rows(cells, blanks, glyph))
    return DraftTable(cells, fitted_grid(cells, hull([box, *blanks])), False, head), notes


def _model_grid(parts: list[Part]) -> Cells | None:
    """The grid of the answer that read most of the table, with what later answers added put into it."""
    main = max({part.passage: None for part in parts}, key=lambda p: sum(part.passage is p for part in parts))
    if main.forced or main.kind != "table" or not main.entries:
        return None
    own = [part.fragment for part in parts if part.passage is main]
    rows = _tracks(own, lambda entry: (entry.row, entry.row_span))
    columns = _tracks(own, lambda entry: (entry.col, entry.col_span))
    strays = sum(a.cy > b.cy for a, b in pairwise(rows.values())) + _misplaced(own)
    if strays > MISPLACED * len(own):
        return None
    last = max(fragment.entry.row for fragment in own)
    cells: Cells = {
        Slot(e.row, e.col, min(e.row_span, last + 1 - e.row), e.col_span): [] for e in main.entries if e.row <= last
    }
    owners = {place: slot for slot in cells for place in slot.places}
    places = {f: (f.entry.row, f.entry.col) for f in own} if main.supplied else true_places(own)
    for fragment, passage in parts:
        if passage is main:
            row, col = places[fragment]
        else:
            level = [n for n, box in rows.items() if box.level_with(fragment.box)]
            under = [n for n, box in columns.items() if box.x_overlap(fragment.box) > 0]
            if not level or not under:
                return None
            row, col = level[0], under[0]
        cells.setdefault(owners.get((row, col), Slot(row, col)), []).append(fragment)
    return cells


def _tracks(fragments: list[Fragment], place: Callable[[Entry], tuple[int, int]]) -> dict[int, Box]:
    """Where each of the model's rows, or columns, lies on the page."""
    found = defaultdict(list)
    for fragment in fragments:
        index, span = place(fragment.entry)
        if span == 1:
            found[index].append(fragment.box)
    return {index: hull(found[index]) for index in sorted(found)}


def _misplaced(fragments: list[Fragment]) -> int:
    """How many cells stand left of the one before them, or clear of it above or below."""
    count = 0
    for _, row in groupby(fragments, lambda fragment: fragment.entry.row):
        for a, b in pairwise(fragment for fragment in row if fragment.entry.row_span == 1):
            count += a.box.x0 > b.box.x0 or a.box.y_overlap(b.box) < -2 * min(a.box.height, b.box.height)
    return count


def _blank_bands(box: Box, sheet: Sheet) -> list[Box]:
    """Blank rows between the table's horizontal rules, and those that follow its last row at its own pitch."""
    rules = [rule for rule in sheet.rules.horizontal if rule.x_overlap(box) > 0.7 * box.width]
    writing = [word.box for word in sheet.words if not word.mark]
    bands = [band for band in blank_rows(rules, writing, sheet.glyph) if band.height < WIDEST_ROW * sheet.glyph]
    kept = [band for band in bands if box.y0 < band.cy < box.y1]
    inner = [
        rule.cy for rule in rules if box.y0 - WIDEST_ROW * sheet.glyph < rule.cy < box.y1 + WIDEST_ROW * sheet.glyph
    ]
    bottom = min((y for y in inner if y > box.y1 - 2), default=None)
    pitches = [b - a for a, b in pairwise(sorted(y for y in inner if bottom and y <= bottom))]
    for band in bands:
        if bottom and abs(band.y0 - bottom) < 2 and any(abs(band.height - p) < 0.15 * p for p in pitches):
            kept.append(band)
            bottom = band.y1
    return kept


def _with_blank_rows(cells: Cells, blanks: list[Box], glyph: float) -> Cells:
    """Renumber the rows. Blank ones come from the rules, or else from the model where there is room for them."""
    written: dict[int, list[Box]] = defaultdict(list)
    for slot, fragments in cells.items():
        written[slot.row] += [fragment.box for fragment in fragments]
    boxes = {row: hull(written[row]) for row in sorted(written) if written[row]}
    numbers = dict.fromkeys(list(boxes)[:1], 0)
    for above, row in pairwise(boxes):
        top, bottom = min(box.y1 for box in written[above]), boxes[row].y0
        room = max(0, int((bottom - top) / (1.6 * glyph)))
        between = sum(top < band.cy < bottom for band in blanks) if blanks else min(row - above - 1, room)
        numbers[row] = numbers[above] + 1 + between
    result: Cells = {}
    for slot, fragments in cells.items():
        if slot.row in numbers:
            end = max(numbers[row] for row in range(slot.row, slot.row + slot.row_span) if row in numbers)
            result[slot._replace(row=numbers[slot.row], row_span=end + 1 - numbers[slot.row])] = fragments
    last = max(boxes)
    trailing = sum(band.cy > boxes[last].y1 for band in blanks)
    return result | {Slot(numbers[last] + 1 + extra, 0): [] for extra in range(trailing)}


def _completed(cells: Cells) -> Cells:
    """A full rectangle with no cell over another, and without the empty columns that a loop leaves."""
    width = max(slot.col + 1 for slot, fragments in cells.items() if fragments)
    ends = [max(slot.col + slot.col_span for slot in row) for _, row in groupby(sorted(cells), lambda slot: slot.row)]
    width = max(width, sorted(ends)[(len(ends) - 1) // 2] if len(ends) > 1 else 0)
    height = max(slot.row + slot.row_span for slot in cells)
    free = {(row, col) for row in range(height) for col in range(width)}
    corners = {(slot.row, slot.col) for slot, fragments in cells.items() if fragments}
    result: Cells = {}
    for slot, fragments in sorted(cells.items(), key=lambda item: not item[1]):
        if (slot.row, slot.col) in free:
            slot = slot._replace(col_span=min(slot.col_span, width - slot.col))
            if not free.issuperset(slot.places) or not corners.isdisjoint(slot.places[1:]):
                slot = Slot(slot.row, slot.col)
            result[slot] = fragments
            free.difference_update(slot.places)
        elif fragments:
            next(found for other, found in result.items() if other[:2] == slot[:2]).extend(fragments)
    return result | {Slot(*place): [] for place in free}
