"""What a caller may choose about an export."""

from typing import NamedTuple

SHORTEST_CHUNK = 100  # characters


class Choices(NamedTuple):
    furniture: bool = True  # whether `md` and `html` have headers, footers and page numbers
    chunk_chars: int = 2000


USUAL = Choices()
