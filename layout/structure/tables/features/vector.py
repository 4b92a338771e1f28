"""A candidate's feature vector. Each feature is from 0 to 1, and `weights.json` has its weight."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

from layout.structure.tables.candidate import Candidate
from layout.structure.tables.features.cells import cell_features
from layout.structure.tables.features.columns import column_features
from layout.structure.tables.features.header import header_features
from layout.structure.tables.features.rows import arithmetic_feature, row_features
from layout.structure.tables.features.surroundings import surrounding_features
from layout.structure.tables.misplaced import misplaced_figures

# The weights of these are positive and negative, whatever the fit would prefer. The ranking relies on it.
POSITIVE = (
    "row_count", "numeric_cells", "aligned_cells", "filled_cells", "columns_with_headings", "header_stands_out",
    "top_and_bottom_rules", "ruled_cells", "other_sources_agree", "in_table_zone", "arithmetic_holds",
)  # fmt: skip
NEGATIVE = (
    "few_cells", "gap_in_cell", "figures_side_by_side", "amounts_stacked", "phrase_split", "rule_through_cell", "prose",
    "text_among_numbers", "columns_overlap", "gutter_in_column", "sparse_columns", "bulleted_list",
    "wrapped_text_as_row", "split_rows", "rows_run_together", "uneven_baselines", "header_in_body", "larger_type",
    "prose_across_columns", "gap_between_rows", "lone_top_cell", "gap_in_heading", "values_in_header",
    "header_lines_far_apart", "no_header", "tall_header", "continues_above", "continues_below", "continues_beside",
    "words_left_out", "wider_than_rules", "labels_left_out", "in_picture", "part_of_ruled_grid",
)  # fmt: skip

# Faults that cancel the credit for being ruled: the rules do not separate all of the cells.
CANCEL_RULES = ("figures_side_by_side", "amounts_stacked", "gap_in_heading", "gutter_in_column")
# Those that cancel the agreement of other sources, which may well have made the same mistake.
CANCEL_AGREEMENT = (*CANCEL_RULES, "gap_in_cell", "wrapped_text_as_row", "header_in_body", "columns_overlap")
# Those that cancel the trust in a vision model.
CANCEL_TRUST = ("figures_side_by_side", "amounts_stacked", "wrapped_text_as_row", "header_in_body")
# Each feature that faults cancel, with those faults, and how steeply they do.
_CANCELLED = (
    ("ruled_cells", itemgetter(*CANCEL_RULES), 3),
    ("other_sources_agree", itemgetter(*CANCEL_AGREEMENT), 2),
    ("trusted_model", itemgetter(*CANCEL_TRUST), 1),
)
MIN_SAME_GRID_AGREEMENT = 0.995
BEST_VALUES: dict[str, float] = dict.fromkeys(POSITIVE, 1) | dict.fromkeys(NEGATIVE, 0)


def measure_features(table: Candidate, from_other_sources: Sequence[Candidate]) -> Iterator[dict[str, float]]:
    """Yields all the features after each step of measuring, cheapest first. One not yet measured is at its best."""
    others = [other for other in from_other_sources if other.box.overlaps(table.box)]
    features = BEST_VALUES | {
        "ruled_cells": bool(table.grid),
        "other_sources_agree": bool(others),
        "arithmetic_holds": bool(table.numeric_columns),
        "trusted_model": _is_trusted(table, others) and not misplaced_figures(table),
    }
    features |= column_features(table) | header_features(table)
    for measure in (cell_features, row_features, surrounding_features):
        features |= measure(table)
        yield _discounted(features)
    if others:
        features["other_sources_agree"] = max(map(table.agreement, others)) ** 4
        yield _discounted(features)
    if table.numeric_columns:
        features["arithmetic_holds"] = arithmetic_feature(table)
        yield _discounted(features)


def _discounted(features: dict[str, float]) -> dict[str, float]:
    """Returns the features, with those that faults cancel scaled down by the worst such fault."""
    return features | {
        name: features[name] * (1 - max(faults(features))) ** power
        for name, faults, power in _CANCELLED
        if features[name]
    }


def _is_trusted(table: Candidate, others: Sequence[Candidate]) -> bool:
    """Returns whether a vision model wrote this grid, or the same grid without the blank cells that rules add."""
    agreements = (table.agreement(other) for other in others if other.is_trusted and table.grid)
    return table.is_trusted or any(agreement > MIN_SAME_GRID_AGREEMENT for agreement in agreements)
