"""Finds the regions where tables may be. A region is some lines. Lengths are in font sizes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from math import inf

from layout.boxes import Box, bounding_box, merge_intervals
from layout.page.lines import Line
from layout.page.rendered import Word
from layout.structure.tables.candidate import PageIndex
from layout.structure.tables.columns import Interval
from layout.structure.tables.panels import panels

MAX_ROW_GAP = 5.0  # from one line of a table to the next
MAX_TOTALS_GAP = 30.0  # to a line of totals under it
MAX_LONE_LINES = 4  # lines in a row that have one chunk: a section's title, or more of a description
MAX_HEADERS = 8  # rows of a run that look like a header
MAX_WRAP_PITCH, MAX_GROUP_PITCH = 1.7, 2.6  # to another line of a heading, and to a heading over several
MAX_FLUSH_PITCH = 1.45  # to a line above that starts in the first column, and is still a heading
MIN_ROW_PITCH = 0.85  # closer lines are in one row
MIN_BREAK, MIN_BREAK_RATIO = 1.9, 1.35  # a gap that may separate two tables, and its ratio to the usual pitch
MAX_HEADER_LINES = 3
MIN_HEADED_COLUMNS = 0.6  # the share in which a header has a chunk
TOLERANCE = 1.1  # a pitch or a font size up to this many times another is the same
AMOUNTS_COMPARED = 30  # those of a run that a line of totals may line up with

# In glyph heights.
MIN_RULE_LENGTH = 6
MAX_END_OFFSET = 1.2  # between the ends of two rules of one table, both sides together
MAX_DOUBLE_RULE_GAP = 0.6
MAX_BLANK_HEIGHT = 2 * MAX_ROW_GAP  # between two rules of one table


def regions(page: PageIndex, boxes: Sequence[Box]) -> list[Sequence[Line]]:
    """Returns the regions: in `boxes`, where a source saw a table; between rules; and where rows line up."""
    boxed = [page.lines_in(box) for box in (*boxes, *_between_rules(page))]
    in_panels = [page.lines_in(box) for box in panels(page.gutters)]
    found: list[Sequence[Line]] = [*boxed]
    parts: dict[Sequence[Line], list[Sequence[Line]]] = {}
    for lines in map(tuple, [*boxed, page.lines, *in_panels]):
        if lines not in parts:
            parts[lines] = [part for run in _runs(lines) for part in _extents(run, lines)]
        found += parts[lines]
    distinct = {_words_of(lines): lines for lines in found}
    return [lines for lines in distinct.values() if len(lines) > 1 and any(len(line.chunks) > 1 for line in lines)]


def _words_of(lines: Sequence[Line]) -> frozenset[Word]:
    return frozenset([word for line in lines for chunk in line.chunks for word in chunk.words])


def _between_rules(page: PageIndex) -> Iterator[Box]:
    """Yields the boxes in which rules of one length have rows between them."""
    double_gap = MAX_DOUBLE_RULE_GAP * page.glyph
    for stack in _rule_stacks(page):
        bands = [Box(a.x0, a.cy, a.x1, b.cy) for a, b in pairwise(stack) if b.cy - a.cy > double_gap]
        run: list[Box] = []
        for band in bands:
            lines = page.lines_in(band)
            is_blank = not lines and band.height < MAX_BLANK_HEIGHT * page.glyph
            is_title = len(lines) == 1 and not lines[0].is_prose
            if any(map(_is_row, lines)) or (run and (is_blank or is_title)):
                run.append(band)
            elif run:
                yield bounding_box(run)
                run = []
        if run:
            yield bounding_box(run)


def _rule_stacks(page: PageIndex) -> list[list[Box]]:
    """Groups the horizontal rules that have the same ends, each group from the top."""
    stacks: list[list[Box]] = []
    for rule in page.rules_in(page.rendered.box):
        if rule.width <= MIN_RULE_LENGTH * page.glyph:
            continue
        for stack in reversed(stacks):
            if abs(stack[-1].x0 - rule.x0) + abs(stack[-1].x1 - rule.x1) < MAX_END_OFFSET * page.glyph:
                stack.append(rule)
                break
        else:
            stacks.append([rule])
    return stacks


def _runs(lines: Sequence[Line]) -> Iterator[range]:
    """Yields runs of rows that keep to the same columns: one after another, and one from each possible header."""
    rows = [n for n, line in enumerate(lines) if _is_row(line)]
    headers = _header_lines(lines, rows)
    reached = 0
    for at, start in enumerate(rows):
        if start in headers or start >= reached:
            stops = _stops(lines, rows[at:])
            reached = max(reached, stops[0])
            yield from (range(start, stop) for stop in {*stops[:2], stops[-1]})


def _header_lines(lines: Sequence[Line], rows: Sequence[int]) -> set[int]:
    """Returns the rows that have no amounts and come just before one that has, unless they end a wrapped row."""
    found: set[int] = set()
    for at, row in enumerate(rows):
        if not lines[row].has_amounts:
            continue
        earlier = reversed(rows[max(0, at - MAX_HEADER_LINES) : at])
        if above := list(takewhile(lambda n: not lines[n].has_amounts, earlier)):
            is_wrapped = at > len(above) and len(lines[above[0]].chunks) < len(lines[row].chunks) - 1
            if not is_wrapped:
                found.update(above)
    return found


def _stops(lines: Sequence[Line], rows: Sequence[int]) -> list[int]:
    """Returns where the run that starts with the first of `rows` may stop: at each possible header, and at its end."""
    first = lines[rows[0]]
    columns = merge_intervals(chunk.box[::2] for chunk in first.chunks)
    headings = [] if first.has_amounts else [chunk.box for chunk in first.chunks[1:]]
    figures: list[Box] = []
    stops: list[int] = []
    for last, n in pairwise(rows):
        figures = figures[-AMOUNTS_COMPARED:] + [chunk.box for chunk in lines[last].chunks if chunk.is_amount]
        if len(stops) > MAX_HEADERS or not _continues(lines[last : n + 1], columns, [*headings, *figures]):
            return [*stops, last + 1]
        if lines[last].has_amounts and _may_be_header(lines[n], columns, figures):
            stops.append(last + 1)
        own = [chunk.box[::2] for chunk in lines[n].chunks]
        # Above the first amount the lower line sets the columns, since a heading may span those under it.
        columns = _merged(columns, own) if figures else _merged(own, columns)
    return [*stops, rows[-1] + 1]


def _merged(columns: Sequence[Interval], others: Sequence[Interval]) -> list[Interval]:
    """Merges into `columns` those of `others` that do not join two of them."""
    return merge_intervals([*columns, *[span for span in others if _crossed(span, columns) < 2]])


def _may_be_header(line: Line, columns: Sequence[Interval], figures: Sequence[Box]) -> bool:
    """Returns whether a line has no amounts, and has words in half the numeric columns or a chunk in most columns."""
    if line.has_amounts:
        return False
    numeric = merge_intervals(box[::2] for box in figures)
    over = sum(_crossed(chunk.box[::2], numeric) > 0 for chunk in line.chunks if any(map(str.isalpha, chunk.text)))
    return 2 * over >= len(numeric) or len(line.chunks) > max(2, MIN_HEADED_COLUMNS * len(columns))


def _is_row(line: Line) -> bool:
    return len(line.chunks) > 1 and not line.is_prose


def _crossed(span: Interval, columns: Sequence[Interval]) -> int:
    """Returns how many of the columns an interval overlaps."""
    left, right = span
    return len([x0 for x0, x1 in columns if x0 < right and left < x1])


def _continues(lines: Sequence[Line], columns: Sequence[Interval], figures: Sequence[Box]) -> bool:
    """Returns whether a run takes in its next row.

    `lines` are from the run's last row to that one, and `figures` are the run's latest amounts and its headings.
    """
    _, *lone_lines, line = lines
    gap = max(b.middle - a.middle for a, b in pairwise(lines)) / line.size
    amounts = [chunk.box for chunk in line.chunks if chunk.is_amount]
    if amounts and all(_lines_up(box, figures, line.size) for box in amounts):  # as a line of totals does
        return gap <= MAX_TOTALS_GAP and len(lone_lines) <= 2 * MAX_LONE_LINES
    if gap > MAX_ROW_GAP or len(lone_lines) > MAX_LONE_LINES:
        return False
    if any(lone.is_prose and _crossed(lone.box[::2], columns) > len(columns) / 2 for lone in lone_lines):
        return False
    spanning = sum(_crossed(chunk.box[::2], columns) > 1 for chunk in line.chunks if not chunk.is_amount)
    return 2 * spanning < len(line.chunks)


def _lines_up(box: Box, others: Sequence[Box], size: float) -> bool:
    """Returns whether a box is flush right or flush left with any of the others."""
    left, _, right, _ = box
    return any(abs(right - other.x1) < size / 2 or abs(left - other.x0) < size / 8 for other in reversed(others))


def _extents(run: range, lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """Yields a run with and without the close lines above and below it, and in pieces where it has a wide gap."""
    near = range(max(1, run.start - MAX_HEADER_LINES), min(len(lines), run.stop + MAX_LONE_LINES))
    pitches = {n: (lines[n].middle - lines[n - 1].middle) / lines[n].size for n in near}  # from the line above
    usual = min((pitches[n] for n in run[1:] if pitches[n] > MIN_ROW_PITCH), default=MAX_WRAP_PITCH)
    top = _top_of_headings(run.start, lines, pitches)
    end = run.stop
    while pitches.get(end, inf) < min(MAX_WRAP_PITCH, TOLERANCE * usual) and not _is_row(lines[end]):
        end += 1

    in_head, in_body = _breaks(run, lines, pitches, usual)
    cuts = sorted(sorted(in_body, key=lambda n: -pitches[n])[:2])  # the two widest
    for start in {top, run.start, *in_head[-1:]}:
        yield from (lines[start:stop] for stop in {run.stop, end, *cuts})
    yield from (lines[start:stop] for start, stop in pairwise([*cuts, run.stop]))


def _breaks(run: range, lines: Sequence[Line], pitches: dict[int, float], usual: float) -> tuple[list[int], list[int]]:
    """Returns the lines with a wide gap above them: those up to the first amounts, and those after."""
    first_amounts = next((n for n in run if lines[n].has_amounts), run.start)
    breaks = [n for n in run[1:] if pitches[n] > max(MIN_BREAK, MIN_BREAK_RATIO * usual)]
    return [n for n in breaks if n <= first_amounts], [n for n in breaks if n > first_amounts]


def _top_of_headings(start: int, lines: Sequence[Line], pitches: dict[int, float]) -> int:
    """Returns the first of the lines just above a run that may be its headings, or else the run's own `start`."""
    indent = lines[start].chunks[0].box.x1
    top = start
    while pitches.get(top, inf) < (MAX_GROUP_PITCH if top == start else MAX_WRAP_PITCH):
        above = lines[top - 1]
        is_set_apart = pitches[top] > MAX_FLUSH_PITCH or above.size > TOLERANCE * lines[top].size
        is_caption = above.box.x0 < indent and is_set_apart
        if _is_row(above) or above.is_prose or is_caption:
            break
        top -= 1
    return top
