"""Joining a table to its continuation on the next page. Two tables that only look alike stay apart."""

import re
from collections.abc import Sequence
from functools import partial

from rapidfuzz import fuzz

from layout.boxes import Box, hull
from layout.matching.keys import key
from layout.result import Cell, Element, Page, Table
from layout.text.kinds import kind_of

MARGIN = 0.1  # of the page's height, where running heads and feet are
LOWER_PART = 0.6  # of the page's height: a table with no header after it must have run on to here
STRUNG_TOGETHER = 2.5  # times its width: a page this tall has page breaks in it
SAME_HEADER = 90  # percent alike, which allows for a misreading
SAME_WIDTH = 0.02
_CONTINUED = re.compile(r"\bcont(inued|'d|d\b|\.)|(carried|brought) forward|fortsetzung|\(suite\)|\bsuite\W*$", re.I)
_PAGE_NUMBER = re.compile(r"\b(page|seite|p\.)\s*\d+(\s*(of|von|/)\s*\d+)?|^\W*\d+(\s*(of|/)\s*\d+)?\W*$", re.I)


def continuation(upper: Table, before: Page, lower: Table, after: Page) -> tuple[list[int], int] | None:
    """If `lower` carries `upper` on: the column of `upper` for each of its own, and how many rows repeat the header."""
    end, start = Box(*upper.regions[-1].bbox), Box(*lower.regions[0].bbox)
    if after.number == before.number:
        between = (element for element in after.elements if end.y1 < Box(*element.bbox).cy < start.y0)
        if after.height < STRUNG_TOGETHER * after.width or start.y0 < end.y1 or not all(map(_is_aside, between)):
            return None
    elif after.number != before.number + 1 or not _nothing_between(before, end, after, start):
        return None
    shifts = [0, end.x0 - start.x0] if abs(end.width - start.width) < SAME_WIDTH * end.width else [0]
    columns = next(filter(None, (_columns(upper, lower, shift) for shift in shifts)), None)
    if columns and (repeated := _repeated_rows(upper, lower)):
        return columns, repeated
    ran_on = after.number == before.number or end.y1 > LOWER_PART * before.height
    return (columns, 0) if columns and ran_on and _is_more_data(upper, lower, columns) else None


def extend(upper: Table, lower: Table, columns: Sequence[int], repeated: int) -> None:
    """In place, since a table may run over thousands of pages."""
    shift, page = upper.n_rows - repeated, lower.regions[0].page
    cells = [
        cell.model_copy(
            update={
                "row": cell.row + shift,
                "col": columns[cell.col],
                "col_span": columns[cell.col + cell.col_span - 1] + 1 - columns[cell.col],
            }
        )
        for cell in lower.cells
        if cell.row >= repeated
    ]
    taken = {(c.row + r, c.col + n) for c in cells for r in range(c.row_span) for n in range(c.col_span)}
    rows = [[""] * upper.n_cols for _ in range(lower.n_rows - repeated)]
    for cell in cells:
        rows[cell.row - upper.n_rows][cell.col] = cell.text
    cells += _missing_cells(upper, lower, taken, shift, page, repeated)
    upper.regions += lower.regions
    upper.rows += rows
    upper.cells += sorted(cells, key=lambda cell: (cell.row, cell.col))
    upper.n_rows, upper.needs_review = len(upper.rows), upper.needs_review or lower.needs_review


def _missing_cells(
    upper: Table, lower: Table, taken: set[tuple[int, int]], shift: int, page: int, repeated: int
) -> list[Cell]:
    """A column that is blank all down a page, and has no rules, cannot be seen there."""
    places = [(row, col) for row in range(repeated, lower.n_rows) for col in range(upper.n_cols)]
    if not (places := [(row, col) for row, col in places if (row + shift, col) not in taken]):
        return []
    across, cells = _extents(upper), []
    for row, col in places:
        level = hull(Box(*c.bbox) for c in lower.cells if c.bbox and c.row <= row < c.row + c.row_span)
        bbox = (across[col].x0, level.y0, across[col].x1, level.y1) if col in across else None
        cells.append(
            Cell(
                row=row + shift, col=col, text="", page=page, bbox=bbox, source=lower.cells[0].source, check="unchecked"
            )
        )
    return cells


def _nothing_between(before: Page, end: Box, after: Page, start: Box) -> bool:
    """Nothing but feet, heads and words such as "continued"."""
    feet = [element for element in before.elements if Box(*element.bbox).cy > end.y1]
    heads = [element for element in after.elements if Box(*element.bbox).cy < start.y0]
    texts = {_unnumbered(element) for element in before.elements}
    shapes = {re.sub(r"\d+", "0", text) for text in texts}

    def is_foot(element: Element) -> bool:
        is_repeated = _unnumbered(element) in map(_unnumbered, after.elements)
        return (
            _is_aside(element)
            or is_repeated
            or element.kind == "furniture"
            or element.bbox[1] > (1 - MARGIN) * before.height
        )

    def is_head(element: Element) -> bool:
        if _is_aside(element) or _unnumbered(element) in texts:
            return True
        is_next_in_series = re.sub(r"\d+", "0", _unnumbered(element)) in shapes  # as Invoice 18 is after Invoice 17
        return element.kind == "furniture" and not is_next_in_series

    return all(not e.table_id and is_foot(e) for e in feet) and all(not e.table_id and is_head(e) for e in heads)


def _is_aside(element: Element) -> bool:
    return not element.table_id and (not _unnumbered(element) or bool(_CONTINUED.search(element.text or "")))


def _unnumbered(element: Element) -> str:
    return "".join(filter(str.isalnum, _PAGE_NUMBER.sub("", element.text or ""))).casefold()


def _extents(table: Table) -> dict[int, Box]:
    """Where each column is: by its texts, or else by its blank cells. The first page of a long table will do."""
    found: dict[int, dict[bool, list[Box]]] = {}
    for cell in table.cells:
        if cell.page != table.regions[0].page:
            break
        if cell.bbox and cell.col_span == 1:
            found.setdefault(cell.col, {}).setdefault(bool(cell.text), []).append(Box(*cell.bbox))
    return {col: hull(boxes[max(boxes)]) for col, boxes in found.items()}


def _columns(upper: Table, lower: Table, shift: float) -> list[int] | None:
    ours, theirs, columns = _extents(upper), _extents(lower), list[int]()
    for col in range(lower.n_cols):
        if col not in theirs or not ours:
            return None
        box = theirs[col]._replace(x0=theirs[col].x0 + shift, x1=theirs[col].x1 + shift)
        best = max(ours, key=lambda other: ours[other].x_overlap(box))
        if ours[best].x_overlap(box) < min(ours[best].width, box.width) / 2 or (columns and best <= columns[-1]):
            return None
        columns.append(best)
    return columns if 2 * len(columns) > upper.n_cols else None


def _repeated_rows(upper: Table, lower: Table) -> int:
    """Only header rows count: a real row may well be the same as another."""
    heads = (cell for table in (upper, lower) for cell in table.cells[: upper.header_rows * upper.n_cols] if cell.text)
    count, exactly = 0, all(cell.source == "text_layer" or cell.check == "confirmed" for cell in heads)
    for ours, theirs in zip(upper.rows[: upper.header_rows], lower.rows, strict=False):
        digits_agree = re.findall(r"\d+", " ".join(ours)) == re.findall(r"\d+", " ".join(theirs))
        if not digits_agree or sum(map(bool, ours)) != sum(map(bool, theirs)):
            break
        if not all(map(partial(_is_same, exactly), filter(None, ours), filter(None, theirs))):
            break
        count += 1
    spans_past = any(cell.row < count < cell.row + cell.row_span for cell in lower.cells)
    return 0 if spans_past else count


def _is_same(exactly: bool, a: str, b: str) -> bool:
    """A misreading is allowed for in long words only: Class A is not Class B."""
    ours, theirs = ([key(word) for word in text.split() if len(word) <= 2] for text in (a, b))
    return key(a) == key(b) or (not exactly and ours == theirs and fuzz.ratio(key(a), key(b)) >= SAME_HEADER)


def is_number(text: str) -> bool:
    return kind_of(text) in ("number", "date")


def _is_more_data(upper: Table, lower: Table, columns: list[int]) -> bool:
    """Whether it has numbers where `upper` has, from its first row on: a header of its own has words there."""
    sample = upper.rows[max(upper.header_rows, upper.n_rows - 50) :]
    first = next((row for row in lower.rows if any(row)), [])
    for col, theirs in enumerate(columns):
        ours, more = (
            [is_number(row[n]) for row in rows if row[n]] for rows, n in ((sample, theirs), (lower.rows, col))
        )
        if ours and more and abs(sum(ours) / len(ours) - sum(more) / len(more)) > 0.7:
            return False
        if ours and all(ours) and first and any(map(str.isalpha, first[col])) and not is_number(first[col]):
            return False
    return True
