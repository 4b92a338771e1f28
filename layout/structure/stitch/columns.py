"""Where a table's columns are, and which of them each column of its continuation is."""

from layout.boxes import Box, bounding_box
from layout.result import Table
from layout.text.cell_types import classify_text

MAX_WIDTH_DIFFERENCE = 0.02  # as a share of the width
SAMPLE_ROWS = 50  # rows, by which the columns of a long table are judged


def is_figure(text: str) -> bool:
    return classify_text(text) in ("number", "date")


def last_rows(table: Table) -> list[list[str]]:
    return table.rows[max(table.header_rows, table.n_rows - SAMPLE_ROWS) :]


def column_boxes(table: Table) -> dict[int, Box]:
    """Returns each column's box on the first page that has body rows: round its texts, or else its blank cells."""
    found: dict[int, dict[bool, list[Box]]] = {}
    page = next((cell.page for cell in table.cells if cell.row >= table.header_rows), table.regions[0].page)
    for cell in table.cells:
        if cell.page > page:
            break
        if cell.bbox and cell.col_span == 1:
            found.setdefault(cell.col, {}).setdefault(bool(cell.text), []).append(Box(*cell.bbox))
    return {col: bounding_box(boxes[max(boxes)]) for col, boxes in found.items()}


def _shifts(upper: Table, lower: Table) -> list[float]:
    """Returns how far right `lower` may have to move to stand under `upper`, as facing pages differ in margins."""
    end, start = Box(*upper.regions[-1].bbox), Box(*lower.regions[0].bbox)
    return [0, end.x0 - start.x0] if abs(end.width - start.width) < MAX_WIDTH_DIFFERENCE * end.width else [0]


def match_columns(upper: Table, lower: Table) -> list[int] | None:
    """Returns the column of `upper` for each column of `lower`, or None if they do not line up."""
    return next(filter(None, (_overlapping(upper, lower, shift) for shift in _shifts(upper, lower))), None)


def match_headings(header: Table, lower: Table) -> list[int] | None:
    """Matches columns to a lone header, whose headings may be flush left over figures that are flush right."""
    if columns := match_columns(header, lower):
        return columns
    ours, theirs, count = column_boxes(header), column_boxes(lower), lower.n_cols
    if not header.n_cols == len(ours) == len(theirs) == count:
        return None
    are_between = all(ours[n].x1 < theirs[n + 1].x0 and theirs[n].x1 < ours[n + 1].x0 for n in range(count - 1))
    return list(range(count)) if are_between and any(ours[n].x_overlap(theirs[n]) > 0 for n in ours) else None


def _overlapping(upper: Table, lower: Table, shift: float) -> list[int] | None:
    ours, theirs, columns = column_boxes(upper), column_boxes(lower), list[int]()
    for col in range(lower.n_cols):
        if col not in theirs or not ours:
            return None
        box = theirs[col]._replace(x0=theirs[col].x0 + shift, x1=theirs[col].x1 + shift)
        best = max(ours, key=lambda other: ours[other].x_overlap(box))
        if ours[best].x_overlap(box) < min(ours[best].width, box.width) / 2 or (columns and best <= columns[-1]):
            return None
        columns.append(best)
    return columns if 2 * len(columns) > upper.n_cols else None
