"""A drawn page as a phone or a screen gives it."""

import cv2
import numpy as np
from PIL import Image


def pixels_of(document, dpi=200):
    pixmap = document[0].get_pixmap(dpi=dpi)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3).copy()


def curled(image):
    """Its right side droops, more at the top than at the foot."""
    height, width = image.shape[:2]
    ys, xs = np.mgrid[:height, :width].astype(np.float32)
    droop = 0.06 * width * (xs / width) ** 2 * (1 - ys / height / 2)
    return cv2.remap(image, xs, ys - droop, cv2.INTER_CUBIC, borderValue=(255, 255, 255))


def on_a_desk(image, degrees=0):
    """At an angle, and under a lamp to one side. Also gives the homography into the photo."""
    height, width = image.shape[:2]
    side = round(1.35 * max(height, width))
    corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    seen = corners + np.float32([[0.06, 0.02], [-0.05, -0.02], [0.02, 0.01], [-0.02, -0.01]]) * (width, height)
    seen = cv2.transform(seen[None] + np.float32([side - width, side - height]) / 2, _turn(side, degrees))[0]
    view = cv2.getPerspectiveTransform(corners, np.float32(seen))
    photo = cv2.warpPerspective(image, view, (side, side), borderValue=(120, 85, 60))
    light = np.linspace(0.95, 0.55, side)[None, :, None] * (1, 0.96, 0.88)
    noise = np.random.default_rng(1).normal(0, 3, photo.shape)
    return (cv2.GaussianBlur(photo, (0, 0), 0.7) * light + noise).clip(0, 255).astype(np.uint8), view


def saved(image, path):
    Image.fromarray(image).save(path)
    return path


def _turn(side, degrees):
    return cv2.getRotationMatrix2D((side / 2, side / 2), degrees, 1)
