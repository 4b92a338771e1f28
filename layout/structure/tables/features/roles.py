"""The features that say how well a candidate agrees with the predicted roles of its lines."""

from collections import Counter
from math import sqrt

import numpy as np

from layout.fitted import Array, chance
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.lanes import Lane, Role

MAX_SURPRISE = 12.0  # in nats


def role_features(table: Candidate, whole_page: Lane) -> dict[str, float]:
    lane = table.lane or whole_page
    rows = line_rows(table, lane)
    lines, row = np.array(list(rows)), np.array(list(rows.values()))
    in_table, first, continues, header, wrapped, mixed = lane.log_odds[:, lines]
    is_header = row < table.header_rows
    in_body = ~is_header[:-1] & ~is_header[1:]
    is_joined = row[1:] <= row[:-1]
    wraps = np.where(is_joined, wrapped[1:], -wrapped[1:])
    after = lane.log_odds[Role.CONTINUES, lines[-1] + 1 : lines[-1] + 2]
    on_page = Counter(sorted(map(whole_page.line_of.__getitem__, table.words)))
    is_partial = np.array([count < whole_page.word_counts[line] for line, count in on_page.items()])
    page_table, page_mixed = chance(whole_page.log_odds[:, list(on_page)][[Role.TABLE, Role.MIXED]])
    return {
        "lines_in_table": float(chance(in_table).mean()),
        "lines_surely_in_table": float(in_table.clip(-8, 8).mean() / 16 + 0.5),
        "page_lines_in_table": float(page_table.mean()),
        "lines_cut": float((is_partial * page_table * (1 - page_mixed)).mean()),
        "lines_mixed": float(chance(mixed).mean()),
        "page_lines_mixed": float((~is_partial * page_mixed).mean()),
        "unlikely_line": _surprise(in_table.min(keepdims=True)),
        "unlikely_start": _surprise(first[:1] if lines[0] else first[:0]),
        "unlikely_top": _surprise(in_table[:1]),
        "unlikely_run": _surprise(continues[1:]),
        "unlikely_end": _surprise(-after),
        "unlikely_headings": _surprise(header[is_header]),
        "unlikely_body": _surprise(-header[~is_header]),
        "unlikely_wraps": _surprise(wraps[in_body & is_joined]),
        "unlikely_rows": _surprise(wraps[in_body & ~is_joined]),
        "share_of_unlikely_rows": float(chance(-wraps[in_body]).sum() / max(1, in_body.sum())) ** 0.5,
        "share_of_page_lines": whole_page.share_of_lines(table.words),
    }


def line_rows(table: Candidate, lane: Lane) -> dict[int, int]:
    """Returns the row that each of a table's lines is in, from the top. A cell of several rows counts last."""
    rows: dict[int, int] = {}
    for slot in sorted(table.cells, key=lambda slot: (slot.row_span > 1, slot.row)):
        for word in table.cells[slot]:
            if (line := lane.line_of.get(word)) is not None:
                rows.setdefault(line, slot.row)
    return dict(sorted(rows.items()))


def _surprise(log_odds: Array) -> float:
    """Returns how unlikely it is that all of some predictions hold, from 0 to 1."""
    return sqrt(min(1, float(np.logaddexp(0, -log_odds).sum()) / MAX_SURPRISE))
