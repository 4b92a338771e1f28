"""Decodes image files to pixels. Each frame of a TIFF is a page."""

import math
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from layout.errors import RefusedFile
from layout.page.frame import Frame
from layout.page.rendered import Raster
from workers.render.sizing import choose_scale
from workers.render.source import SourceFile

FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "JPEG2000", "HEIF")
MAX_PIXELS = 150_000_000  # A3 at 850 dpi
MIN_LONG_SIDE = 2000  # pixels: smaller images are enlarged, so that letters come apart
MAX_ZOOM = 2.5
SUBFILE_TYPE, THUMBNAIL = 254, 1  # a TIFF tag, and its bit
PHOTOMETRIC = 262  # a TIFF tag, which Pillow does not apply to 16 bits
MAX_INK_LEVEL = 200  # a grey level
STRIPS, TILES = (273, 279), (324, 325)  # the tags for the offsets and lengths of a frame's data

Image.MAX_IMAGE_PIXELS = None  # the limit above takes its place
pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def page_sizes(source: SourceFile) -> list[tuple[float, float]]:
    with _opened(source) as image:
        sizes: list[tuple[float, float]] = [_checked_size(image) for _ in _pages(image, source)]
        if image.format != "TIFF":
            image.draft("L", (1, 1))
            image.load()  # to find a cut now
        return sizes


def rasterise(source: SourceFile, number: int) -> Raster:
    with _opened(source) as opened:
        next(n for n, _ in enumerate(_pages(opened, source), 1) if n == number)
        _checked_size(opened)
        stretch = _vertical_stretch(opened)
        photometric = opened.tag_v2.get(PHOTOMETRIC) if isinstance(opened, TiffImageFile) else None
        is_negative = photometric == 0 and opened.mode[0] == "I"
        image = _flatten_on_white(ImageOps.exif_transpose(opened))
        image = ImageOps.invert(image) if is_negative else image
    width, height = image.size

    def resized(scale: float) -> Image.Image:
        size = math.ceil(width * scale), math.ceil(height * stretch * scale)
        return image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)

    usual = min(max(1, MIN_LONG_SIDE / max(width, height * stretch)), MAX_ZOOM)
    drawn = resized(choose_scale(width, height * stretch, usual, lambda scale: np.asarray(resized(scale).convert("L"))))
    back = np.diag([width / drawn.width, height / drawn.height, 1])
    return Raster(np.asarray(drawn.convert("RGB")), Frame(width, height, "px", back))


@contextmanager
def _opened(source: SourceFile) -> Iterator[Image.Image]:
    try:
        # Given a path, Pillow maps a plain TIFF into memory, and garbles one that is to be turned.
        with source.path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            yield Image.open(file, formats=FORMATS)
    except (OSError, SyntaxError, ValueError, TypeError, EOFError, KeyError, RuntimeError, struct.error) as error:
        cause = "" if isinstance(error, UnidentifiedImageError) else f" ({error})"
        raise RefusedFile("file_broken", f"The image is damaged or cut off{cause}. Copy or export it again.") from None


def _pages(image: Image.Image, source: SourceFile) -> Iterator[None]:
    """Seeks to each page in turn. Only a TIFF has several: other formats' frames are an animation or a depth map."""
    if not isinstance(image, TiffImageFile):
        yield
        return
    length, longest = source.path.stat().st_size, 0
    for index in count():
        try:
            image.seek(index)
        except EOFError:
            return
        offsets, lengths = (image.tag_v2.get(tag, ()) for tag in (STRIPS if STRIPS[0] in image.tag_v2 else TILES))
        if not offsets or any(offset + size > length for offset, size in zip(offsets, lengths, strict=False)):
            raise OSError(f"page {index + 1} is incomplete")
        if not (image.tag_v2.get(SUBFILE_TYPE, 0) & THUMBNAIL and 2 * max(image.size) < longest):
            longest = max(image.size)
            yield


def _checked_size(image: Image.Image) -> tuple[int, int]:
    width, height = image.size
    if width * height > MAX_PIXELS:
        message = f"The image has {width * height / 1e6:.0f} megapixels, and the limit is {MAX_PIXELS / 1e6:.0f}."
        raise RefusedFile("image_too_large", f"{message} Scale it down, or cut it into pages.")
    # Pillow already gives a TIFF's size as it is shown.
    is_sideways = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return (height, width) if is_sideways else (width, height)


def _vertical_stretch(image: Image.Image) -> float:
    """Returns the factor that makes the pixels square. A fax has half as many lines to the inch as it has dots."""
    across, down = map(float, image.info.get("dpi", (1, 1)))
    return across / down if down > 0 and 1.2 < across / down < 4.2 else 1


def _flatten_on_white(image: Image.Image) -> Image.Image:
    """Converts an image to 8-bit grey or RGB, with any transparency laid on white."""
    if image.mode[0] in "IF":
        levels = np.asarray(image)
        white = 2 ** math.ceil(math.log2(top + 1)) - 1 if (top := float(levels.max())) > 1 else 1
        return Image.fromarray((levels.clip(0) * np.float32(255 / white)).astype(np.uint8))
    if image.has_transparency_data:
        paper, image = Image.new("RGB", image.size, "white"), image.convert("RGBA")
        paper.paste(image, mask=image)
        alpha = image.getchannel("A")
        is_white_writing = np.asarray(paper).min() > MAX_INK_LEVEL and np.ptp(np.asarray(alpha)) > 0
        return ImageOps.invert(alpha) if is_white_writing else paper
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
