"""Finds the numbers that a form prints for its boxes and lines, which are neither labels nor values."""

from collections.abc import Sequence

from layout.semantics.fields.enclosures import Enclosures
from layout.semantics.fields.segments import Segment

MAX_TITLE_GAP = 2.5  # font sizes from a box's number to its label
MAX_ITEM_LINES = 5  # from a line's number in the margin to the same beside its blank


def without_numbering(lines: Sequence[list[Segment]], boxes: Enclosures) -> list[list[Segment]]:
    """Returns the lines less each number that opens a ruled box, or that repeats the one in the margin."""

    def opens_box(line: list[Segment], at: int) -> bool:
        number, title = line[at], line[at + 1 : at + 2]
        if not title or not title[0].may_be_label or title[0].box.x0 - number.box.x1 > MAX_TITLE_GAP * number.size:
            return False
        box = boxes.around(number.box)
        return bool(box and box.contains_centre(title[0].box) and number.box.x0 - box.x0 < MAX_TITLE_GAP * number.size)

    def repeats_margin(n: int, at: int) -> bool:
        number = lines[n][at]
        margin = (line[0] for line in lines[max(0, n - MAX_ITEM_LINES) : n + 1] if line[1:])
        own = (number.text, number.text.lstrip("0123456789"))  # line 9b may have only its letter there
        is_repeat = any(first.text in own and first.box.x1 < lines[n][at - 1].box.x0 for first in margin)
        return is_repeat and boxes.around(number.box) is not None

    def is_numbering(n: int, at: int) -> bool:
        return lines[n][at].is_item_number and (opens_box(lines[n], at) or (at > 0 and repeats_margin(n, at)))

    kept = ([segment for at, segment in enumerate(line) if not is_numbering(n, at)] for n, line in enumerate(lines))
    return [line for line in kept if line]
