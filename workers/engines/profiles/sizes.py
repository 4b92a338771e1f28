"""Fitting an image to a model."""

import math

from PIL import Image


def fit_blocks(image: Image.Image, block: int, most: int) -> Image.Image:
    """Resizes to whole blocks of `block` pixels, one to a token, few enough that the server does not resize again."""
    import cv2  # not at the top: every command loads this file for its settings
    import numpy as np

    scale = min(1.0, math.sqrt(most * block**2 / (image.width * image.height)))
    width, height = (max(2, int(side * scale / block)) * block for side in image.size)
    method = cv2.INTER_CUBIC if scale > 0.6 else cv2.INTER_AREA  # the quicker one would then skip thin strokes
    return Image.fromarray(cv2.resize(np.asarray(image), (width, height), interpolation=method))


def fit_longest(image: Image.Image, longest: int) -> Image.Image:
    scale = min(1.0, longest / max(image.size))
    width, height = (max(1, round(side * scale)) for side in image.size)
    return image.resize((width, height), Image.Resampling.LANCZOS)
