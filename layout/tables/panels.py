"""Parts of a page that stand side by side, such as two tables, or a table beside prose."""

import math
from collections.abc import Iterator, Sequence

from layout.boxes import Box
from layout.tables.lines import PROSE, Line

NARROWEST = 1.0  # glyphs across a gutter
LEAST_LINES = 3
MOST_GUTTERS = 6
UNRELATED = 0.35  # evidence, from 0 to 1


def is_prose(line: Line) -> bool:
    long = [chunk for chunk in line.chunks if len(chunk.words) >= PROSE]
    return bool(long) and sum(len(chunk.words) >= PROSE - 3 for chunk in line.chunks) == len(line.chunks)


def gutters_of(lines: Sequence[Line], rules: Sequence[Box], glyph: float) -> list[tuple[Box, float]]:
    """The likeliest strips of white between unrelated things, each with its evidence."""
    found = [(gutter, _unrelated(gutter, beside, rules, glyph), len(beside)) for gutter, beside in _strips(lines, glyph)]
    chosen: list[tuple[Box, float]] = []
    for gutter, sure, _ in sorted(found, key=lambda one: -one[1] * min(one[2], 12)):
        is_known = any(o.overlaps(gutter) and o.y_overlap(gutter) > 0.8 * max(o.height, gutter.height) for o, _ in chosen)
        if sure > UNRELATED and not is_known:
            chosen.append((gutter, sure))
    return chosen[:MOST_GUTTERS]


def panels(gutters: Sequence[Box]) -> Iterator[Box]:
    """Each side of each gutter: to the page's edge, and to the next gutter."""
    for gutter in gutters:
        beside = [other.cx for other in gutters if other.y_overlap(gutter) > 0.6 * gutter.height]
        left, right = max([0, *(x for x in beside if x < gutter.x0)]), min([math.inf, *(x for x in beside if x > gutter.x1)])
        for x0, x1 in {(0, gutter.cx), (gutter.cx, math.inf), (left, gutter.cx), (gutter.cx, right)}:
            yield gutter._replace(x0=x0, x1=x1)


def _strips(lines: Sequence[Line], glyph: float) -> Iterator[tuple[Box, Sequence[Line]]]:
    """Each tall strip of white with writing on both sides, and the lines beside it."""
    width, least = max((line.box.x1 for line in lines), default=0) + 9 * glyph, NARROWEST * glyph
    open_: dict[tuple[float, float], int] = {}
    for n, line in enumerate([*lines, None]):
        edges = [0, *(x for chunk in line.chunks for x in (chunk.box.x0, chunk.box.x1)), width] if line else []
        gaps = [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if b - a > least]
        going = dict.fromkeys(gaps, n)
        for (x0, x1), start in open_.items():
            parts = [part for a, b in gaps if (part := (max(a, x0), min(b, x1)))[1] - part[0] > least]
            for part in parts:
                going[part] = min(start, going.get(part, n))
            if not parts and n - start >= LEAST_LINES and x0 > 0 and x1 < width:
                yield Box(x0, lines[start].box.y0, x1, lines[n - 1].box.y1), lines[start:n]
        open_ = {}
        for (x0, x1), start in sorted(going.items(), key=lambda item: item[1]):  # a wider one of later start adds little
            if not any(x0 - least < a and b < x1 + least and (b - a > 0.3 * (x1 - x0) or start - s < 2) for (a, b), s in open_.items()):
                open_[x0, x1] = start


def _unrelated(gutter: Box, lines: Sequence[Line], rules: Sequence[Box], glyph: float) -> float:
    """How much speaks for two things, and against two columns of one table."""
    left, right = ([[c for c in line.chunks if (c.box.cx < gutter.cx) == side] for line in lines] for side in (True, False))
    counts = [sum(map(bool, side)) for side in (left, right)]
    if min(counts) < 2 or not any(sum(len(chunks) > 1 for chunks in side) > 1 for side in (left, right)):
        return 0
    both = [(a, b) for a, b in zip(left, right, strict=True) if a and b]
    unshared = 1 - len(both) / min(counts)
    longer = 1 - len(both) / max(counts)
    prose = max(sum(len(c[0].words) >= PROSE - 2 and len(c) == 1 for c in side if c) / n for side, n in zip((left, right), counts, strict=True))
    restarts = sum(a[-1].is_amount and len(a) > 1 and not b[0].is_figure and len(b) > 1 for a, b in both) / max(1, len(both))
    rules = [rule for rule in rules if gutter.y0 - glyph < rule.cy < gutter.y1 + glyph]
    crossing = sum(rule.x0 < gutter.x0 and rule.x1 > gutter.x1 for rule in rules)
    ending = sum(rule.width > 8 * glyph and (gutter.x0 - 2 * glyph < rule.x1 < gutter.x1 or gutter.x0 < rule.x0 < gutter.x1 + 2 * glyph) for rule in rules)
    return max(unshared, prose, 0.7 * restarts + 0.5 * longer * bool(restarts), ending / (ending + 2 * crossing + 1))
