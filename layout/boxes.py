"""Axis-aligned rectangles, and ways to group them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np
import shapely
from numpy.typing import NDArray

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
        return max(self.x1 - self.x0, 0) * max(self.y1 - self.y0, 0)

    @property
    def cx(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def cy(self) -> float:
        return (self.y0 + self.y1) / 2

    @property
    def pixels(self) -> tuple[slice, slice]:
        """Returns the box as an index into an image array."""
        x0, y0, x1, y1 = [round(side) if side > 0 else 0 for side in self]
        return slice(y0, y1), slice(x0, x1)

    def grown(self, dx: float, dy: float) -> "Box":
        x0, y0, x1, y1 = self
        return Box(x0 - dx, y0 - dy, x1 + dx, y1 + dy)

    def between(self, y0: float, y1: float) -> "Box":
        """Returns a box as wide as this one, from y0 to y1."""
        return Box(self.x0, y0, self.x1, y1)

    def turned_back(self, way: int) -> "Box":
        """Returns where the box lies once a quarter turn is undone: a clockwise one if `way` is 1, else the other."""
        return Box(self.y0, -self.x1, self.y1, -self.x0) if way > 0 else Box(-self.y1, self.x0, -self.y0, self.x1)

    def clipped(self, other: "Box") -> "Box":
        """Returns this box with each side moved inside `other`."""
        (x0, y0, x1, y1), (left, top, right, bottom) = self, other
        return Box(_clamp(x0, left, right), _clamp(y0, top, bottom), _clamp(x1, left, right), _clamp(y1, top, bottom))

    def contains_centre(self, other: "Box") -> bool:
        """Returns whether the centre of `other` is inside this box."""
        return self.y0 <= (other.y0 + other.y1) / 2 <= self.y1 and self.x0 <= (other.x0 + other.x1) / 2 <= self.x1

    def x_overlap(self, other: "Box") -> float:
        """Returns the width that the two boxes share, or the gap between them as a negative number."""
        (a0, _, a1, _), (b0, _, b1, _) = self, other
        return (a1 if a1 < b1 else b1) - (a0 if a0 > b0 else b0)  # thrice as quick as min and max

    def y_overlap(self, other: "Box") -> float:
        (_, a0, _, a1), (_, b0, _, b1) = self, other
        return (a1 if a1 < b1 else b1) - (a0 if a0 > b0 else b0)

    def overlaps(self, other: "Box") -> bool:
        if self.y0 >= other.y1 or other.y0 >= self.y1 or self.x0 >= other.x1 or other.x0 >= self.x1:
            return False
        return self.x0 < self.x1 and self.y0 < self.y1 and other.x0 < other.x1 and other.y0 < other.y1

    def level_with(self, other: "Box") -> bool:
        """Returns whether the two boxes are on one line of text."""
        twice = 2 * self.y_overlap(other)
        return twice >= self.y1 - self.y0 or twice >= other.y1 - other.y0


def _clamp(value: float, low: float, high: float) -> float:
    value = low if low > value else value
    return high if high < value else value


def bounding_box(boxes: Iterable[Box]) -> Box:
    first, *others = boxes
    if not others:
        return first
    x0, y0, x1, y1 = first
    for left, top, right, bottom in others:
        if left < x0:
            x0 = left
        if top < y0:
            y0 = top
        if right > x1:
            x1 = right
        if bottom > y1:
            y1 = bottom
    return Box(x0, y0, x1, y1)


def box_array(boxes: Iterable[Box]) -> NDArray[np.float64]:
    """Returns an array with a row of x0, y0, x1, y1 for each box."""
    return np.fromiter(chain.from_iterable(boxes), np.float64).reshape(-1, 4)


def box_polygons(corners: NDArray[np.float64]) -> NDArray[np.object_]:
    return np.asarray(shapely.box(*corners.T))


def containing_boxes(boxes: Sequence[Box], items: Sequence[Box]) -> list[list[int]]:
    """Returns, for each item, the indexes of the boxes that contain its centre, in order."""
    found: list[list[int]] = [[] for _ in items]
    if boxes and items:
        corners = box_array(items)
        middles = shapely.points((corners[:, :2] + corners[:, 2:]) / 2)
        pairs = shapely.STRtree(box_polygons(box_array(boxes))).query(middles)
        for item, box in pairs.T[np.argsort(pairs[1], kind="stable")].tolist():
            found[item].append(box)
    return found


def nearby_groups(boxes: Sequence[Box], dx: float = 0, dy: float = 0) -> list[list[int]]:
    """Groups the indexes of boxes that lie within `dx` and `dy` of one another, directly or through others."""
    if not boxes:
        return []
    grown = box_polygons(
        box_array(boxes) + np.array([-dx, -dy, dx, dy]) / 2 + [-0.01, -0.01, 0.01, 0.01]
    )  # so that edges meet
    return connected_components(len(boxes), *shapely.STRtree(grown).query(grown))


def connected_components(count: int, a: NDArray[np.int64], b: NDArray[np.int64]) -> list[list[int]]:
    """Groups the numbers under `count` into the connected components of the edges from a[n] to b[n]."""
    a, b = np.r_[a, b], np.r_[b, a]
    first = np.arange(count)  # the lowest index that each is known to be joined to
    while (first[a] != first[b]).any():
        np.minimum.at(first, first[a], first[b])
        while (first != first[first]).any():
            first = first[first]
    groups: dict[int, list[int]] = {}
    for index, group in enumerate(first.tolist()):
        groups.setdefault(group, []).append(index)
    return list(groups.values())


def cluster_boxes(boxes: Sequence[Box], dx: float, dy: float) -> list[Box]:
    """Returns the bounding box of each group of boxes that lie within `dx` and `dy` of one another."""
    return [bounding_box(boxes[index] for index in group) for group in nearby_groups(boxes, dx, dy)]


def group_into_lines(items: Iterable[T], box: Callable[[T], Box]) -> list[list[T]]:
    """Groups items into lines of text from the top, each sorted from the left."""
    found: list[list[tuple[Box, T]]] = []
    for own, item in sorted([(box(item), item) for item in items], key=lambda pair: pair[0].cy):
        if found and found[-1][-1][0].level_with(own) and found[-1][0][0].y_overlap(own) > 0:
            found[-1].append((own, item))
        else:
            found.append([(own, item)])
    return [[item for _, item in sorted(line, key=lambda pair: pair[0].x0)] for line in found]


def merge_intervals(intervals: Iterable[tuple[float, float]], gap: float = 0) -> list[tuple[float, float]]:
    """Returns the intervals in order, merged where they overlap or are less than `gap` apart."""
    joined: list[tuple[float, float]] = []
    for start, end in sorted(intervals):
        if not joined or start >= joined[-1][1] + gap:
            joined.append((start, end))
        elif end > joined[-1][1]:
            joined[-1] = (joined[-1][0], end)
    return joined
