"""Computes the image features of each line of a page for PyMuPDF's layout model.

The stock code enlarges five feature maps to one of 58 MB, in ONNX Runtime. Here OpenCV enlarges one at a time.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from pymupdf.layout import common_util, roi_pooling

from layout.page.rendered import Pixels

Floats = NDArray[np.float32]
SIDE = 300  # pixels, fixed by the network


class PixelFeatures:
    """Stands in for PyMuPDF's `ImageFeatureExtractorV1`, with a session whose outputs are the small maps."""

    def __init__(self, session: Any) -> None:
        self._session = session

    def consume_cache(self) -> bool:
        return False

    def predict(self, image: Pixels, aug_fetmap: None) -> None:
        grey = common_util.to_gray(resized(image, (SIDE, SIDE))).astype(np.float32)
        grey = (grey - grey.min()) / max(np.ptp(grey), 1)
        self._outputs: list[Floats] = self._session.run(None, {self._session.get_inputs()[0].name: grey[None, None]})

    def get_class_logits(self) -> Floats:
        return self._outputs[0]

    def get_feature_map(self) -> list[Floats]:
        return self._outputs[1:]


def resized(image: Pixels, size: tuple[int, int]) -> Pixels:
    """Resizes an image bilinearly, and rounds its levels down."""
    return cv2.resize(image.astype(np.float32), size).astype(np.uint8)


def pooled(maps: Floats | list[Floats], boxes: list[Any], width: int, height: int, **how: Any) -> Any:
    """Returns, for each box, the mean of every channel and then its maximum. Logits are left to the stock code."""
    if not isinstance(maps, list):
        return roi_pooling.extract_bbox_features_by_roi_pooling(maps, boxes, width, height, **how)
    corners = np.transpose(roi_pooling._grid_coords_vec(np.array(boxes), SIDE, SIDE, width, height)).tolist()
    means, peaks = [], []
    for small in maps:
        large = cv2.resize(small[0].transpose(1, 2, 0), (SIDE, SIDE))
        patches = [large[y0 : y1 + 1, x0 : x1 + 1] for x0, y0, x1, y1 in corners]
        means.append([patch.sum(axis=0).sum(axis=0) / patch[:, :, 0].size for patch in patches])
        peaks.append([patch.max(axis=0).max(axis=0) for patch in patches])
    return np.hstack([*means, *peaks])
