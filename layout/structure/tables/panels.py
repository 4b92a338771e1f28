"""Parts of a page that stand side by side, such as two tables, or a table beside prose."""

import math
from collections.abc import Iterator, Sequence

from layout.boxes import Box
from layout.page.lines import PROSE, Chunk, Line

NARROWEST = 1.0  # glyphs across a gutter
SHORTEST_RULE = 8  # glyphs
LEAST_LINES = 3
ENOUGH_LINES = 12  # more beside a gutter make it no likelier
MOST_GUTTERS = 6
UNRELATED = 0.35  # evidence, from 0 to 1

Gap = tuple[float, float]  # its left and right
Side = Sequence[Sequence[Chunk]]  # what each line has on one side of a gutter


def gutters_of(lines: Sequence[Line], rules: Sequence[Box], glyph: float) -> list[tuple[Box, float]]:
    """The likeliest strips of white between unrelated things, each with its evidence."""
    found = []
    for gutter, beside in _strips(lines, glyph):
        evidence = _unrelated(gutter, beside, rules, glyph)
        if evidence > UNRELATED:
            found.append((evidence * min(len(beside), ENOUGH_LINES), gutter, evidence))
    chosen: list[tuple[Box, float]] = []
    for _, gutter, evidence in sorted(found, key=lambda one: -one[0]):
        if not any(_are_one_gutter(other, gutter) for other, _ in chosen):
            chosen.append((gutter, evidence))
    return chosen[:MOST_GUTTERS]


def panels(gutters: Sequence[Box]) -> Iterator[Box]:
    """Each side of each gutter: to the page's edge, and to the next gutter."""
    for gutter in gutters:
        beside = [other.cx for other in gutters if other.y_overlap(gutter) > 0.6 * gutter.height]
        left = max([0, *(x for x in beside if x < gutter.x0)])
        right = min([math.inf, *(x for x in beside if x > gutter.x1)])
        for x0, x1 in {(0, gutter.cx), (gutter.cx, math.inf), (left, gutter.cx), (gutter.cx, right)}:
            yield gutter._replace(x0=x0, x1=x1)


def _are_one_gutter(a: Box, b: Box) -> bool:
    return a.overlaps(b) and a.y_overlap(b) > 0.8 * max(a.height, b.height)


def _strips(lines: Sequence[Line], glyph: float) -> Iterator[tuple[Box, Sequence[Line]]]:
    """Each tall strip of white with writing on both sides, and the lines beside it.

    Every gap in a line starts a strip. The lines under it narrow the strip, until one closes it.
    """
    page_width = max((line.box.x1 for line in lines), default=0) + 9 * glyph
    narrowest = NARROWEST * glyph
    strips: dict[Gap, int] = {}  # those still open, each with the line that it starts at
    for n, line in enumerate([*lines, None]):
        gaps = _gaps(line, page_width, narrowest) if line else []
        going_on = dict.fromkeys(gaps, n)
        for (x0, x1), start in strips.items():
            overlaps = [(max(left, x0), min(right, x1)) for left, right in gaps if left < x1 and x0 < right]
            parts = [(left, right) for left, right in overlaps if right - left > narrowest]
            for part in parts:
                going_on[part] = min(start, going_on.get(part, n))
            is_margin = x0 <= 0 or x1 >= page_width
            if not parts and not is_margin and n - start >= LEAST_LINES:
                yield Box(x0, lines[start].box.y0, x1, lines[n - 1].box.y1), lines[start:n]
        strips = _distinct(going_on, narrowest)


def _gaps(line: Line, page_width: float, narrowest: float) -> list[Gap]:
    """The white between its chunks, and at its ends."""
    lefts = [0, *(chunk.box.x1 for chunk in line.chunks)]
    rights = [*(chunk.box.x0 for chunk in line.chunks), page_width]
    return [(left, right) for left, right in zip(lefts, rights, strict=True) if right - left > narrowest]


def _distinct(strips: dict[Gap, int], slack: float) -> dict[Gap, int]:
    """The strips, without any that only widens an earlier one, unless it is far wider and starts well after it."""
    kept: dict[Gap, int] = {}
    for (x0, x1), start in sorted(strips.items(), key=lambda strip: strip[1]):
        for (left, right), earlier in kept.items():
            holds_it = x0 - slack < left and right < x1 + slack
            if holds_it and (right - left > 0.3 * (x1 - x0) or start - earlier < 2):
                break
        else:
            kept[x0, x1] = start
    return kept


def _unrelated(gutter: Box, lines: Sequence[Line], rules: Sequence[Box], glyph: float) -> float:
    """How much speaks for two things, and against two columns of one table."""
    left, right = _sides(gutter, lines)
    fewer, more = sorted(sum(map(bool, side)) for side in (left, right))  # lines with writing
    if fewer < 2 or not (_has_columns(left) or _has_columns(right)):
        return 0
    shared = [(a, b) for a, b in zip(left, right, strict=True) if a and b]
    not_level = 1 - len(shared) / fewer
    prose = max(_prose_share(left), _prose_share(right))
    restarts = sum(_starts_again(a, b) for a, b in shared) / max(1, len(shared))
    two_lists = 0.7 * restarts + 0.5 * (1 - len(shared) / more) if restarts else 0
    return max(not_level, prose, two_lists, _rules_ending(gutter, rules, glyph))


def _sides(gutter: Box, lines: Sequence[Line]) -> tuple[list[list[Chunk]], list[list[Chunk]]]:
    x = gutter.cx
    left = [[chunk for chunk in line.chunks if chunk.cx < x] for line in lines]
    right = [[chunk for chunk in line.chunks if chunk.cx >= x] for line in lines]
    return left, right


def _has_columns(side: Side) -> bool:
    return sum(len(chunks) > 1 for chunks in side) > 1


def _prose_share(side: Side) -> float:
    """The share of its lines that are one long chunk."""
    written = [chunks for chunks in side if chunks]
    return sum(len(chunks) == 1 and len(chunks[0].words) >= PROSE - 2 for chunks in written) / len(written)


def _starts_again(left: Sequence[Chunk], right: Sequence[Chunk]) -> bool:
    """Whether a row ends with an amount at the left, and another begins with a label at the right."""
    return len(left) > 1 and len(right) > 1 and left[-1].is_amount and not right[0].is_figure


def _rules_ending(gutter: Box, rules: Sequence[Box], glyph: float) -> float:
    """How much the rules that end at a gutter outweigh those that cross it."""
    x0, y0, x1, y1 = gutter
    level = [rule for rule in rules if y0 - glyph < rule.cy < y1 + glyph]
    crossing = sum(rule.x0 < x0 and rule.x1 > x1 for rule in level)
    long = (rule for rule in level if rule.width > SHORTEST_RULE * glyph)
    ending = sum(x0 - 2 * glyph < rule.x1 < x1 or x0 < rule.x0 < x1 + 2 * glyph for rule in long)
    return ending / (ending + 2 * crossing + 1)
