"""Upright rectangles, and the set operations on them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

import shapely

T = TypeVar("T")


class Box(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def cx(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def cy(self) -> float:
        return (self.y0 + self.y1) / 2

    @property
    def pixels(self) -> tuple[slice, slice]:
        """The box as an index into an image array."""
        x0, y0, x1, y1 = (max(0, round(side)) for side in self)
        return slice(y0, y1), slice(x0, x1)

    def grown(self, dx: float, dy: float) -> "Box":
        return Box(self.x0 - dx, self.y0 - dy, self.x1 + dx, self.y1 + dy)

    def clipped(self, other: "Box") -> "Box":
        xs = [min(max(x, other.x0), other.x1) for x in (self.x0, self.x1)]
        ys = [min(max(y, other.y0), other.y1) for y in (self.y0, self.y1)]
        return Box(xs[0], ys[0], xs[1], ys[1])

    def holds(self, other: "Box") -> bool:
        """Whether the middle of `other` is inside."""
        return self.x0 <= other.cx <= self.x1 and self.y0 <= other.cy <= self.y1

    def x_overlap(self, other: "Box") -> float:
        """The width that the two share; negative, the gap between them."""
        return min(self.x1, other.x1) - max(self.x0, other.x0)

    def y_overlap(self, other: "Box") -> float:
        return min(self.y1, other.y1) - max(self.y0, other.y0)

    def overlaps(self, other: "Box") -> bool:
        return self.x_overlap(other) > 0 and self.y_overlap(other) > 0

    def level_with(self, other: "Box") -> bool:
        """Whether the two stand on one line of text."""
        return self.y_overlap(other) >= 0.5 * min(self.height, other.height)


def hull(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))


def touching(boxes: Sequence[Box]) -> list[list[int]]:
    """The indexes of `boxes`, grouped by contact, directly or through others."""
    if not boxes:
        return []
    shapes = [shapely.box(*box.grown(0.01, 0.01)) for box in boxes]
    tree = shapely.STRtree(shapes)
    islands = shapely.get_parts(shapely.union_all(shapes))
    return sorted(sorted(tree.query(island, predicate="intersects").tolist()) for island in islands)


def clusters(boxes: Sequence[Box], dx: float, dy: float) -> list[Box]:
    """One box round each group of boxes that lie within `dx` and `dy` of one another."""
    groups = touching([box.grown(dx / 2, dy / 2) for box in boxes])
    return [hull(boxes[index] for index in group) for group in groups]


def lines(items: Iterable[T], box: Callable[[T], Box]) -> list[list[T]]:
    """`items` in lines of text from the top, each from the left."""
    found: list[list[T]] = []
    for item in sorted(items, key=lambda item: box(item).cy):
        if found and box(found[-1][-1]).level_with(box(item)) and box(found[-1][0]).y_overlap(box(item)) > 0:
            found[-1].append(item)
        else:
            found.append([item])
    return [sorted(line, key=lambda item: box(item).x0) for line in found]


def spans(intervals: Iterable[tuple[float, float]], gap: float = 0) -> list[tuple[float, float]]:
    """`intervals` in order, joined where they overlap or are less than `gap` apart."""
    joined: list[tuple[float, float]] = []
    for start, end in sorted(intervals):
        if joined and start < joined[-1][1] + gap:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
