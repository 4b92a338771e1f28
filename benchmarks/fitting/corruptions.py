"""Spoils a good grid in ways that the sources seldom do, so that the networks know those faults when they meet them."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from layout.page.grids import Slot
from layout.structure.tables.candidate import Candidate, Cells
from layout.structure.tables.features.vector import grid_features
from layout.structure.tables.lanes import Lane

MIN_FIGURES = 3


def spoilt(table: Candidate, candidates: Sequence[Candidate], whole_page: Lane, draw: random.Random) -> list[Candidate]:
    """Returns a copy of a grid with one fault and with its features, or nothing if the grid has too few figures."""
    figures = [slot for slot, cell in table.body.items() if cell.type == "number" and slot.col]
    if len(figures) < MIN_FIGURES:
        return []
    fault = draw.choice([_columns_joined, _rows_joined, _row_in_header, _figure_shifted])
    worse = fault(replace(table, grid=None, source="whitespace"), draw.choice(figures))
    worse.features = grid_features(worse, candidates, whole_page)
    return [worse]


def _moved(table: Candidate, move: Callable[[Slot], Slot]) -> Candidate:
    cells = Cells()
    for slot, words in table.cells.items():
        cells.setdefault(move(slot), []).extend(words)
    return replace(table, cells=cells)


def _columns_joined(table: Candidate, figure: Slot) -> Candidate:
    return _moved(table, lambda slot: Slot(slot.row, slot.col - (slot.col >= figure.col)))


def _rows_joined(table: Candidate, figure: Slot) -> Candidate:
    return _moved(table, lambda slot: Slot(slot.row - (slot.row > figure.row), slot.col))


def _row_in_header(table: Candidate, _: Slot) -> Candidate:
    return replace(table, header_rows=table.header_rows + 1)


def _figure_shifted(table: Candidate, figure: Slot) -> Candidate:
    return _moved(table, lambda slot: slot._replace(col=slot.col - 1) if slot == figure else slot)
