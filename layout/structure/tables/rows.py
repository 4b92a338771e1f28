"""Groups lines into rows. Each heuristic gives a grouping, and the score chooses among them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from operator import or_

from layout.boxes import Box
from layout.page.lines import Line, TextChunk
from layout.structure.tables.candidate import PageIndex
from layout.structure.tables.columns import ColumnEdges

# In font sizes, from the middle of one line to that of the next.
MIN_LINE_PITCH = 0.85  # less: cells that are centred on their row
MAX_LEADING = 1.6  # within a cell
MAX_WRAP_RATIO = 0.9  # of the pitch within a cell to that of the rows
MIN_RULE_WIDTH = 0.5  # of the table's width


@dataclass(eq=False)
class PlacedLine:
    """A line, with the columns of its chunks."""

    line: Line
    cells: dict[range, TextChunk]
    columns: set[int] = field(init=False)
    figures: set[int] = field(init=False)  # the columns in which one starts

    def __post_init__(self) -> None:
        self.columns = set(chain.from_iterable(self.cells))
        self.figures = {columns[0] for columns, chunk in self.cells.items() if chunk.is_figure}


Row = list[PlacedLine]


def row_groupings(lines: Sequence[PlacedLine], columns: ColumnEdges, box: Box, page: PageIndex) -> Iterator[list[Row]]:
    """Yields each distinct way to group the lines into rows."""
    seen = set()
    for joins in dict.fromkeys(map(tuple, _ways_to_join(lines, columns, box, page))):
        rows = _rows(lines, joins)
        if (shape := tuple(map(len, rows))) not in seen:
            seen.add(shape)
            yield rows


def _ways_to_join(lines: Sequence[PlacedLine], columns: ColumnEdges, box: Box, page: PageIndex) -> Iterator[list[bool]]:
    """Yields, for each heuristic, whether each line is in one row with the next."""
    pairs = list(pairwise(lines))
    ruled = [page.ruled_share(box, a.line.middle, b.line.middle) > MIN_RULE_WIDTH for a, b in pairs]
    pitches = [(b.line.middle - a.line.middle) / min(a.line.size, b.line.size) for a, b in pairs]

    def closer_than(limit: float) -> list[bool]:
        return [pitch < limit and not is_ruled for pitch, is_ruled in zip(pitches, ruled, strict=True)]

    leading = _leading(pitches)
    centred = closer_than(MIN_LINE_PITCH)
    tight = closer_than(leading)
    near = closer_than(leading * 1.15 if any(tight) else MAX_LEADING * 1.1)

    def near_and(test: Callable[[PlacedLine, PlacedLine], bool]) -> list[bool]:
        return [is_near and test(*pair) for pair, is_near in zip(pairs, near, strict=True)]

    wraps = near_and(lambda upper, lower: _continues_row(upper, lower, columns))
    leads = near_and(lambda upper, lower: not upper.figures and len(upper.cells) < len(lower.cells))
    hangs = near_and(lambda _, lower: not lower.figures)
    keyless = near_and(lambda _, lower: 0 not in lower.columns)
    yield centred
    for more in (wraps, tight, map(or_, leads, wraps), hangs, keyless):
        yield list(map(or_, centred, more))
    if any(ruled):
        yield [not is_ruled for is_ruled in ruled]


def _leading(pitches: Sequence[float]) -> float:
    """Returns the pitch under which two lines are in one cell, or 0 unless the pitches are in two sets."""
    for a, b in pairwise(sorted(pitch for pitch in pitches if pitch >= MIN_LINE_PITCH)):
        if a < MAX_LEADING and a < MAX_WRAP_RATIO * b:
            return (a + b) / 2
    return 0


def _continues_row(upper: PlacedLine, lower: PlacedLine, columns: ColumnEdges) -> bool:
    """Returns whether `lower` has nothing in the first column, or only text that continues from `upper`."""
    if upper.figures & lower.figures:
        return False
    if 0 not in lower.columns and (not lower.figures or (0 in upper.columns and not upper.figures - {0})):
        return True
    if upper.figures and lower.figures:
        return False
    texts = [(span, chunk) for span, chunk in lower.cells.items() if not chunk.is_figure]
    return bool(texts) and all(_is_wrapped(upper, span, chunk, columns) for span, chunk in texts)


def _is_wrapped(upper: PlacedLine, span: range, chunk: TextChunk, columns: ColumnEdges) -> bool:
    """Returns whether a chunk is the rest of the text above it."""
    above = next((other for own, other in upper.cells.items() if own[0] == span[0]), None)
    if not above or above.text.endswith(":") or chunk.text.endswith(":"):
        return False
    if chunk.text[0].islower() or chunk.text[0] == "(" or chunk.size < MAX_WRAP_RATIO * above.size:
        return True
    is_full = above.box.x1 + chunk.words[0].box.width > columns.extent(span[0], span[0])[1]
    return is_full and len(above.words) > 2 and above.words[0].style.bold == chunk.words[0].style.bold


def _rows(lines: Sequence[PlacedLine], joins: Sequence[bool]) -> list[Row]:
    """Groups the lines into rows as `joins` says, unless a row would have two values in one column."""
    rows = [[lines[0]]]
    figures = lines[0].figures
    for line, is_joined in zip(lines[1:], joins, strict=True):
        if is_joined and _are_text_columns(rows[-1], figures & line.figures):
            rows[-1].append(line)
            figures = figures | line.figures
        else:
            rows.append([line])
            figures = line.figures
    return rows


def _are_text_columns(row: Row, columns: set[int]) -> bool:
    """Returns whether a row has text in all these columns, so that a figure there only ends it, as a date may."""
    texts = (span[0] for line in row for span, chunk in line.cells.items() if not chunk.is_figure)
    return not columns or columns.issubset(texts)
