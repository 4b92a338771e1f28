"""What a caller may choose about an export."""

from collections.abc import Callable
from typing import NamedTuple

from layout.exports.pictures import Picture

MIN_CHUNK_CHARS = 100  # characters


class ExportOptions(NamedTuple):
    furniture: bool = True  # whether `md` and `html` have headers, footers and page numbers
    chunk_chars: int = 2000
    picture_link: Callable[[Picture], str | None] | None = None  # the address of its image, by which `md` shows it


DEFAULT_EXPORT_OPTIONS = ExportOptions()
