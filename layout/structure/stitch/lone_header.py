"""A line of text at the foot of a page, made a table of one row when it heads the rows on the next page."""

from collections.abc import Iterator, Sequence

from layout.boxes import Box, bounding_box
from layout.result import Cell, Doubt, Element, Page, PageResult, Region, Table
from layout.structure.stitch.columns import column_boxes
from layout.structure.stitch.continuation import find_continuation, is_data_value
from layout.structure.stitch.margins import is_page_footer, is_running_text

MAX_HEADING_WORDS = 8
MIN_SPREAD = 1.2  # times a line's height for each letter: words that are spread wider stand in columns
MAX_TITLE_GAP = 2.0  # times the title's height


def with_lone_header(before: PageResult, after: PageResult) -> PageResult:
    """Returns `before` with its last line as a table, if that heads each column of the first table of `after`."""
    lower = next(iter(after.tables), None)
    if not lower or (before.tables and find_continuation(before.tables[-1], before.page, lower, after.page)):
        return before
    for line in _last_lines(before.page, after.page):
        cells = _headings(line, lower, before.page.number)
        if len(cells) < max(2, lower.n_cols) or not all(_is_heading(cell.text) for cell in cells):
            continue
        part = _with_table(before, line, cells)
        continuation = find_continuation(part.tables[-1], part.page, lower, after.page)
        if continuation and (continuation.repeated or _may_head(line, lower)):
            return part
    return before


def _may_head(line: list[Element], lower: Table) -> bool:
    is_footer = all(element.kind == "furniture" for element in line) and not _are_aligned(line, lower)
    is_headless = not lower.header_rows or any(is_data_value(text) for row in lower.rows for text in row)
    return is_headless and not is_footer


def _last_lines(page: Page, after: Page) -> Iterator[list[Element]]:
    """Yields the page's lines from the bottom up, as far as the first that is not in its footer."""
    left = sorted((e for e in page.elements if not is_running_text(e, after)), key=lambda element: element.bbox[3])
    while left:
        last = Box(*left[-1].bbox)
        line = [element for element in left if Box(*element.bbox).level_with(last)]
        if not line or not all(element.text for element in line):
            return
        yield sorted(line, key=lambda element: element.bbox[0])
        left = [e for e in left if e not in line] if all(is_page_footer(e, page, after) for e in line) else []


def _headings(line: Sequence[Element], lower: Table, page: int) -> list[Cell]:
    """Returns the line as cells. A single text is split only if it has a word for each column, and spans them."""
    parts = [(element, element.text or "", Box(*element.bbox)) for element in line]
    (first, text, box), across = parts[0], column_boxes(lower)
    if len(parts) == 1 and len(text.split()) == len(across) == lower.n_cols:
        reaches = box.x0 < across[0].x1 and across[lower.n_cols - 1].x0 < box.x1
        if reaches and box.width > MIN_SPREAD * box.height * len(text):
            parts = [(first, w, box._replace(x0=across[n].x0, x1=across[n].x1)) for n, w in enumerate(text.split())]
    return [
        Cell(
            row=0, col=col, text=text, page=page, bbox=box, source=element.source or "model", check="unchecked",
            confidence=element.confidence,
        )
        for col, (element, text, box) in enumerate(parts)
    ]  # fmt: skip


def _are_aligned(line: Sequence[Element], lower: Table) -> bool:
    """Returns whether each text is flush with its column or centred on it, as the parts of a footer seldom are."""
    columns = [box for _, box in sorted(column_boxes(lower).items())]
    return len(line) == len(columns) and all(
        min(abs(text.x0 - column.x0), abs(text.cx - column.cx), abs(text.x1 - column.x1)) < text.height
        for text, column in zip((Box(*element.bbox) for element in line), columns, strict=True)
    )


def _is_heading(text: str) -> bool:
    return not is_data_value(text) and not text.endswith(":") and len(text.split()) <= MAX_HEADING_WORDS


def _with_table(part: PageResult, line: Sequence[Element], cells: list[Cell]) -> PageResult:
    id, box = f"t{len(part.tables) + 1}", bounding_box(Box(*element.bbox) for element in line)
    elements = [element for element in part.page.elements if element not in line]
    at = min(map(part.page.elements.index, line))
    elements.insert(at, Element(kind="table", bbox=box, table_id=id))
    doubts = [_in_table(doubt, id, cells) for doubt in part.doubts]
    is_torn = any(box.overlaps(Box(*gap.bbox)) for gap in part.page.unread)
    table = Table(
        id=id,
        regions=[Region(page=part.page.number, bbox=box)],
        title=_title(elements[at - 1], box) if at else None,
        n_rows=1,
        n_cols=len(cells),
        header_rows=1,
        needs_review=is_torn or any(doubt.table_id == id for doubt in doubts),
        rows=[[cell.text for cell in cells]],
        cells=cells,
    )
    page = part.page.model_copy(update={"elements": elements})
    return part.model_copy(update={"page": page, "tables": [*part.tables, table], "doubts": doubts})


def _in_table(doubt: Doubt, id: str, cells: Sequence[Cell]) -> Doubt:
    cell = next((cell for cell in cells if cell.bbox and Box(*cell.bbox).contains_centre(Box(*doubt.bbox))), None)
    return (
        doubt.model_copy(update={"table_id": id, "row": 0, "col": cell.col}) if cell and not doubt.table_id else doubt
    )


def _title(above: Element, table: Box) -> str | None:
    box = Box(*above.bbox)
    is_near = box.x_overlap(table) > 0 and 0 <= table.y0 - box.y1 < MAX_TITLE_GAP * box.height
    return above.text if above.kind == "heading" and is_near else None
