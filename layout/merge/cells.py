"""A table's cells by their slots, and the edits that keep them a grid."""

import re

from layout.boxes import Box, hull
from layout.matching.readings import Fragment
from layout.page.grids import Slot

Cells = dict[Slot, list[Fragment]]

_NUMBER = re.compile(r"[^\w]*\d[\d\W]*(?:[A-Z]{1,3}|[a-z])?\W*")


def is_number(text: str) -> bool:
    """An amount, a date or a range in figures, perhaps with a note's letter or a CR after it."""
    return bool(_NUMBER.fullmatch(text))


def text_of(fragments: list[Fragment]) -> str:
    return " ".join(fragment.text for fragment in sorted(fragments, key=lambda fragment: fragment.box.y0))


def box_of(fragments: list[Fragment]) -> Box:
    return hull(fragment.box for fragment in fragments)


def filled_rows(cells: Cells) -> dict[int, Cells]:
    """The cells that have text, by the row that they start in, in order."""
    rows: dict[int, Cells] = {}
    for slot in sorted(cells):
        if cells[slot]:
            rows.setdefault(slot.row, {})[slot] = cells[slot]
    return rows


def row_box(row: Cells) -> Box:
    return hull(map(box_of, row.values()))


def without_row(cells: Cells, row: int) -> Cells:
    """Cells that lie in it alone are dropped, and those that span it shrink."""
    result: Cells = {}
    for slot, fragments in cells.items():
        span = slot.row_span - (slot.row <= row < slot.row + slot.row_span)
        if span:
            result.setdefault(slot._replace(row=slot.row - (slot.row > row), row_span=span), []).extend(fragments)
    return result


def folded(cells: Cells, row: int, into: int) -> Cells:
    """With one row's texts added to the cells of a neighbouring row."""
    result = {slot: list(fragments) for slot, fragments in cells.items()}
    for slot, fragments in filled_rows(cells)[row].items():
        hosts = [other for other in result if (into, slot.col) in other.places and result[other]]
        result[slot] = []
        result.setdefault(hosts[0] if hosts else slot._replace(row=into, row_span=1), []).extend(fragments)
    return without_row(result, row)
