"""The fitted networks of the table search. `python -m benchmarks.fitting` writes their weights here."""

from typing import NamedTuple

from layout.fitted import Network, load_network


class Models(NamedTuple):
    lines: Network  # the role of each line
    gaps: Network  # whether a gap between two words of a header separates two headings
    spans: Network  # which columns a heading is over
    grids: Network  # how good a candidate grid is
    confidence: Network  # whether a chosen grid has each figure in its place


def shipped_models() -> Models:
    return Models(*(load_network(__name__, name) for name in Models._fields))
