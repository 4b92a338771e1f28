"""What speaks for and against a candidate. Each sign is from 0 to 1, and `weights.json` says what it is worth."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

from layout.structure.tables.candidate import Candidate
from layout.structure.tables.features.cells import of_cells
from layout.structure.tables.features.columns import of_columns
from layout.structure.tables.features.header import of_header
from layout.structure.tables.features.rows import of_rows, sums
from layout.structure.tables.features.surroundings import of_surroundings
from layout.structure.tables.misplaced import misplaced

# The weights of these are positive and negative, whatever the fit would prefer. The ranking relies on it.
FOR = (
    "rows", "figures", "aligned", "filled", "headed", "head_set_off", "framed", "ruled_cells", "agreement",
    "in_table_zone", "sums",
)  # fmt: skip
AGAINST = (
    "tiny", "fused", "fused_figures", "stacked", "cut", "upright_in_cell", "prose",
    "mixed_kinds", "overlapping", "gutter_in_column", "sparse_columns", "list",
    "orphans", "split_rows", "loose_joins", "uneven_baselines", "header_in_body", "odd_size", "wide_text", "gap",
    "bare_top", "head_fused", "head_values", "head_loose", "headless", "long_header",
    "goes_on_above", "goes_on_below", "goes_on_aside", "intruders", "past_rules", "unlabelled", "in_picture",
    "part_of_grid",
)  # fmt: skip

# Faults that cancel the credit for being ruled: the rules do not part all of the cells.
VOID_RULES = ("fused_figures", "stacked", "head_fused", "gutter_in_column")
# Those that cancel the agreement of other sources, which may well have made the same mistake.
VOID_AGREEMENT = (*VOID_RULES, "fused", "orphans", "header_in_body", "overlapping")
# Those that cancel the trust in a vision model.
VOID_MODEL = ("fused_figures", "stacked", "orphans", "header_in_body")
# Each sign that faults cancel, with those faults, and how steeply they do.
_VOIDED = (
    ("ruled_cells", itemgetter(*VOID_RULES), 3),
    ("agreement", itemgetter(*VOID_AGREEMENT), 2),
    ("model", itemgetter(*VOID_MODEL), 1),
)
SAME_GRID = 0.995  # agreement
AT_BEST: dict[str, float] = dict.fromkeys(FOR, 1) | dict.fromkeys(AGAINST, 0)


def signs_of(table: Candidate, foreign: Sequence[Candidate]) -> Iterator[dict[str, float]]:
    """Every sign by its name, after each step of measuring, the cheapest first. One not yet measured is at its best.

    `foreign` are the candidates of the other sources.
    """
    others = [other for other in foreign if other.box.overlaps(table.box)]
    signs = AT_BEST | {
        "ruled_cells": bool(table.grid),
        "agreement": bool(others),
        "sums": bool(table.numeric_columns),
        "model": _is_vouched_for(table, others) and not misplaced(table),
    }
    signs |= of_columns(table) | of_header(table)
    for measure in (of_cells, of_rows, of_surroundings):
        signs |= measure(table)
        yield _less_voided(signs)
    if others:
        signs["agreement"] = max(map(table.agreement, others)) ** 4
        yield _less_voided(signs)
    if table.numeric_columns:
        signs["sums"] = sums(table)
        yield _less_voided(signs)


def _less_voided(signs: dict[str, float]) -> dict[str, float]:
    return signs | {
        name: signs[name] * (1 - max(faults(signs))) ** power for name, faults, power in _VOIDED if signs[name]
    }


def _is_vouched_for(table: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether a vision model wrote this grid. A ruled grid that is the same counts, as it only adds blank cells."""
    if table.is_vouched_for:
        return True
    return bool(table.grid) and any(other.is_vouched_for and table.agreement(other) > SAME_GRID for other in others)
