"""Makes a scan of a PDF."""

from pathlib import Path
from zlib import crc32

import cv2
import numpy as np
import pymupdf


def scan_of(path: Path, out: Path) -> Path:
    """Writes each page as a grey JPEG that is a little askew, soft and noisy, and returns the new file."""
    if (target := out / f"{path.parent.name}-{path.stem}.scan.pdf").exists():
        return target
    chance, scanned = np.random.default_rng(crc32(path.name.encode())), pymupdf.open()
    for page in pymupdf.open(path):
        drawn = page.get_pixmap(dpi=200, colorspace=pymupdf.csGRAY)
        size, grey = (drawn.width, drawn.height), np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, -1)
        turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), chance.uniform(-1.5, 1.5), 0.98)
        soft = cv2.GaussianBlur(cv2.warpAffine(grey, turn, size, borderValue=255), (0, 0), 0.7)
        noisy = (0.92 * soft + chance.normal(12, 4, soft.shape)).clip(0, 255).astype(np.uint8)
        jpeg = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 70])[1].tobytes()
        scanned.new_page(width=page.rect.width, height=page.rect.height).insert_image(page.rect, stream=jpeg)
    scanned.save(target, no_new_id=True)
    return target
