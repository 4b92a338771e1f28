"""Maps boxes from the upright image back to the page as a viewer shows it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.polynomial.polynomial import polyval2d
from numpy.typing import NDArray

from layout.boxes import Box
from layout.page.declared import DeclaredTable

Unit = Literal["pt", "px"]
Matrix = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Frame:
    width: float
    height: float
    unit: Unit
    from_pixels: Matrix  # 3 x 3, a homography
    is_damaged: bool = False  # some of what the page draws could not be decoded
    has_scan: bool = True  # False for a PDF page with no large image
    bend: Matrix | None = None  # for curled paper, a polynomial in x and y that is added to y first
    bookmarks: tuple[tuple[int, str], ...] = ()  # the level and title of each outline entry that leads to this page
    tables: tuple[DeclaredTable, ...] = ()  # that the file itself states

    @cached_property
    def scale(self) -> float:
        """Returns the length of a pixel in the page's unit."""
        (a, b), (c, d) = self.from_pixels[:2, :2]
        return math.sqrt(abs(a * d - b * c))

    @cached_property
    def is_upright(self) -> bool:
        """Returns whether the page needed no turning or straightening."""
        (a, b, _), (c, d, _), (e, f, _) = self.from_pixels
        return self.bend is None and bool(min(a, d) > 0 and max(abs(b), abs(c), abs(e), abs(f)) < 1e-9)

    def place(self, box: Box) -> Box:
        """Returns where a box of the upright image lies on the page as a viewer shows it."""
        xs, ys = [box.x0, box.x1, box.x0, box.x1], [box.y0, box.y0, box.y1, box.y1]
        if self.bend is not None:
            xs, ys = [*xs, box.cx, box.cx], [*ys, box.y0, box.y1]
            ys = (np.array(ys) + polyval2d(xs, ys, self.bend)).tolist()
        placed = _transformed_bounds(self.from_pixels, xs, ys).clipped(Box(0, 0, self.width, self.height))
        return Box(*(round(float(side), 2) for side in placed))


def transform_box(box: Box, matrix: Matrix) -> Box:
    """Returns the bounding box of `box` after a homography."""
    return _transformed_bounds(matrix, [box.x0, box.x1, box.x0, box.x1], [box.y0, box.y0, box.y1, box.y1])


def _transformed_bounds(matrix: Matrix, xs: list[float], ys: list[float]) -> Box:
    across, down, depth = ([a * x + b * y + c for x, y in zip(xs, ys, strict=True)] for a, b, c in matrix.tolist())
    across, down = ([n / w for n, w in zip(side, depth, strict=True)] for side in (across, down))
    return Box(min(across), min(down), max(across), max(down))
