"""Tables whose cells the page's rules give. Each word goes to the cell that its ink is in.

However many answers a table took, and however the model shifted its cells, it comes out once,
with its blank rows.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from layout.boxes import Box, lines
from layout.matching.readings import Fragment, Reading
from layout.merge.cells import Cells, filled_rows
from layout.merge.drafts import DraftTable, Part
from layout.merge.gutters import split_at_gutters
from layout.merge.headers import without_notes
from layout.page.grids import Grid, Slot
from layout.page.sheet import Leader, Sheet

CROWDED = 0.3  # of a table's cells sharing ruled cells: its rules do not mark every row or column
BLANK_ROWS = 3
LONGEST_LABEL = 4  # ruled rows
STACK = 3  # numbers, one over the other, in one ruled cell
_AMOUNT = re.compile(r"\W*\d[\d,.]*[.,]\d\d\W*")


def ruled_tables(grids: Sequence[Grid], parts: list[Part], sheet: Sheet) -> tuple[list[DraftTable], list[Part]]:
    """The grids that are tables, filled, and the parts that fell in none."""
    tables, everything = [], parts
    for grid in sorted(grids, key=lambda grid: grid.box.area):
        inside, outside = _distribute(grid, parts)
        if (
            _is_table(grid, inside)
            and not _is_too_coarse(grid, inside)
            and not _is_too_small(grid, inside, everything, grids)
        ):
            cells = {slot: [part.fragment for part in inside.get(slot, ())] for slot in grid.slots}
            table, notes = _table(grid, cells, sheet)
            tables.append(table)
            parts = outside + [part for found in inside.values() for part in found if part.fragment in notes]
    return tables, parts


def _table(grid: Grid, cells: Cells, sheet: Sheet) -> tuple[DraftTable, list[Fragment]]:
    cells, ys = _parted(grid, _unmerged(grid, cells, sheet.leaders)), grid.ys
    before = filled_rows(cells)
    cells, notes = without_notes(cells)
    gone = [row for row, found in before.items() if next(iter(found.values()))[0] in notes]
    ys = [y for line, y in enumerate(ys) if line not in {row + (2 * row >= len(ys) - 1) for row in gone}]
    cells, cuts = split_at_gutters(cells, sheet.glyph)
    return DraftTable(cells, Grid(sorted(grid.xs + cuts), ys, sorted(cells)), True), notes


def _place(grid: Grid, box: Box) -> tuple[int, int]:
    return bisect_right(grid.ys, box.cy) - 1, bisect_right(grid.xs, box.cx) - 1


def _distribute(grid: Grid, parts: list[Part]) -> tuple[dict[Slot, list[Part]], list[Part]]:
    """Sort the parts into the grid's cells, cutting any that a rule runs through."""
    owners = {place: slot for slot in grid.slots for place in slot.places}
    found: dict[Slot | None, list[Part]] = defaultdict(list)
    for fragment, passage in parts:
        shares: dict[Slot | None, list[Reading]] = defaultdict(list)
        for reading in fragment.readings:
            shares[owners.get(_place(grid, reading.box))].append(reading)
        for slot, readings in shares.items():
            found[slot].append(Part(Fragment(fragment.entry, readings), passage))
    return {slot: parts for slot, parts in found.items() if slot}, found[None]


def _is_table(grid: Grid, inside: dict[Slot, list[Part]]) -> bool:
    called_one = any(part.passage.kind == "table" for parts in inside.values() for part in parts)
    return called_one or (grid.is_regular and bool(inside))


def _is_too_coarse(grid: Grid, inside: dict[Slot, list[Part]]) -> bool:
    """Whether the model saw rows or columns that have no rule between them."""
    crowded = total = 0
    few_rows = len({slot.row for slot in inside}) <= 3 and not _has_blank_rows(grid, inside)
    stacked: Counter[int] = Counter()  # for each ruled row, its cells that hold a column of numbers
    for slot, parts in inside.items():
        cells = [part for part in parts if part.passage.kind == "table"]
        # A strip's grid is too wild, and an analyser takes each line of a cell for a row.
        seen = Counter(p.passage for p in cells if not p.passage.forced and (few_rows or not p.passage.supplied))
        total += len(cells)
        crowded += sum(count for count in seen.values() if count > 1)
        numbers = [part.fragment.box for part in cells if not any(map(str.isalpha, part.fragment.text))]
        if slot.col_span > 1 and not seen and len(numbers) > 1 and len(lines(numbers, lambda box: box)) == 1:
            crowded += len(numbers)  # side by side, under a head that has uprights
        stacked[slot.row] += slot.row_span == 1 and len(lines(numbers, lambda box: box)) >= STACK
    return crowded > CROWDED * total or max(stacked.values()) >= 2 or (stacked.total() > 0 and len(stacked) <= 3)


def _has_blank_rows(grid: Grid, inside: dict[Slot, list[Part]]) -> bool:
    return len(grid.ys) - 1 - len({row for slot in inside for row, _ in slot.places}) >= BLANK_ROWS


def _is_too_small(grid: Grid, inside: dict[Slot, list[Part]], parts: list[Part], grids: Sequence[Grid]) -> bool:
    """Whether a table that the model saw here has whole columns or rows beyond any rules.

    An analyser takes a whole form for one table, so its word does not count there.
    """
    has_blanks = _has_blank_rows(grid, inside)
    for passage in {part.passage for found in inside.values() for part in found}:
        is_form = has_blanks or sum(bool(passage.box and passage.box.holds(other.box)) for other in grids) > 1
        if passage.kind == "table" and not passage.forced and not (passage.supplied and is_form):
            cells = [part.fragment for part in parts if part.passage is passage]
            beyond = Counter(c.entry.row for c in cells if not any(grid.box.holds(c.box) for grid in grids))
            if max(beyond.values(), default=0) > 1 or 2 * len(beyond) > len({cell.entry.row for cell in cells}):
                return True
    return False


def _unmerged(grid: Grid, cells: dict[Slot, list[Fragment]], leaders: Sequence[Leader]) -> dict[Slot, list[Fragment]]:
    """A form rules its amounts and not their labels. Give each label the row in which it ends."""
    result = {}
    for slot, fragments in cells.items():
        fragments = [piece for fragment in fragments for piece in _pieces(grid, fragment, leaders)]
        rows = [_place(grid, fragment.readings[-1].box)[0] for fragment in fragments]
        led = any(grid.box_of(slot).holds(leader.box) for leader in leaders)
        if len(set(rows)) < (2 if led else 3):
            result[slot] = fragments
            continue
        for row in range(slot.row, slot.row + slot.row_span):
            result[slot._replace(row=row, row_span=1)] = [f for f, r in zip(fragments, rows, strict=True) if r == row]
    return result


def _parted(grid: Grid, cells: Cells) -> Cells:
    """Amounts side by side, each in a column of its own, are not one cell: a faint upright was missed there."""
    result: Cells = {}
    for slot, fragments in cells.items():
        amounts = [(f.entry, r) for f in fragments for r in f.readings] if slot.col_span > 1 else []
        columns = [_place(grid, reading.box)[1] for _, reading in amounts]
        if 1 < len(set(columns)) == len(amounts) and all(_AMOUNT.fullmatch(r.text.strip()) for _, r in amounts):
            result |= {Slot(slot.row, col, slot.row_span): [] for col in range(slot.col, slot.col + slot.col_span)}
            for col, (entry, reading) in zip(columns, amounts, strict=True):
                result[Slot(slot.row, col, slot.row_span)] = [Fragment(entry, [reading])]
        else:
            result[slot] = fragments
    return result


def _pieces(grid: Grid, fragment: Fragment, leaders: Sequence[Leader]) -> list[Fragment]:
    """An analyser's cell that runs down many rows, or past a leader, is no one label: each phrase finds its row."""
    rows = {_place(grid, reading.box)[0] for reading in fragment.readings}
    led = {_place(grid, leader.box)[0] for leader in leaders if leader.box.x_overlap(fragment.box) > 0} & rows
    if fragment.readings[0].source == "model" or (max(rows) - min(rows) < LONGEST_LABEL and len(led) < 2):
        return [fragment]
    phrases = groupby(fragment.readings, lambda reading: reading.words[0].phrase)
    return [Fragment(fragment.entry, list(readings)) for _, readings in phrases]
