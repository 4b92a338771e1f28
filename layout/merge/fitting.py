"""Lines between the rows and columns of a table that has none, so that every cell has a box."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from layout.boxes import Box
from layout.merge.cells import Cells, box_of
from layout.page.grids import Grid


def fitted_grid(cells: Cells, box: Box) -> Grid:
    across = [(slot.col, slot.col_span, box_of(found)[0::2] if found else ()) for slot, found in cells.items()]
    down = [(slot.row, slot.row_span, box_of(found)[1::2] if found else ()) for slot, found in cells.items()]
    return Grid(_lines(across, box.x0, box.x1), _lines(down, box.y0, box.y1), sorted(cells))


def _lines(cells: Sequence[tuple[int, int, tuple[float, ...]]], low: float, high: float) -> list[float]:
    """Half-way between neighbours. Blank rows or columns share the space that their neighbours leave."""
    count = max(index + span for index, span, _ in cells)
    starts, ends = defaultdict(list), defaultdict(list)
    for index, span, extent in cells:
        if extent and span == 1:
            starts[index].append(extent[0])
            ends[index + 1].append(extent[1])
    known = {0: low, count: high}
    for line in range(1, count):
        sides = [pick(found) for pick, found in ((max, ends[line]), (min, starts[line])) if found]
        if sides:
            known[line] = sum(sides) / len(sides)
    places = np.interp(range(count + 1), sorted(known), [known[line] for line in sorted(known)])
    return list(accumulate(map(float, places), max))
