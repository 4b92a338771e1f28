"""What speaks for and against a candidate. Each sign is from 0 to 1, and `weights.json` says what it is worth."""

from collections.abc import Sequence

from layout.tables.candidate import Candidate, Page
from layout.tables.signs_inside import has_a_stray, of_cells, of_columns, of_header, of_rows
from layout.tables.signs_outside import of_surroundings

# A weight has the sign that is given here, whatever the fit would prefer.
FOR = (
    "rows", "figures", "aligned", "filled", "headed", "head_set_off", "framed", "ruled_cells", "agreement",
    "in_table_zone", "sums",
)  # fmt: skip
AGAINST = (
    "tiny", "fused", "fused_figures", "stacked", "cut", "upright_in_cell", "prose", "mixed_kinds",
    "overlapping", "gutter_in_column", "sparse_columns", "list", "orphans", "split_rows", "loose_joins", "uneven_baselines",
    "header_in_body", "odd_size", "wide_text", "gap", "bare_top", "head_fused", "head_values", "head_loose",
    "headless", "long_header", "goes_on_above", "goes_on_below", "goes_on_aside", "intruders", "past_rules", "unlabelled",
    "in_picture", "part_of_grid",
)  # fmt: skip


# Faults that show in a candidate's own cells. Others may well have made the same, so they void its witnesses.
PLAIN = (
    "fused", "fused_figures", "stacked", "head_fused", "gutter_in_column", "orphans", "header_in_body", "overlapping",
)  # fmt: skip
MISPLACED = ("fused_figures", "stacked", "orphans")  # those that void a vision model's word too
SAME = 0.995  # agreement


def signs_of(table: Candidate, others: Sequence[Candidate], page: Page) -> dict[str, float]:
    signs: dict[str, float] = {}
    for more in (of_cells, of_columns, of_rows, of_header, of_surroundings):
        signs |= more(table, page)
    sound = (1 - max(signs[name] for name in PLAIN)) ** 2
    agreement = max((table.agreement(other) for other in others if other.source != table.source), default=0)
    signs["ruled_cells"] *= (1 - max(signs[name] for name in PLAIN[1:5])) ** 3
    # The rules add blank cells to a model's grid, so one that they bear out has its weight too.
    is_vouched_for = table.is_vouched_for or (
        bool(table.grid) and any(other.is_vouched_for and table.agreement(other) > SAME for other in others)
    )
    model = 1 - max(signs[name] for name in MISPLACED) if is_vouched_for and not has_a_stray(table) else 0
    return signs | {"agreement": sound * agreement**4, "model": model}
