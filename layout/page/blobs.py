"""Finds the connected components of a mask."""

from collections.abc import Iterable
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from layout.boxes import Box
from layout.page.rendered import Pixels


class Blobs:
    """The connected components of a mask. Labelling costs by the pixel, so each blank stretch is shrunk to 1 first."""

    def __init__(self, mask: Pixels) -> None:
        self.corners = np.zeros((0, 4), np.int64)  # a row of x0, y0, x1, y1 for each blob
        self.areas: list[int] = []
        self._rows = _kept_indexes(mask.max(axis=1, initial=0))
        mask = mask[self._rows]
        self._columns = _kept_indexes(mask.max(axis=0, initial=0))
        if len(self._rows):
            mask = cv2.copyMakeBorder(mask.take(self._columns, 1), 0, 0, 0, 1, cv2.BORDER_CONSTANT).view(np.uint8)
            count, labels = cv2.connectedComponents(mask, connectivity=8)
            self._labels = np.asarray(labels, np.int32)
            self._extents, self.areas = _measure(mask, self._labels, count - 1)
            x0, y0, x1, y1 = self._extents.T
            self.corners = np.stack(
                [self._columns[x0], self._rows[y0], self._columns[x1 - 1] + 1, self._rows[y1 - 1] + 1], axis=1
            )

    @cached_property
    def boxes(self) -> list[Box]:
        return list(map(Box._make, self.corners.tolist()))

    def shape(self, index: int) -> NDArray[np.bool_]:
        """Returns which pixels of a blob's box belong to the blob."""
        x0, y0, x1, y1 = self._extents[index].tolist()
        own: NDArray[np.bool_] = self._labels[y0:y1, x0:x1] == index + 1
        return own

    def paint(self, image: Pixels, indexes: Iterable[int], level: int) -> None:
        for index in indexes:
            image[self.boxes[index].pixels][self.shape(index)] = level

    def at(self, xs: NDArray[np.int64], ys: NDArray[np.int64]) -> list[int]:
        """Returns the index of the blob at each point, or -1."""
        if not self.areas:
            return [-1] * len(xs)
        rows = np.searchsorted(self._rows, ys).clip(max=len(self._rows) - 1)
        columns = np.searchsorted(self._columns, xs).clip(max=len(self._columns) - 1)
        is_kept = (self._rows[rows] == ys) & (self._columns[columns] == xs)
        indexes: list[int] = np.where(is_kept, self._labels[rows, columns] - 1, -1).tolist()
        return indexes


def _measure(mask: Pixels, labels: NDArray[np.int32], count: int) -> tuple[NDArray[np.int64], list[int]]:
    """Returns each blob's corners and area, from the runs in a mask whose last column is blank.

    OpenCV's own statistics visit every pixel, and take several times as long as its labelling.
    """
    starts, stops = np.flatnonzero(np.diff(mask.ravel() > 0, prepend=False)).reshape(-1, 2).T
    owners, lengths, (ys, xs) = labels.ravel()[starts] - 1, stops - starts, np.divmod(starts, mask.shape[1])
    corners = np.zeros((4, count), np.int64)
    corners[:2] = mask.size
    np.minimum.at(corners[0], owners, xs)
    np.minimum.at(corners[1], owners, ys)
    np.maximum.at(corners[2], owners, xs + lengths)
    np.maximum.at(corners[3], owners, ys + 1)
    return corners.T, np.bincount(owners, lengths).astype(int).tolist()


def _kept_indexes(filled: Pixels) -> NDArray[np.int64]:
    kept = filled.copy()
    kept[1:] |= filled[:-1]
    return np.flatnonzero(kept)
