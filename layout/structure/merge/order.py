"""Reading order: down the page, and column by column where the page is set in columns."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import TypeVar

from layout.boxes import Box, bounding_box, merge_intervals

T = TypeVar("T")

MIN_COLUMN_WIDTH = 0.2  # of the width: anything narrower is a margin number or an amount, read with its line
MIN_SIDEBAR_LINES = 3  # a narrower column is one all the same if it has a paragraph as tall


def reading_order(items: Sequence[T], box: Callable[[T], Box], line: float) -> list[T]:
    """Sorts items for reading. Those no taller than `line` are, side by side, a label and its value, not columns."""

    def split(items: Sequence[T], axis: int) -> list[list[T]]:
        found = merge_intervals((box(item)[axis] + 1, box(item)[axis + 2] - 1) for item in items)
        starts = [start for start, _ in found]
        groups: list[list[T]] = [[] for _ in found]
        for item in items:
            groups[bisect_right(starts, box(item)[axis] + 1) - 1].append(item)
        return [group for group in groups if group]

    def is_in_columns(items: list[T]) -> bool:
        columns, width = split(items, 0), bounding_box(map(box, items)).width
        tallest = [max(box(item).height for item in column) for column in columns]
        are_wide = (bounding_box(map(box, column)).width > MIN_COLUMN_WIDTH * width for column in columns)
        are_columns = (
            is_wide or height > MIN_SIDEBAR_LINES * line for is_wide, height in zip(are_wide, tallest, strict=True)
        )
        return len(columns) > 1 and max(tallest) > line and all(are_columns)

    def are_titles(items: list[T], band: list[T]) -> bool:
        """Returns whether one of the items stands close over each of the band's columns."""
        is_close = bounding_box(map(box, band)).y0 - bounding_box(map(box, items)).y1 < 2 * line
        return is_close and len(items) == len(split(items, 0)) == len(split(band, 0)) == len(split(items + band, 0))

    sections: list[list[T]] = []
    for band in split(items, 1):
        last = sections[-1] if sections else []
        if last and (is_in_columns(last) or are_titles(last, band)) and is_in_columns(last + band):
            sections[-1] += band
        else:
            sections.append(band)
    ordered = []
    for section in sections:
        columns = split(section, 0)
        if len(columns) > 1:
            ordered += [item for column in columns for item in reading_order(column, box, line)]
        else:
            ordered += sorted(section, key=lambda item: (box(item).y0, box(item).x0))
    return ordered
