"""Where tables may be: each region is some lines. Lengths are in the size of the type."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from layout.boxes import Box, hull, spans
from layout.tables.candidate import Page
from layout.tables.lines import Line
from layout.tables.panels import is_prose, panels

WIDEST_GAP = 5.0  # from one line of a table to the next
FAR = 30.0  # to a line of totals under it
MOST_ASIDES = 4  # lines in a row that have one chunk: a section's title, or more of a description
MOST_HEADERS = 8  # rows of a run that look like one
TIGHT, LOOSE = 1.7, 2.6  # to another line of a heading, and to a heading over several


def regions(page: Page, boxes: Sequence[Box]) -> list[Sequence[Line]]:
    """`boxes` are where a source has seen a table."""
    found: list[Sequence[Line]] = [page.lines_in(box) for box in (*boxes, *_between_rules(page))]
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
            is_blank = band and not lines and band.height < 2 * WIDEST_GAP * page.glyph
            if band and (has_rows or (run and (is_blank or (len(lines) == 1 and not is_prose(lines[0]))))):
                run.append(band)
            elif run:
                yield hull(run)
                run = []


def _runs(lines: Sequence[Line]) -> Iterator[range]:
    """Rows that keep to the same columns: one run after another, and also one from each line that may be a header."""
    rows = [n for n, line in enumerate(lines) if _is_row(line)]
    starts = set(rows[:1])
    for at in range(1, len(rows)):
        if _has_amounts(lines[rows[at]]) and not _has_amounts(lines[rows[at - 1]]):
            before = list(takewhile(lambda n: not _has_amounts(lines[n]), reversed(rows[max(0, at - 3) : at])))
            is_wrapped = at > len(before) and len(lines[before[0]].chunks) < len(lines[rows[at]].chunks) - 1
            starts.update(before if not is_wrapped else ())
    reached = 0
    for at, start in enumerate(rows):
        if start in starts or start >= reached:
            stops = _stops(lines, rows[at:])
            reached = max(reached, stops[0])
            yield from (range(start, stop) for stop in {*stops[:2], stops[-1]})


def _stops(lines: Sequence[Line], rows: Sequence[int]) -> list[int]:
    """Where the run that starts with the first of `rows` may stop: at what may be another header, and at its end."""
    columns, figures, stops = spans(chunk.box[::2] for chunk in lines[rows[0]].chunks), list[Box](), []
    headings = [chunk.box for chunk in lines[rows[0]].chunks[1:] if not _has_amounts(lines[rows[0]])]
    for last, n in pairwise(rows):
        figures = [*figures[-30:], *(chunk.box for chunk in lines[last].chunks if chunk.is_amount)]
        if not _goes_on(lines[last : n + 1], columns, [*figures, *headings]) or len(stops) > MOST_HEADERS:
            return [*stops, last + 1]
        if _has_amounts(lines[last]) and _may_be_header(lines[n], columns, figures):
            stops.append(last + 1)
        own = [chunk.box[::2] for chunk in lines[n].chunks]
        if figures:
            columns = spans([*columns, *(span for span in own if _crossed(span, columns) < 2)])
        else:  # a heading may span the columns under it
            columns = spans([*own, *(span for span in columns if _crossed(span, own) < 2)])
    return [*stops, rows[-1] + 1]


def _may_be_header(line: Line, columns: Sequence[tuple[float, float]], figures: Sequence[Box]) -> bool:
    numeric = spans(box[::2] for box in figures)
    over = sum(_crossed(chunk.box[::2], numeric) > 0 for chunk in line.chunks if any(map(str.isalpha, chunk.text)))
    return not _has_amounts(line) and (2 * over >= len(numeric) or len(line.chunks) > max(2, 0.6 * len(columns)))


def _is_row(line: Line) -> bool:
    return len(line.chunks) > 1 and not is_prose(line)


def _has_amounts(line: Line) -> bool:
    return any(chunk.is_amount for chunk in line.chunks)


def _crossed(span: Sequence[float], columns: Sequence[Sequence[float]]) -> int:
    return sum(x0 < span[1] and span[0] < x1 for x0, x1 in columns)


def _goes_on(lines: Sequence[Line], columns: Sequence[tuple[float, float]], figures: Sequence[Box]) -> bool:
    """`lines` are from the run's last row to the next, and `figures` are the run's latest amounts and its headings."""
    line, size = lines[-1], lines[-1].size
    amounts = [chunk.box for chunk in line.chunks if chunk.is_amount]
    is_total = bool(amounts) and all(
        any(abs(box.x1 - other.x1) < size / 2 or abs(box.x0 - other.x0) < size / 8 for other in figures) for box in amounts
    )
    gap = max(b.middle - a.middle for a, b in pairwise(lines)) / size
    if gap > (FAR if is_total else WIDEST_GAP) or len(lines) - 2 > MOST_ASIDES * (1 + is_total):
        return False
    if is_total:
        return True
    if any(is_prose(between) and _crossed(between.box[::2], columns) > len(columns) / 2 for between in lines[1:-1]):
        return False
    return 2 * sum(_crossed(chunk.box[::2], columns) > 1 for chunk in line.chunks) < len(line.chunks)


def _parts(run: range, lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """A run with the close lines above and below it, and without; and in pieces, where it has a wide gap."""
    near = range(max(1, run.start - 3), min(len(lines), run.stop + MOST_ASIDES))
    pitches = {n: (lines[n].middle - lines[n - 1].middle) / lines[n].size for n in near}
    top, end, indent = run.start, run.stop, lines[run.start].chunks[0].box.x1
    while pitches.get(top, FAR) < (TIGHT if top < run.start else LOOSE) and not _is_row(above := lines[top - 1]):
        if is_prose(above) or (above.box.x0 < indent and (pitches[top] > 1.45 or above.size > 1.1 * lines[top].size)):
            break
        top -= 1
    usual = min((pitches[n] for n in run[1:] if pitches[n] > 0.85), default=TIGHT)
    while pitches.get(end, FAR) < min(TIGHT, 1.1 * usual) and not _is_row(lines[end]):
        end += 1
    first = next((n for n in run if _has_amounts(lines[n])), run.start)
    wide = [n for n in run[1:] if pitches[n] > max(1.9, 1.35 * usual)]
    cuts = sorted(sorted((n for n in wide if n > first), key=lambda n: -pitches[n])[:2])
    for start in {top, run.start, *[n for n in wide if n <= first][-1:]}:
        yield from (lines[start:stop] for stop in {run.stop, end, *cuts})
    yield from (lines[start:stop] for start, stop in pairwise([*cuts, run.stop]))
