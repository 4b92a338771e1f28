"""What a caller may choose about an export."""

from typing import NamedTuple

MIN_CHUNK_CHARS = 100  # characters


class ExportOptions(NamedTuple):
    furniture: bool = True  # whether `md` and `html` have headers, footers and page numbers
    chunk_chars: int = 2000


DEFAULT_EXPORT_OPTIONS = ExportOptions()
