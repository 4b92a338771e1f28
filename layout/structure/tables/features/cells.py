"""The features of a candidate's cells: whether each holds one thing, and all of it."""

import math
from collections import Counter

from layout.page.lines import FIGURE_TYPES
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.cell_statistics import CellContent
from layout.structure.tables.features.measures import fault_score
from layout.structure.tables.glued_figures import starts_with_quantity


def cell_features(table: Candidate) -> dict[str, float]:
    body = table.body.values()
    crossable = table.contents.values() if table.page.rendered.rules.vertical else ()
    return {
        "few_cells": len(table.cells) ** -0.5,
        "numeric_cells": math.sqrt(sum([cell.type in FIGURE_TYPES for cell in body]) / len(body)),
        "gap_in_cell": fault_score([cell.has_unnumbered_gap if table.grid else cell.has_gap for cell in body]),
        "figures_side_by_side": fault_score([cell.has_figures_side_by_side for cell in body]),
        "quantity_with_text": _quantities_with_text(table) if table.money_count else 0,
        "figure_over_text": fault_score([cell.type == "text" and _starts_with_lone_amount(cell) for cell in body]),
        "amounts_stacked": fault_score([cell.has_stacked_amounts for cell in body]),
        "phrase_split": _phrases_split(table),
        "rule_through_cell": fault_score([table.page.is_cut_by_rule(cell.box) for cell in crossable]),
        "prose": sum([cell.prose_words for cell in table.contents.values()]) / len(table.words),
    }


def _quantities_with_text(table: Candidate) -> float:
    """Scores the share of a column's texts that start with a quantity. Half scores 1, since some rows are totals."""
    counts = Counter(slot.col for slot, cell in table.body.items() if starts_with_quantity(cell.words))
    return min(1, 2 * max(counts.values(), default=0) / (len(table.rows) + 1))


def _starts_with_lone_amount(cell: CellContent) -> bool:
    return len(cell.lines) > 1 and cell.lines[0].chunks[-1].is_amount


def _phrases_split(table: Candidate) -> float:
    """Scores how often the edge of a cell falls between two words of one chunk, other than after a quantity."""
    place, chunks = table.places.get, table.page.chunks_in(table.box)
    pairs = (chunk.word_pairs[bool(table.money_count) and starts_with_quantity(chunk.words) :] for chunk in chunks)
    cuts = sum([place(a) is not place(b) for own in pairs for a, b in own])
    return min(1, math.sqrt(cuts / len(table.cells)))
