"""Finds the parts of a page that stand side by side, such as two tables, or a table beside prose."""

import math
from collections.abc import Iterator, Sequence

from layout.boxes import Box
from layout.page.lines import MIN_PROSE_WORDS, Line, TextChunk

MIN_GUTTER_WIDTH = 1.0  # glyph heights
MIN_RULE_LENGTH = 8  # glyph heights
MIN_LINES = 3
MAX_LINES_COUNTED = 12  # more beside a gutter make it no likelier
MAX_GUTTERS = 6
MIN_EVIDENCE = 0.35  # from 0 to 1
MIN_SHARED_HEIGHT, MIN_DUPLICATE_HEIGHT = 0.6, 0.8  # shared by gutters that are side by side, and by two that are one
MIN_WIDTH_RATIO = 0.3  # of a strip to a later one that only widens it

Gap = tuple[float, float]  # its left and right
Side = Sequence[Sequence[TextChunk]]  # what each line has on one side of a gutter


def find_gutters(lines: Sequence[Line], rules: Sequence[Box], glyph: float) -> list[Box]:
    """Returns the likeliest vertical strips of white between unrelated things."""
    found = []
    for gutter, beside in _strips(lines, glyph):
        evidence = _evidence(gutter, beside, rules, glyph)
        if evidence > MIN_EVIDENCE:
            found.append((evidence * min(len(beside), MAX_LINES_COUNTED), gutter))
    chosen: list[Box] = []
    for _, gutter in sorted(found, key=lambda ranked: -ranked[0]):
        if not any(_are_one_gutter(other, gutter) for other in chosen):
            chosen.append(gutter)
    return chosen[:MAX_GUTTERS]


def panels(gutters: Sequence[Box]) -> Iterator[Box]:
    """Yields the area on each side of each gutter: to the page's edge, and to the next gutter."""
    for gutter in gutters:
        beside = [other.cx for other in gutters if other.y_overlap(gutter) > MIN_SHARED_HEIGHT * gutter.height]
        left = max([0, *(x for x in beside if x < gutter.x0)])
        right = min([math.inf, *(x for x in beside if x > gutter.x1)])
        for x0, x1 in {(0, gutter.cx), (gutter.cx, math.inf), (left, gutter.cx), (gutter.cx, right)}:
            yield gutter._replace(x0=x0, x1=x1)


def _are_one_gutter(a: Box, b: Box) -> bool:
    return a.overlaps(b) and a.y_overlap(b) > MIN_DUPLICATE_HEIGHT * max(a.height, b.height)


def _strips(lines: Sequence[Line], glyph: float) -> Iterator[tuple[Box, Sequence[Line]]]:
    """Yields each tall strip of white with writing on both sides, and the lines beside it.

    Every gap in a line starts a strip. The lines under it narrow the strip, until one closes it.
    """
    page_width = max((line.box.x1 for line in lines), default=0) + 9 * glyph
    narrowest = MIN_GUTTER_WIDTH * glyph
    strips: dict[Gap, int] = {}  # those still open, each with the line that it starts at
    for n, line in enumerate([*lines, None]):
        gaps = _gaps(line, page_width, narrowest) if line else []
        continuing = dict.fromkeys(gaps, n)
        for (x0, x1), start in strips.items():
            overlaps = [(max(left, x0), min(right, x1)) for left, right in gaps if left < x1 and x0 < right]
            parts = [(left, right) for left, right in overlaps if right - left > narrowest]
            for part in parts:
                continuing[part] = min(start, continuing.get(part, n))
            is_margin = x0 <= 0 or x1 >= page_width
            if not parts and not is_margin and n - start >= MIN_LINES:
                yield Box(x0, lines[start].box.y0, x1, lines[n - 1].box.y1), lines[start:n]
        strips = _distinct(continuing, narrowest)


def _gaps(line: Line, page_width: float, narrowest: float) -> list[Gap]:
    """Returns the white spaces between a line's chunks, and at its ends."""
    lefts = [0, *(chunk.box.x1 for chunk in line.chunks)]
    rights = [*(chunk.box.x0 for chunk in line.chunks), page_width]
    return [(left, right) for left, right in zip(lefts, rights, strict=True) if right - left > narrowest]


def _distinct(strips: dict[Gap, int], slack: float) -> dict[Gap, int]:
    """Drops each strip that only widens an earlier one, unless it is far wider and starts well after it."""
    kept: dict[Gap, int] = {}
    for (x0, x1), start in sorted(strips.items(), key=lambda strip: strip[1]):
        for (left, right), earlier in kept.items():
            holds_it = x0 - slack < left and right < x1 + slack
            if holds_it and (right - left > MIN_WIDTH_RATIO * (x1 - x0) or start - earlier < 2):
                break
        else:
            kept[x0, x1] = start
    return kept


def _evidence(gutter: Box, lines: Sequence[Line], rules: Sequence[Box], glyph: float) -> float:
    """Returns the evidence, from 0 to 1, that a gutter separates two things and not two columns of one table."""
    x = gutter.cx
    left = [[chunk for chunk in line.chunks if chunk.cx < x] for line in lines]
    right = [[chunk for chunk in line.chunks if chunk.cx >= x] for line in lines]
    fewer, more = sorted(sum(map(bool, side)) for side in (left, right))  # lines with writing
    if fewer < 2 or not (_has_columns(left) or _has_columns(right)):
        return 0
    shared = [(a, b) for a, b in zip(left, right, strict=True) if a and b]
    not_level = 1 - len(shared) / fewer
    prose = max(_prose_share(left), _prose_share(right))
    restarts = sum(_starts_again(a, b) for a, b in shared) / max(1, len(shared))
    two_lists = 0.7 * restarts + 0.5 * (1 - len(shared) / more) if restarts else 0
    return max(not_level, prose, two_lists, _rules_ending(gutter, rules, glyph))


def _has_columns(side: Side) -> bool:
    return sum(len(chunks) > 1 for chunks in side) > 1


def _prose_share(side: Side) -> float:
    """Returns the share of a side's lines that are one long chunk."""
    written = [chunks for chunks in side if chunks]
    return sum(len(chunks) == 1 and len(chunks[0].words) >= MIN_PROSE_WORDS - 2 for chunks in written) / len(written)


def _starts_again(left: Sequence[TextChunk], right: Sequence[TextChunk]) -> bool:
    """Returns whether a row ends with an amount on the left, and another begins with a label on the right."""
    return len(left) > 1 and len(right) > 1 and left[-1].is_amount and not right[0].is_figure


def _rules_ending(gutter: Box, rules: Sequence[Box], glyph: float) -> float:
    """Scores how much the rules that end at a gutter outweigh those that cross it."""
    x0, y0, x1, y1 = gutter
    level = [rule for rule in rules if y0 - glyph < rule.cy < y1 + glyph]
    crossing = sum(rule.x0 < x0 and rule.x1 > x1 for rule in level)
    long = (rule for rule in level if rule.width > MIN_RULE_LENGTH * glyph)
    ending = sum(x0 - 2 * glyph < rule.x1 < x1 or x0 < rule.x0 < x1 + 2 * glyph for rule in long)
    return ending / (ending + 2 * crossing + 1)
