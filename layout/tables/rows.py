"""Which lines are one row. Each way to tell gives a grouping, and the score chooses among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from layout.boxes import Box
from layout.tables.candidate import Page
from layout.tables.columns import Columns
from layout.tables.lines import Chunk, Line

# In the size of the type, from the middle of one line to that of the next.
HALF_LINE = 0.85  # less: cells that are centred on their row
WIDEST_LEADING = 1.6
TIGHTER = 0.9  # than the pitch of the rows
RULED = 0.5  # of the table's width


@dataclass(eq=False)
class Placed:
    """A line, with the columns of its chunks."""

    line: Line
    cells: dict[range, Chunk]

    @property
    def figures(self) -> set[int]:
        return {columns[0] for columns, chunk in self.cells.items() if chunk.is_figure}

    @property
    def columns(self) -> set[int]:
        return {col for columns in self.cells for col in columns}


Row = list[Placed]


def groupings(lines: Sequence[Placed], columns: Columns, box: Box, page: Page) -> Iterator[list[Row]]:
    pairs = list(pairwise(lines))
    ruled = [page.ruled_share(box._replace(y0=a.line.middle, y1=b.line.middle)) > RULED for a, b in pairs]
    pitches = [(b.line.middle - a.line.middle) / min(a.line.size, b.line.size) for a, b in pairs]
    halves = [pitch < HALF_LINE and not rule for pitch, rule in zip(pitches, ruled, strict=True)]
    limit = _leading(pitches)
    tight = [pitch < limit and not rule for pitch, rule in zip(pitches, ruled, strict=True)]
    near = [pitch < (limit if any(tight) else WIDEST_LEADING) * 1.15 and not rule for pitch, rule in zip(pitches, ruled, strict=True)]
    if not any(tight):
        near = [pitch < WIDEST_LEADING * 1.1 and not rule for pitch, rule in zip(pitches, ruled, strict=True)]
    wraps = [is_near and _carries_on(a, b, columns) for (a, b), is_near in zip(pairs, near, strict=True)]
    leads = [is_near and not a.figures and len(a.cells) < len(b.cells) for (a, b), is_near in zip(pairs, near, strict=True)]
    hangs = [is_near and not b.figures for (a, b), is_near in zip(pairs, near, strict=True)]
    keyless = [is_near and 0 not in b.columns for (_, b), is_near in zip(pairs, near, strict=True)]
    ways = [_either(halves, *more) for more in ([], [wraps], [tight], [leads, wraps], [hangs], [keyless])]
    seen = set()
    for joins in [*ways, *[[not rule for rule in ruled]] * any(ruled)]:
        rows = _rows(lines, joins)
        if (shape := tuple(map(len, rows))) not in seen:
            seen.add(shape)
            yield rows


def _either(*ways: list[bool]) -> list[bool]:
    return list(map(any, zip(*ways, strict=True)))


def _leading(pitches: Sequence[float]) -> float:
    """The pitch under which two lines are of one cell, if the pitches fall in a tight set and a looser one."""
    steps = [(a, b) for a, b in pairwise(sorted(p for p in pitches if p >= HALF_LINE)) if a < WIDEST_LEADING]
    a, b = next(((a, b) for a, b in steps if a < TIGHTER * b), (0, 0))
    return (a + b) / 2


def _carries_on(upper: Placed, lower: Placed, columns: Columns) -> bool:
    """Whether a line has no key of its own, or only text that goes on from the line above."""
    if upper.figures & lower.figures:
        return False
    if 0 not in lower.columns and (not lower.figures or (0 in upper.columns and not upper.figures - {0})):
        return True
    texts = [(span, chunk) for span, chunk in lower.cells.items() if not chunk.is_figure]
    if upper.figures and lower.figures:
        return False
    return bool(texts) and all(_is_wrapped(upper, span, chunk, columns) for span, chunk in texts)


def _is_wrapped(upper: Placed, span: range, chunk: Chunk, columns: Columns) -> bool:
    above = next((other for own, other in upper.cells.items() if own[0] == span[0]), None)
    if not above or above.text.endswith(":") or chunk.text.endswith(":"):
        return False
    if chunk.text[0].islower() or chunk.text[0] == "(" or chunk.size < TIGHTER * above.size:
        return True
    is_full = above.box.x1 + chunk.words[0].box.width > columns.extent(span[0], span[0])[1]
    return is_full and len(above.words) > 2 and above.words[0].style.bold == chunk.words[0].style.bold


def _rows(lines: Sequence[Placed], joins: Sequence[bool]) -> list[Row]:
    """No row has two figures in one column."""
    rows, figures = [[lines[0]]], lines[0].figures
    for line, is_joined in zip(lines[1:], joins, strict=True):
        if is_joined and not (figures & line.figures and _are_values(rows[-1], line, figures & line.figures)):
            rows[-1].append(line)
            figures = figures | line.figures
        else:
            rows.append([line])
            figures = line.figures
    return rows


def _are_values(row: Row, line: Placed, shared: set[int]) -> bool:
    """As against the end of a wrapped text, such as a date or a reference, which happens to be a figure."""
    texts = {span[0] for one in row for span, chunk in one.cells.items() if not chunk.is_figure}
    return bool(shared - texts)
