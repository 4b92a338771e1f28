"""Where a table's columns are, and which of them each column of its continuation is."""

from layout.boxes import Box, hull
from layout.result import Table
from layout.text.cell_types import kind_of

SAME_WIDTH = 0.02
SAMPLE = 50  # rows, by which the columns of a long table are judged


def is_figure(text: str) -> bool:
    return kind_of(text) in ("number", "date")


def last_rows(table: Table) -> list[list[str]]:
    return table.rows[max(table.header_rows, table.n_rows - SAMPLE) :]


def extents(table: Table) -> dict[int, Box]:
    """Where each column is: by its texts, or else by its blank cells. The first page that has a body will do."""
    found: dict[int, dict[bool, list[Box]]] = {}
    page = next((cell.page for cell in table.cells if cell.row >= table.header_rows), table.regions[0].page)
    for cell in table.cells:
        if cell.page > page:
            break
        if cell.bbox and cell.col_span == 1:
            found.setdefault(cell.col, {}).setdefault(bool(cell.text), []).append(Box(*cell.bbox))
    return {col: hull(boxes[max(boxes)]) for col, boxes in found.items()}


def shifts(upper: Table, lower: Table) -> list[float]:
    """How far right `lower` may have to move to stand under `upper`, as facing pages have different margins."""
    end, start = Box(*upper.regions[-1].bbox), Box(*lower.regions[0].bbox)
    return [0, end.x0 - start.x0] if abs(end.width - start.width) < SAME_WIDTH * end.width else [0]


def matched(upper: Table, lower: Table) -> list[int] | None:
    """The column of `upper` for each of `lower`."""
    return next(filter(None, (_overlapping(upper, lower, shift) for shift in shifts(upper, lower))), None)


def under_headings(header: Table, lower: Table) -> list[int] | None:
    """As `matched`, where a heading may be flush left over figures that are flush right, and so not above them."""
    if columns := matched(header, lower):
        return columns
    ours, theirs, count = extents(header), extents(lower), lower.n_cols
    if not header.n_cols == len(ours) == len(theirs) == count:
        return None
    are_between = all(ours[n].x1 < theirs[n + 1].x0 and theirs[n].x1 < ours[n + 1].x0 for n in range(count - 1))
    return list(range(count)) if are_between and any(ours[n].x_overlap(theirs[n]) > 0 for n in ours) else None


def _overlapping(upper: Table, lower: Table, shift: float) -> list[int] | None:
    ours, theirs, columns = extents(upper), extents(lower), list[int]()
    for col in range(lower.n_cols):
        if col not in theirs or not ours:
            return None
        box = theirs[col]._replace(x0=theirs[col].x0 + shift, x1=theirs[col].x1 + shift)
        best = max(ours, key=lambda other: ours[other].x_overlap(box))
        if ours[best].x_overlap(box) < min(ours[best].width, box.width) / 2 or (columns and best <= columns[-1]):
            return None
        columns.append(best)
    return columns if 2 * len(columns) > upper.n_cols else None
