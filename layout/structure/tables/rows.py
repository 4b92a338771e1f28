"""Groups a table's lines into rows, in each likely way. The score chooses among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from layout.boxes import Box
from layout.fitted import Array
from layout.page.lines import Line, TextChunk
from layout.structure.tables.page_index import PageIndex

WRAP_THRESHOLDS = (0, -2, 2)  # the log odds above which a line is tried as the rest of the row above
MIN_RULE_WIDTH = 0.5  # of the table's width


@dataclass(eq=False)
class PlacedLine:
    """A line, with the columns of its chunks."""

    line: Line
    cells: dict[range, TextChunk]


Row = list[PlacedLine]


def row_groupings(lines: Sequence[PlacedLine], wrapped: Array, box: Box, page: PageIndex) -> list[list[Row]]:
    """Returns distinct groupings: by each line's log odds of being `wrapped`, by what it lacks, and by the rules."""
    pairs = list(pairwise(lines))
    ways = [(wrapped[1:] > threshold).tolist() for threshold in WRAP_THRESHOLDS]
    ways.append([joins and not _writes_under_amount(a, b) for joins, (a, b) in zip(ways[0], pairs, strict=True)])
    may_wrap = list(zip(ways[1], lines[1:], strict=True))
    ways.append([joins and all(span.start for span in line.cells) for joins, line in may_wrap])
    ways.append([joins and not any(chunk.is_figure for chunk in line.line.chunks[1:]) for joins, line in may_wrap])
    unruled = [page.ruled_share(box, a.line.middle, b.line.middle) <= MIN_RULE_WIDTH for a, b in pairs]
    if not all(unruled):
        ways.append(unruled)
    return [_rows(lines, joins) for joins in dict.fromkeys(map(tuple, ways))]


def _writes_under_amount(upper: PlacedLine, lower: PlacedLine) -> bool:
    amounts = {span.start for span, chunk in upper.cells.items() if chunk.is_amount}
    return any(span.start in amounts for span in lower.cells)


def _rows(lines: Sequence[PlacedLine], joins: Sequence[bool]) -> list[Row]:
    starts = [n for n, is_joined in enumerate([False, *joins]) if not is_joined]
    return [list(lines[start:stop]) for start, stop in pairwise([*starts, len(lines)])]
