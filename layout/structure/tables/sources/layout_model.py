"""Proposes the grid that the layout model gives for a table that it found."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box, box_array, containing_boxes
from layout.page.zones import Zone
from layout.structure.tables.candidate import Candidate, Cells
from layout.structure.tables.page_index import PageIndex


def from_layout_model(zone: Zone, page: PageIndex) -> Iterator[Candidate]:
    """Yields a grid with each of the zone's words in the cell that contains it, or else in the nearest."""
    boxes = [box for _, box in zone.cells]
    corners = box_array(boxes)
    words = page.words_in(zone.box)
    cells: Cells = {}
    for word, holding in zip(words, containing_boxes(boxes, [word.box for word in words]), strict=True):
        slot, _ = zone.cells[holding[0] if holding else _nearest(corners, word.box)]
        cells.setdefault(slot, []).append(word)
    if cells:
        yield Candidate(page, "layout model", cells)


def _nearest(corners: NDArray[np.float64], box: Box) -> int:
    """Returns the index of the box in `corners` that is nearest to the centre of `box`, by Manhattan distance."""
    middle = np.array([box.cx, box.cy])
    gaps = np.maximum(corners[:, :2] - middle, middle - corners[:, 2:]).clip(0)
    return int(gaps.sum(axis=1).argmin())
