"""The signs in a candidate's cells: whether each holds one thing, and all of it."""

import math

from layout.page.lines import FIGURES
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.features.measures import faults


def of_cells(table: Candidate) -> dict[str, float]:
    body = table.body.values()
    return {
        "tiny": len(table.cells) ** -0.5,
        "figures": math.sqrt(sum([cell.sort in FIGURES for cell in body]) / len(body)),
        "fused": faults([cell.is_fused if table.grid else cell.has_gap for cell in body]),
        "fused_figures": _hidden_figures(table),
        "stacked": faults([cell.has_stacked_amounts for cell in body]),
        "cut": _cut(table),
        "upright_in_cell": _upright_in_cell(table),
        "prose": sum([cell.prose for cell in table.contents.values()]) / len(table.words),
    }


def _hidden_figures(table: Candidate) -> float:
    """Cells that have a quantity together with its description, or several figures on a line."""
    counts = () if table.grid else table.page.counts & table.words
    counted = {slot for word in counts if len(table.cells[slot := table.places[word]]) > 1}
    return faults([cell.has_figures_abreast or slot in counted for slot, cell in table.body.items()])


def _cut(table: Candidate) -> float:
    """How often the edge of a cell falls between two words of one chunk."""
    place = table.places.get
    cuts = sum([place(a) is not place(b) for chunk in table.page.chunks_in(table.box) for a, b in chunk.joints])
    return min(1, math.sqrt(cuts / len(table.cells)))


def _upright_in_cell(table: Candidate) -> float:
    """Cells that a vertical rule runs through."""
    if not table.page.rendered.rules.vertical:
        return 0
    return faults([table.page.is_cut_by_rule(cell.box) for cell in table.contents.values()])
