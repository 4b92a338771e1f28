"""PNG and JPEG files to pixels."""

import math

import numpy as np
from PIL import Image, ImageOps

from layout.page.sheet import Frame, Pixels
from layout.page.words import Label
from workers.errors import RefusedFile
from workers.render.source import MOST_PIXELS, Source

SHORTEST_SIDE = 2000  # pixels on the long side: smaller images are enlarged, so that letters come apart
MOST_ZOOM = 2.5


def page_sizes(source: Source) -> list[tuple[float, float]]:
    return [_open(source).size]


def rasterise(source: Source, number: int) -> tuple[Pixels, Frame, list[Label]]:
    image = _open(source)
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    width, height = image.size
    scale = min(max(1, SHORTEST_SIDE / max(width, height)), MOST_ZOOM, math.sqrt(MOST_PIXELS / (width * height)))
    image = image.resize((math.ceil(width * scale), math.ceil(height * scale)), Image.Resampling.LANCZOS)
    back = np.array([[width / image.width, 0, 0], [0, height / image.height, 0]])
    return np.asarray(image), Frame(width, height, "px", back), []


def _open(source: Source) -> Image.Image:
    try:
        with Image.open(source.path) as image:
            return ImageOps.exif_transpose(image)
    except Image.DecompressionBombError:
        raise RefusedFile("image_too_large", "The image has too many pixels. Scale it down.") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise RefusedFile("file_broken", f"The image is damaged or cut off ({error}).") from None
