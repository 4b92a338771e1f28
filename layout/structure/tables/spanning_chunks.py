"""A chunk that runs across columns, cut where only a space parts two cells. Lengths are in the size of the type."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from layout.page.lines import Chunk
from layout.text.cell_types import kind_of

ALIGNED = 0.35  # between two edges, or two middles
WIDE_GAP = 0.45  # between two words of a chunk that may be in two cells
WIDER = 1.4  # such a gap, as against the chunk's narrowest

Edges = tuple[float, ...]


def in_two(chunk: Chunk, starts: Edges, ends: Edges) -> tuple[Chunk, Chunk] | None:
    """Cut at the last space that parts two cells, if one does. The edges are of the columns that it overlaps."""
    words, slack = chunk.words, ALIGNED * chunk.size
    for n in reversed(range(1, len(words))):
        space = (words[n - 1].box.x1 + words[n].box.x0) / 2
        for col in range(1, len(starts)):
            if words[n].box.x1 > starts[col] and ends[col - 1] - slack < space < ends[col]:
                left, right = chunk.cut(n)
                first, stop = bisect_right(ends, left.box.x0), bisect_left(starts, space - slack)
                left_fits = first < stop and _fits(left, starts[first], ends[stop - 1])
                right_fits = _fits(right, starts[col], ends[-1])
                is_wide = _is_wide_gap(chunk, n)
                is_in_gutter = space < starts[col] + slack
                has_figure = right.is_figure or (left.is_figure and kind_of(right.text) == "text")
                if (
                    (is_in_gutter and right_fits and has_figure)
                    or (is_in_gutter and is_wide and (left_fits or right_fits))
                    or (left_fits and right_fits and (is_wide or not words[n].text.islower()))
                ):
                    return left, right
    return None


def _fits(chunk: Chunk, x0: float, x1: float) -> bool:
    """Whether it lines up with the outer edges of some columns, or with their middle."""
    box = chunk.box
    return min(abs(box.x0 - x0), abs(box.x1 - x1), abs(chunk.cx - (x0 + x1) / 2) * 1.5) < ALIGNED * chunk.size


def _is_wide_gap(chunk: Chunk, n: int) -> bool:
    """Whether the gap before a chunk's word `n` is wide, both for its type and beside its other gaps."""
    if (gap := chunk.words[n].box.x0 - chunk.words[n - 1].box.x1) <= WIDE_GAP * chunk.size:
        return False
    return len(chunk.words) == 2 or gap > WIDER * min(b.box.x0 - a.box.x1 for a, b in pairwise(chunk.words))
