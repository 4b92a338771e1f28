"""Scores a page's candidates with the fitted network, and adds what a vision model's answer is worth."""

from collections.abc import Sequence

from layout.fitted import Network, chance
from layout.structure.tables.candidate import Candidate, Prediction
from layout.structure.tables.misplaced import misplaced_figures

MODEL_TRUST = 3.0  # in log odds, and a prior: the network is fitted with no vision model
# The features that lessen that trust.
FAULTS = ("figures_side_by_side", "amounts_stacked", "wrapped_text_as_row", "header_in_body", "values_in_header")
MIN_SAME_GRID_AGREEMENT = 0.995


def set_scores(tables: Sequence[Candidate], network: Network) -> None:
    """Sets each candidate's `prediction`, `table_chance` and `score`, from its features."""
    log_odds = network.log_odds_by_name([table.features for table in tables]).astype(float)
    trusted = [table for table in tables if table.is_trusted]
    for table, own in zip(tables, log_odds, strict=True):
        table.prediction = Prediction(*chance(own).tolist())
        if _is_trusted(table, trusted) and not misplaced_figures(table):
            own += MODEL_TRUST * (1 - max(table.features[name] for name in FAULTS))
        table.table_chance, table.score, _ = chance(own).tolist()


def _is_trusted(table: Candidate, trusted: Sequence[Candidate]) -> bool:
    """Returns whether a vision model wrote this grid, or the same grid without the blank cells that rules add."""
    agreements = (table.agreement(other) for other in trusted if table.grid)
    return table.is_trusted or any(agreement > MIN_SAME_GRID_AGREEMENT for agreement in agreements)
