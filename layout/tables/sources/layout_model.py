"""The grid that the layout model gives for a table that it found."""

from collections.abc import Iterator

import numpy as np

from layout.boxes import holders, sides
from layout.page.zones import Zone
from layout.tables.candidate import Candidate, Cells, Page


def from_layout_model(zone: Zone, page: Page) -> Iterator[Candidate]:
    slots, corners = [slot for slot, _ in zone.cells], sides(box for _, box in zone.cells)
    words, cells = page.words_in(zone.box), Cells()
    for word, over in zip(words, holders([box for _, box in zone.cells], [w.box for w in words]), strict=True):
        middle = np.array([word.box.cx, word.box.cy])
        at = over[0] if over else int(np.maximum(corners[:, :2] - middle, middle - corners[:, 2:]).clip(0).sum(1).argmin())
        cells.setdefault(slots[at], []).append(word)
    if cells:
        yield Candidate("layout model", cells)
