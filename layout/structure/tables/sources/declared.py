"""Gives the grids that a page's file declares. They are taken as they are, with no score and no rival."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from layout.page.grids import Grid, Slot
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.headings import with_likely_headers
from layout.structure.tables.lanes import Lanes
from layout.structure.tables.sources.ruled import words_by_cell


def from_declared(lanes: Lanes) -> Iterator[Candidate]:
    """Yields each declared table that has words. Where the file names no header, it gets the likeliest."""
    rendered = lanes.page.rendered
    words = [word for word in rendered.words if word.text and not word.overlay]
    for declared in rendered.frame.tables if rendered.frame.is_upright else ():
        xs, ys = ([edge / rendered.frame.scale for edge in edges] for edges in (declared.xs, declared.ys))
        texts = {Slot(row, col, rows, cols): text for row, col, rows, cols, text in declared.cells}
        taken = {place for slot in texts for place in slot.places}
        blanks = [Slot(*place) for place in product(range(len(ys) - 1), range(len(xs) - 1)) if place not in taken]
        grid = Grid(xs, ys, sorted([*texts, *blanks]))
        if cells := words_by_cell(grid, words):
            table = Candidate(lanes.page, declared.part, cells, grid, table_chance=1, score=1, stated_texts=texts)
            if declared.header_rows is None:
                yield next(with_likely_headers(table, lanes))
            else:
                yield replace(table, header_rows=declared.header_rows)
