"""Finds the connected components of a mask."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box
from layout.page.rendered import Pixels


class Blobs:
    """The connected components of a mask. Labelling costs by the pixel, so each blank stretch is shrunk to 1 first."""

    def __init__(self, mask: Pixels) -> None:
        self.boxes: list[Box] = []
        self.areas: list[int] = []
        self._rows = _kept_indexes(mask.max(axis=1, initial=0))
        mask = mask[self._rows]
        self._columns = _kept_indexes(mask.max(axis=0, initial=0))
        if len(self._rows):
            _, self._labels, stats, _ = cv2.connectedComponentsWithStats(mask.take(self._columns, 1), connectivity=8)
            self._stats = stats[1:]
            x, y, width, height, areas = self._stats.T
            x, y = self._columns[x], self._rows[y]
            self.boxes = list(map(Box._make, np.stack([x, y, x + width, y + height], axis=1).tolist()))
            self.areas = areas.tolist()

    def shape(self, index: int) -> NDArray[np.bool_]:
        """Returns which pixels of a blob's box belong to the blob."""
        x, y, width, height, _ = self._stats[index].tolist()
        own: NDArray[np.bool_] = self._labels[y : y + height, x : x + width] == index + 1
        return own

    def paint(self, image: Pixels, indexes: Iterable[int], level: int) -> None:
        for index in indexes:
            image[self.boxes[index].pixels][self.shape(index)] = level

    def at(self, xs: NDArray[np.int64], ys: NDArray[np.int64]) -> list[int]:
        """Returns the index of the blob at each point, or -1."""
        if not self.boxes:
            return [-1] * len(xs)
        rows = np.searchsorted(self._rows, ys).clip(max=len(self._rows) - 1)
        columns = np.searchsorted(self._columns, xs).clip(max=len(self._columns) - 1)
        is_kept = (self._rows[rows] == ys) & (self._columns[columns] == xs)
        indexes: list[int] = np.where(is_kept, self._labels[rows, columns] - 1, -1).tolist()
        return indexes


def _kept_indexes(filled: Pixels) -> NDArray[np.int64]:
    return np.flatnonzero(filled | np.r_[0, filled[:-1]])
