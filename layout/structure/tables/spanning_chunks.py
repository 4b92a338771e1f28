"""Splits a chunk that runs across columns, where only a space separates two cells. Lengths are in font sizes."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from layout.page.lines import TextChunk
from layout.text.cell_types import classify_text

MAX_MISALIGNMENT = 0.35  # between two edges that line up
MIN_CELL_GAP = 0.45  # between two words of a chunk that may be in two cells
MIN_GAP_RATIO = 1.4  # of such a gap to the chunk's narrowest
CENTRE_STRICTNESS = 1.5  # centres must be this many times closer than edges

Edges = tuple[float, ...]


def split_chunk(chunk: TextChunk, starts: Edges, ends: Edges) -> tuple[TextChunk, TextChunk] | None:
    """Cuts a chunk at the last space between two cells, if any. The edges are those of the columns it overlaps."""
    words, slack = chunk.words, MAX_MISALIGNMENT * chunk.size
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
                has_figure = right.is_figure or (left.is_figure and classify_text(right.text) == "text")
                if (
                    (is_in_gutter and right_fits and has_figure)
                    or (is_in_gutter and is_wide and (left_fits or right_fits))
                    or (left_fits and right_fits and (is_wide or not words[n].text.islower()))
                ):
                    return left, right
    return None


def _fits(chunk: TextChunk, x0: float, x1: float) -> bool:
    """Returns whether a chunk lines up with x0, with x1, or with the centre between them."""
    off_centre = abs(chunk.cx - (x0 + x1) / 2) * CENTRE_STRICTNESS
    return min(abs(chunk.box.x0 - x0), abs(chunk.box.x1 - x1), off_centre) < MAX_MISALIGNMENT * chunk.size


def _is_wide_gap(chunk: TextChunk, n: int) -> bool:
    """Returns whether the gap before a chunk's word `n` is wide, both for its font and beside its other gaps."""
    if (gap := chunk.words[n].box.x0 - chunk.words[n - 1].box.x1) <= MIN_CELL_GAP * chunk.size:
        return False
    return len(chunk.words) == 2 or gap > MIN_GAP_RATIO * min(b.box.x0 - a.box.x1 for a, b in pairwise(chunk.words))
