"""What speaks for and against a candidate. Each sign is from 0 to 1, and `weights.json` says what it is worth."""

from collections.abc import Sequence

from layout.tables.candidate import Candidate, Page
from layout.tables.misplaced import misplaced
from layout.tables.signs_cells import of_cells
from layout.tables.signs_columns import of_columns
from layout.tables.signs_header import of_header
from layout.tables.signs_outside import of_surroundings
from layout.tables.signs_rows import of_rows

# The weights of these are positive and negative, whatever the fit would prefer.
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
SAME_GRID = 0.995  # agreement


def signs_of(table: Candidate, others: Sequence[Candidate], page: Page) -> dict[str, float]:
    """Every sign by its name. `others` are the candidates that overlap it."""
    signs: dict[str, float] = {}
    for measure in (of_cells, of_columns, of_rows, of_header, of_surroundings):
        signs |= measure(table, page)

    def free_of(faults: Sequence[str]) -> float:
        return 1 - max(signs[name] for name in faults)

    agreement = max((table.agreement(other) for other in others if other.source != table.source), default=0)
    signs["ruled_cells"] *= free_of(VOID_RULES) ** 3
    signs["agreement"] = free_of(VOID_AGREEMENT) ** 2 * agreement**4
    signs["model"] = free_of(VOID_MODEL) if _is_vouched_for(table, others) and not misplaced(table) else 0
    return signs


def _is_vouched_for(table: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether a vision model wrote this grid. A ruled grid that is the same counts, as it only adds blank cells."""
    if table.is_vouched_for:
        return True
    return bool(table.grid) and any(other.is_vouched_for and table.agreement(other) > SAME_GRID for other in others)
