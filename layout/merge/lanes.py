"""Rows and columns from where the words stand."""

from bisect import bisect_left, bisect_right
from collections import Counter

from layout.matching.readings import Fragment
from layout.merge.cells import Cells
from layout.page.grids import Slot


def true_places(fragments: list[Fragment]) -> dict[Fragment, tuple[int, int]]:
    """The model's row and column for each cell, unless its ink stands in another of them."""
    places = {fragment: (fragment.entry.row, fragment.entry.col) for fragment in fragments}
    plain = [fragment for fragment in fragments if fragment.entry.row_span == fragment.entry.col_span == 1]
    rows: dict[int, list[Fragment]] = {}
    for fragment in plain:
        rows.setdefault(fragment.entry.row, []).append(fragment)
    lanes = dict(zip(plain, _lanes([(f.box.x0, f.box.x1) for f in plain]), strict=True))

    # The fullest rows say which column a lane is: they had no blank cell to shift across.
    fullest = max(map(len, rows.values()), default=0)
    votes = Counter(
        (lanes[f][0], f.entry.col) for f in plain if len(rows[f.entry.row]) == fullest and len(lanes[f]) == 1
    )
    columns = dict(pair for pair, _ in reversed(votes.most_common()))
    for fragment in plain:
        row, col = places[fragment]
        if len(lanes[fragment]) == 1:
            col = columns.get(lanes[fragment][0], col)
        others = [other for other in rows[row] if other is not fragment]
        if fragment is not rows[row][0] and all(other.box.y_overlap(fragment.box) < 0 for other in others):
            row = next((n for n, cells in rows.items() if cells[0].box.level_with(fragment.box)), row)
        places[fragment] = row, col
    return places


def ink_grid(fragments: list[Fragment]) -> Cells:
    rows = _lanes([(f.box.y0 + min(3, f.box.height / 3), f.box.y1 - min(3, f.box.height / 3)) for f in fragments])
    columns = _lanes([(fragment.box.x0, fragment.box.x1) for fragment in fragments])
    slots = [Slot(row[0], col[0], len(row), len(col)) for row, col in zip(rows, columns, strict=True)]
    cells: Cells = {}
    owners: dict[tuple[int, int], Slot] = {}
    for slot, fragment in sorted(zip(slots, fragments, strict=True), key=lambda pair: len(pair[0].places)):
        if any(place in owners for place in slot.places):
            slot = owners.get((slot.row, slot.col), Slot(slot.row, slot.col))
        owners.update(dict.fromkeys(slot.places, slot))
        cells.setdefault(slot, []).append(fragment)
    return cells


def _lanes(intervals: list[tuple[float, float]]) -> list[list[int]]:
    """For each interval, the lanes that it lies in. Narrow ones found the lanes, so a wide one spans them."""
    starts: list[float] = []  # of the lanes, in order
    ends: list[float] = []

    def crossed(start: float, end: float) -> range:
        return range(bisect_right(ends, start), bisect_left(starts, end))

    for start, end in sorted(intervals, key=lambda interval: interval[1] - interval[0]):
        hits = crossed(start, end)
        if not hits:
            starts.insert(hits.start, start)
            ends.insert(hits.start, end)
        elif len(hits) == 1:
            starts[hits[0]], ends[hits[0]] = min(start, starts[hits[0]]), max(end, ends[hits[0]])
    return [list(crossed(*interval)) for interval in intervals]
