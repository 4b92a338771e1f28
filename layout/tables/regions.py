"""Where tables may be: each region is some lines. Lengths are in the size of the type."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from layout.boxes import Box, hull, spans
from layout.tables.candidate import Page
from layout.tables.lines import Line
from layout.tables.panels import is_prose, panels

WIDEST_GAP = 5.0  # from one line of a table to the next
FAR = 30.0  # to a line of totals under it
MOST_ASIDES = 4  # lines in a row that have one chunk: a section's title, or more of a description
TIGHT = 1.7  # to a line of a heading above


def regions(page: Page, boxes: Sequence[Box]) -> list[list[Line]]:
    """`boxes` are where a source has seen a table."""
    found = [page.lines_in(box) for box in (*boxes, *_between_rules(page))]
    for lines in [*found, page.lines, *map(page.lines_in, panels([gutter for gutter, _ in page.gutters]))]:
        found += [part for run in _runs(lines) for part in _parts(run, lines)]
    distinct = {frozenset(word for line in lines for chunk in line.chunks for word in chunk.words): lines for lines in found}
    return [lines for lines in distinct.values() if len(lines) > 1 and any(len(line.chunks) > 1 for line in lines)]


def _between_rules(page: Page) -> Iterator[Box]:
    """Rules of one length, one under another, with rows between them."""
    stacks: list[list[Box]] = []
    for rule in page.rules_in(page.sheet.box):
        if rule.width > 6 * page.glyph:
            same = (s for s in reversed(stacks) if abs(s[-1].x0 - rule.x0) + abs(s[-1].x1 - rule.x1) < 1.2 * page.glyph)
            if stack := next(same, None):
                stack.append(rule)
            else:
                stacks.append([rule])
    for stack in stacks:
        run: list[Box] = []
        for band in [*(Box(a.x0, a.cy, a.x1, b.cy) for a, b in pairwise(stack) if b.cy - a.cy > 0.6 * page.glyph), None]:
            lines = page.lines_in(band) if band else []
            has_rows = any(len(line.chunks) > 1 and not is_prose(line) for line in lines)
            if band and (has_rows or (run and len(lines) == 1 and not is_prose(lines[0]))):
                run.append(band)
            elif run:
                yield hull(run)
                run = []


def _runs(lines: Sequence[Line]) -> Iterator[range]:
    """Lines that keep to the same columns, each run from a line with several chunks to another."""
    start = last = 0
    columns: list[tuple[float, float]] = []
    figures: list[Box] = []
    for n, line in enumerate(lines):
        if not _is_row(line):
            continue
        if columns and not _goes_on(lines[last : n + 1], columns, figures, last == start):
            yield range(start, last + 1)
            columns, figures = [], []
        start, last = start if columns else n, n
        narrow = [chunk.box for chunk in line.chunks if _crossed(chunk.box, columns) < 2]
        columns = spans([*(columns if figures or not line.has_figures else []), *((box.x0, box.x1) for box in narrow)]) if figures or not line.has_figures else spans([*((c.box.x0, c.box.x1) for c in line.chunks), *(s for s in columns if not any(c.box.x0 < s[1] and s[0] < c.box.x1 for c in line.chunks))])
        figures = [*figures[-30:], *(chunk.box for chunk in line.chunks if chunk.is_amount)] if line.has_figures else figures
    if columns:
        yield range(start, last + 1)


def _is_row(line: Line) -> bool:
    return len(line.chunks) > 1 and not is_prose(line)


def _crossed(box: Box, columns: Sequence[tuple[float, float]]) -> int:
    return sum(x0 < box.x1 and box.x0 < x1 for x0, x1 in columns)


def _goes_on(lines: Sequence[Line], columns: Sequence[tuple[float, float]], figures: Sequence[Box], is_second: bool) -> bool:
    """`lines` are from the run's last row to the next."""
    line, size = lines[-1], lines[-1].size
    amounts = [chunk.box for chunk in line.chunks if chunk.is_amount]
    is_total = bool(amounts) and all(any(abs(box.x1 - other.x1) < size / 2 for other in figures) for box in amounts)
    gap = max(b.middle - a.middle for a, b in pairwise(lines)) / size
    if gap > (FAR if is_total else WIDEST_GAP) or len(lines) - 2 > MOST_ASIDES * (1 + is_total):
        return False
    if not is_total and any(is_prose(between) for between in lines[1:-1]):
        return False
    over_figures = sum(any(chunk.box.x_overlap(box) > 0 for box in figures) for chunk in line.chunks if any(map(str.isalpha, chunk.text)))
    if not line.has_figures and over_figures and 2 * over_figures >= len(spans(box[::2] for box in figures)) and gap > 1.4:
        return False  # the next table's header
    crossed = [_crossed(chunk.box, columns) for chunk in line.chunks]
    return is_total or (2 * sum(n > 1 for n in crossed) < len(crossed) and (2 * sum(n > 0 for n in crossed) >= len(crossed) or is_second))


def _parts(run: range, lines: Sequence[Line]) -> Iterator[list[Line]]:
    """A run whole, and from each line that may be its header; with the close lines above and below, and without."""
    first = next((n for n in run if any(chunk.is_amount for chunk in lines[n].chunks)), run.start)
    pitches = {n: (lines[n].middle - lines[n - 1].middle) / lines[n].size for n in range(max(1, run.start - 3), min(len(lines), run.stop + 4))}
    starts = {run.start, *[n for n in range(run.start + 1, first + 1) if _is_row(lines[n]) and pitches[n] > 1.4][-3:]}
    top = run.start
    while top and pitches.get(top, FAR) < TIGHT and not _is_row(lines[top - 1]) and lines[top - 1].box.x0 > lines[run.start].chunks[0].box.x1:
        top -= 1
    end = run.stop
    usual = min((pitches[n] for n in run[1:] if pitches[n] > 0.85), default=TIGHT)
    while pitches.get(end, FAR) < min(TIGHT, 1.1 * usual) and not _is_row(lines[end]) and not is_prose(lines[end]):
        end += 1
    widest = sorted((n for n in run[2:] if n > first and pitches[n] > max(2.2, 1.5 * usual)), key=lambda n: -pitches[n])[:2]
    for start in sorted(starts | {top}):
        yield from (list(lines[start:stop]) for stop in {run.stop, end, *widest})
    yield from (list(lines[start:stop]) for start, stop in pairwise([*sorted(widest), run.stop]))
