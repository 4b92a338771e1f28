"""A candidate's features, each from 0 to 1. A change here needs `python -m benchmarks.fitting` run again."""

from collections.abc import Sequence

from layout.structure.tables.candidate import Candidate
from layout.structure.tables.features.cells import cell_features
from layout.structure.tables.features.columns import column_features
from layout.structure.tables.features.header import header_features
from layout.structure.tables.features.lookalikes import lookalike_features
from layout.structure.tables.features.roles import role_features
from layout.structure.tables.features.rows import arithmetic_feature, row_features
from layout.structure.tables.features.surroundings import surrounding_features
from layout.structure.tables.lanes import Lane

MEASURES = (column_features, header_features, cell_features, row_features, surrounding_features, lookalike_features)


def grid_features(table: Candidate, candidates: Sequence[Candidate], whole_page: Lane) -> dict[str, float]:
    """Returns the features of one of the `candidates` for a part of a page."""
    features = role_features(table, whole_page)
    for measure in MEASURES:
        features |= measure(table)
    others = [other for other in candidates if other.source != table.source and other.box.overlaps(table.box)]
    features["other_sources_agree"] = max(map(table.agreement, others), default=0) ** 4
    features["arithmetic_holds"] = arithmetic_feature(table) if table.numeric_columns else 0
    return features
