"""The signs in a candidate's cells: whether each holds one thing, and all of it."""

import math
from itertools import pairwise

import numpy as np

from layout.boxes import sides
from layout.page.grids import Slot
from layout.tables.candidate import Candidate, Page
from layout.tables.lines import PROSE
from layout.tables.signs_measures import faults, is_fused


def of_cells(table: Candidate, page: Page) -> dict[str, float]:
    body = table.body
    return {
        "tiny": len(table.cells) ** -0.5,
        "figures": math.sqrt(sum(table.sorts[slot] in ("number", "date") for slot in body) / len(body)),
        "fused": faults(_has_fused_line(table, slot) for slot in body),
        "fused_figures": faults(_hides_a_figure(table, slot, page) for slot in body),
        "stacked": faults(_has_stacked_amounts(table, slot) for slot in body),
        "cut": _cut(table, page),
        "upright_in_cell": _upright_in_cell(table, page),
        "prose": _prose(table),
    }


def _has_fused_line(table: Candidate, slot: Slot) -> bool:
    return any(is_fused(line, may_be_numbered=bool(table.grid)) for line in table.lines[slot])


def _hides_a_figure(table: Candidate, slot: Slot, page: Page) -> bool:
    """Whether a cell has a quantity together with its description, or several figures on a line."""
    words = table.cells[slot]
    has_count = not table.grid and len(words) > 1 and not page.counts.isdisjoint(words)
    return has_count or any(sum(chunk.is_figure for chunk in line.chunks) > 1 for line in table.lines[slot])


def _has_stacked_amounts(table: Candidate, slot: Slot) -> bool:
    return sum(line.chunks[-1].is_amount for line in table.lines[slot]) > 1


def _cut(table: Candidate, page: Page) -> float:
    """How often the edge of a cell falls between two words of one chunk."""
    pairs = (pair for chunk in page.chunks_in(table.box) for pair in pairwise(chunk.words))
    cuts = sum(table.places.get(a) != table.places.get(b) and b.text[:1].isalpha() for a, b in pairs)
    return min(1, math.sqrt(cuts / len(table.cells)))


def _upright_in_cell(table: Candidate, page: Page) -> float:
    """Cells that a vertical rule runs through."""
    uprights = [rule for rule in page.rendered.rules.vertical if rule.overlaps(table.box)]
    if not uprights:
        return 0
    cores = sides(box.grown(-page.glyph, -box.height / 3) for box in table.boxes.values())[:, None]
    rules = sides(uprights)
    shared = np.minimum(cores[..., 2:], rules[:, 2:]) - np.maximum(cores[..., :2], rules[:, :2])
    return faults(map(bool, shared.min(axis=2).max(axis=1) > 0))


def _prose(table: Candidate) -> float:
    """The share of its words that are in long chunks."""
    lengths = (len(chunk.words) for lines in table.lines.values() for line in lines for chunk in line.chunks)
    return sum(length for length in lengths if length >= PROSE) / len(table.places)
